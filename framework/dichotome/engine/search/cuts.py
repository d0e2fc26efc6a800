"""The cuts that a numeric column allows. Cut `i` has `i` entries on its left."""

from typing import NamedTuple

from dichotome.data.arrays import Floats, Ints
from dichotome.engine.entries import MISSING_RANK, label_of, rank_of, row_of
from dichotome.engine.search.scores import TOLERANCE
from dichotome.engine.weights import RowWeights, weight_of
from dichotome.native import hot_loop, inline, no_alloc


class SortedColumn(NamedTuple):
    """A node's rows in the order of one column, and the limits on cutting them. Any without a value come last."""

    entries: Ints
    weights: RowWeights
    values: Floats  # per row, if there is a gap or the cuts are random
    gap: float  # values this close are not divided
    tolerance: float  # by how much a cut must beat the earlier ones
    convex: bool
    by_impurity: bool  # see `GrowthParams`


@inline
def is_cut(entries: Ints, i: int) -> bool:
    return bool(rank_of(entries[i - 1]) != rank_of(entries[i]))


@inline
def inside_run(entries: Ints, i: int, last: int) -> bool:
    """Whether a cut lies inside a run of one class, where a convex score never peaks.

    The caller knows that the row below shares its value with no other, which might be of another class.
    """
    return i < last and label_of(entries[i - 1]) == label_of(entries[i]) and is_cut(entries, i + 1)


@inline
def spans_gap(column: SortedColumn, i: int) -> bool:
    entries, values = column.entries, column.values
    return not (column.gap and values[row_of(entries[i])] <= values[row_of(entries[i - 1])] + column.gap)


@inline
def ties_are_exact(column: SortedColumn) -> bool:
    """Under a wider tolerance, a cut that scores a little less than a later one can still win."""
    return column.tolerance <= TOLERANCE


@inline
def legal_cuts(column: SortedColumn, least: float, left_weight: float) -> tuple[int, int]:
    """The first and last cuts that leave `least` weight on each side. With none, the first is the greater.

    `left_weight` lies left of every cut.
    """
    entries, weights = column.entries, column.weights
    first, weight = 1, left_weight + weight_of(entries[0], weights)
    while first < len(entries) and weight < least:
        weight += weight_of(entries[first], weights)
        first += 1
    while first < len(entries) and not is_cut(entries, first):
        first += 1
    last, weight = len(entries) - 1, weight_of(entries[-1], weights)
    while last >= first and weight < least:
        last -= 1
        weight += weight_of(entries[last], weights)
    while last >= first and not is_cut(entries, last):
        last -= 1
    return first, last


@no_alloc
def random_cut(column: SortedColumn, first: int, last: int, share: float) -> int:
    """The cut at which a threshold falls that lies this share of the way across the values of the legal cuts."""
    entries, values = column.entries, column.values
    if last > first and rank_of(entries[last]) == MISSING_RANK:
        last -= 1
        while not is_cut(entries, last):
            last -= 1
    threshold = values[row_of(entries[first - 1])] * (1 - share) + values[row_of(entries[last])] * share
    while first < last:
        middle = (first + last) // 2
        if values[row_of(entries[middle])] > threshold:
            last = middle
        else:
            first = middle + 1
    return first


@hot_loop
def count_cuts(column: SortedColumn, first: int, last: int) -> int:
    cuts, around = 0, column.entries[first - 1 : last + 1]
    if not column.gap:
        for i in range(len(around) - 1):
            cuts += rank_of(around[i]) != rank_of(around[i + 1])
        return cuts
    for i in range(first, last + 1):
        cuts += is_cut(column.entries, i) & spans_gap(column, i)
    return cuts


@no_alloc
def count_splits(column: SortedColumn, least: float, left_weight: float) -> int:
    first, last = legal_cuts(column, least, left_weight)
    return count_cuts(column, first, last) if first <= last else 0
