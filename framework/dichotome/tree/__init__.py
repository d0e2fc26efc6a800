"""The frozen tree: its records, its flat arrays, prediction and printing."""

from dichotome.tree.flat import BLEND, STOP, FlatTree
from dichotome.tree.nodes import MissingRule, Multiway, Node, Split, Subset, Surrogate, Threshold
from dichotome.tree.text import branch_labels, node_summary, printable
from dichotome.tree.tree import LABEL_TOLERANCE, Tree
from dichotome.tree.walk import branch_of, branches_of

__all__ = [
    "BLEND",
    "LABEL_TOLERANCE",
    "STOP",
    "FlatTree",
    "MissingRule",
    "Multiway",
    "Node",
    "Split",
    "Subset",
    "Surrogate",
    "Threshold",
    "Tree",
    "branch_labels",
    "branch_of",
    "branches_of",
    "node_summary",
    "printable",
]
