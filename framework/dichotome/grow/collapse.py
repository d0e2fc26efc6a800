"""C4.5's last step of growth, which runs even when the tree is not pruned."""

import numpy as np

from dichotome.tree import Tree

_TOLERANCE = 1e-3


def collapse(tree: Tree) -> Tree:
    """Make a leaf of every subtree that makes no fewer training errors than its root would."""
    counts = tree.flat.counts
    below = tree.errors(tree.ending(counts)).tolist()
    for node, parent in zip(range(len(below) - 1, 0, -1), tree.parents[:0:-1].tolist(), strict=True):
        below[parent] += below[node]
    return tree.pruned(np.array(below) >= tree.errors(counts) - _TOLERANCE)
