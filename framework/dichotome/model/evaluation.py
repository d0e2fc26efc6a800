"""Scoring a tree on a table."""

from typing import Any

from dichotome.confusion import ConfusionMatrix
from dichotome.model.counting import confusion_matrix
from dichotome.model.report import Report
from dichotome.table import Label, as_table
from dichotome.tree import Tree

__all__ = ["Report", "confusion_matrix", "evaluate"]


def evaluate(tree: Tree, data: Any, *, positive: Label | None = None) -> ConfusionMatrix:
    table = as_table(data)
    return confusion_matrix(table[tree.target or ""], tree.predict(table), positive=positive)
