"""Typed columns, from files, frames or plain lists."""

from dichotome.table.column import Column, Feature
from dichotome.table.frames import as_column, as_table
from dichotome.table.labels import Label, LabelType, label_array, label_text, parse_label
from dichotome.table.table import Table

__all__ = [
    "Column",
    "Feature",
    "Label",
    "LabelType",
    "Table",
    "as_column",
    "as_table",
    "label_array",
    "label_text",
    "parse_label",
]
