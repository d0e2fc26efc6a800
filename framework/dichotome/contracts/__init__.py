"""The frozen records that plugins hand over, one module for each kind."""
