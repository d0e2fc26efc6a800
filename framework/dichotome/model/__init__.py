"""The jobs that users ask for, with plugins chosen by name."""
