"""C4.5's last step of growth, which runs even when the tree is not pruned."""

from dichotome.arrays import Floats, Ints
from dichotome.compiled import Kernel, lean
from dichotome.tree import Tree

_TOLERANCE = 1e-3


def collapse(tree: Tree) -> Tree:
    """Make a leaf of every subtree that makes no fewer training errors than its root would."""
    counts = tree.flat.counts
    below = tree.errors(tree.ending(counts))
    _add_upwards.sized(len(below))(tree.parents, below)
    return tree.pruned(below >= tree.errors(counts) - _TOLERANCE)


@Kernel
@lean
def _add_upwards(parents: Ints, values: Floats) -> None:
    for node in range(len(values) - 1, 0, -1):
        values[parents[node]] += values[node]
