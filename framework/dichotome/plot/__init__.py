"""Pictures, drawn with matplotlib alone and without pyplot."""

from typing import TYPE_CHECKING

from dichotome.plot.figures import figure_bytes, inline_svg, picture_format, save_figure
from dichotome.plot.matrix import plot_matrix
from dichotome.plot.scores import plot_scores
from dichotome.plot.trees import plot_tree
from dichotome.tree import Tree

if TYPE_CHECKING:
    from dichotome.confusion import ConfusionMatrix

__all__ = [
    "figure_bytes",
    "matrix_svg",
    "picture_format",
    "plot_matrix",
    "plot_scores",
    "plot_tree",
    "save_figure",
    "tree_svg",
]


def tree_svg(tree: Tree) -> str:
    """The tree's picture as an <svg> element."""
    return inline_svg(plot_tree(tree))


def matrix_svg(matrix: "ConfusionMatrix") -> str:
    """The matrix's heat map as an <svg> element."""
    return inline_svg(plot_matrix(matrix))
