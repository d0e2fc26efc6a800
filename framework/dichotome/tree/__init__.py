"""The frozen tree: its records, its flat arrays, prediction and printing."""

from dichotome.tree.flat import BLEND, STOP, FlatTree
from dichotome.tree.nodes import Multiway, Node, Split, Subset, Surrogate, Threshold
from dichotome.tree.text import branch_labels
from dichotome.tree.tree import Tree
from dichotome.tree.walk import branch_of

__all__ = [
    "BLEND",
    "STOP",
    "FlatTree",
    "Multiway",
    "Node",
    "Split",
    "Subset",
    "Surrogate",
    "Threshold",
    "Tree",
    "branch_labels",
    "branch_of",
]
