"""Putting the growers' nodes together as a tree."""

from collections.abc import Sequence

import attrs
import numpy as np

from dichotome.arrays import Floats, Ints
from dichotome.grow.encoding import Encoded
from dichotome.grow.grower import ID_BITS, Grower
from dichotome.table import Feature
from dichotome.tree import FlatTree, Split, Subset, Surrogate, Threshold, Tree
from dichotome.tree.flat import THRESHOLD, flatten, restructure, unflatten


def assemble(encoded: Encoded, growers: Sequence[Grower]) -> Tree:
    batches = [batch for grower in growers for batch in grower.batches]
    nodes, counts, tests, routes = (np.concatenate(parts) for parts in zip(*batches, strict=True))
    parent_id, branch, n_children, n_tests, on_missing = nodes.T.copy()
    kind, feature, n_routes, below, above = tests.T.copy()

    sizes = np.array([sum(len(batch.nodes) for batch in grower.batches) for grower in growers])
    parents = _starts(sizes)[parent_id[1:] >> ID_BITS] + (parent_id[1:] & ((1 << ID_BITS) - 1))
    first_child, children = _starts(n_children), np.empty(len(nodes) - 1, dtype=np.int64)
    children[first_child[parents] + branch[1:]] = np.arange(1, len(nodes))

    threshold = np.full(len(tests), np.nan)
    for j in np.flatnonzero(np.bincount(feature[kind == THRESHOLD])).tolist():
        own = np.flatnonzero(feature == j)
        threshold[own] = thresholds_between(encoded, j, below[own], above[own])

    per_node = (counts, first_child, n_children, _starts(n_tests), n_tests, on_missing, children)
    flat = FlatTree(*per_node, kind, feature, threshold, _starts(n_routes), n_routes, *routes.T.copy())
    flat = restructure(flat, np.arange(len(nodes)), counts)
    sample = encoded.sample
    if any(column.ordered for column in sample.table.columns):
        flat = _with_ordered_groups(flat, encoded.features)
    return Tree(flat, encoded.features, sample.classes, sample.class_type, sample.target)


def thresholds_between(encoded: Encoded, feature: int, rows_below: Ints, rows_above: Ints) -> Floats:
    """The midpoints or, under C4.5's rule, the greatest training values that are not above them."""
    low, high = encoded.numbers(feature, rows_below), encoded.numbers(feature, rows_above)
    middle = low / 2 + high / 2
    middle = np.where((low <= middle) & (middle < high), middle, low)
    if not encoded.data.values.size:
        return middle
    seen = np.sort(encoded.data.values[encoded.data.slot[feature]])
    # The margin keeps a value that is the midpoint but for rounding.
    nearest = seen[np.searchsorted(seen, middle + encoded.data.gap[feature] / 10, side="right") - 1]
    return np.where(nearest < high, nearest, low)


def as_groups(split: Split, features: Sequence[Feature]) -> Split:
    """A cut along an ordered categorical column, as the two groups that it makes. Other splits are unchanged."""
    categories = features[split.feature].categories
    if categories is None or not isinstance(split, Threshold):
        return split
    return Subset(
        split.feature, [categories[: int(split.threshold) + 1], categories[int(split.threshold) + 1 :]]
    )


def _with_ordered_groups(flat: FlatTree, features: Sequence[Feature]) -> FlatTree:
    nodes = [
        attrs.evolve(
            node,
            split=node.split and as_groups(node.split, features),
            surrogates=[Surrogate(as_groups(s.split, features), s.branches) for s in node.surrogates],
        )
        for node in unflatten(flat, features)
    ]
    return flatten(nodes, features)


def _starts(sizes: Ints) -> Ints:
    return np.cumsum(sizes) - sizes
