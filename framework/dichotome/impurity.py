"""Building blocks for criteria. They are plain Python, and they compile well."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from dichotome.arrays import Counts
from dichotome.compiled import scratch

_TABLE_SIZE = 1 << 14
_XLOGX = np.arange(_TABLE_SIZE) * np.log2(np.maximum(np.arange(_TABLE_SIZE), 1))
_XLOGX.flags.writeable = False


def xlogx(x: float) -> float:
    """x log2 x, and 0 at 0. Small whole numbers, which most counts are, come from a table."""
    place = int(min(x, _TABLE_SIZE)) & (_TABLE_SIZE - 1)
    return float(_XLOGX[place]) if place == x else x * math.log2(x)


def entropy(counts: Counts | Sequence[float]) -> float:
    """Shannon entropy, in bits, of one count per class."""
    total = terms = 0.0
    for count in counts:
        total += count
        terms += xlogx(count)
    return (xlogx(total) - terms) / total if total > 0 else 0.0


def impurity_drop(counts: Counts, impurity: Callable[..., float], *parameters: float) -> float:
    """The node's impurity less the weighted mean of its branches', for `counts[branch, class]`.

    `impurity(class_counts, *parameters)` is never called on an empty branch.
    """
    branches, classes = counts.shape
    node = scratch(classes)
    for k in range(classes):
        node[k] = 0.0
    total = remaining = 0.0
    for branch in range(branches):
        size = 0.0
        for k in range(classes):
            size += counts[branch, k]
            node[k] += counts[branch, k]
        if size > 0:
            total += size
            remaining += size * impurity(counts[branch], *parameters)
    return impurity(node, *parameters) - remaining / total if total > 0 else 0.0
