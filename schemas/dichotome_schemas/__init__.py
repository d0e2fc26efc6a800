"""The JSON Schema of tree files, and its conformance cases."""
