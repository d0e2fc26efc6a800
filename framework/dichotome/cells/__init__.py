"""From a file's cells to typed columns. This imports polars, so it is loaded when a file is read."""

from dichotome.cells.columns import Wishes, typed_columns
from dichotome.cells.layout import find_table

__all__ = ["Wishes", "find_table", "typed_columns"]
