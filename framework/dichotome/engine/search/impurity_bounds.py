"""Ruling out cuts by the impurity that the criterion is a drop in.

A branch's weight times its impurity never falls when it gains rows. So no cut between two others leaves less impurity
than the left side of the earlier and the right side of the later. However many classes there are, a stretch of cuts
then costs one call of the impurity for each side.
"""

from typing import NamedTuple

from dichotome.data.arrays import Floats
from dichotome.engine.entries import label_of
from dichotome.engine.search.cuts import SortedColumn, inside_run, is_cut, ties_are_exact
from dichotome.engine.search.scores import fill_halves, weighted_impurities
from dichotome.engine.search.workspace import TwoWaySearch
from dichotome.engine.weights import add_counts, weight_of
from dichotome.native import inline

_MARGIN = 1e-9
"""A score from the impurities may differ by this much, through rounding, from the criterion's own."""

_SHORTEST_STRIDE = 8
_STRIDE_SHARE = 0.6
"""Of the rows that would use up a cut's shortfall if they were typical. A stride that is too long is wasted."""


class Place(NamedTuple):
    """A cut whose table is filled in, with each side's weight and weighted impurity, and the stride that led to it."""

    cut: int
    left_weight: float
    right_weight: float
    on_left: float
    on_right: float
    stride: int


@inline
def place_at(cut: int, stride: int, left: Floats, halves: TwoWaySearch) -> Place:
    left_weight, right_weight = fill_halves(halves.criterion, left, halves.known, None)
    on_left, on_right = weighted_impurities(halves.criterion, left_weight, right_weight)
    return Place(cut, left_weight, right_weight, on_left, on_right, stride)


@inline
def impurity_to_lose(best: float, whole: float, weight: float) -> float:
    """A cut that leaves more than this of the node's weighted impurity, `whole`, scores less than `best`."""
    return whole - best * weight + _MARGIN * max(whole, weight)


@inline
def skip_ahead(column: SortedColumn, place: Place, last: int, enough: float, halves: TwoWaySearch) -> Place:
    """A later cut, such that none in between can win. Moves `halves.left` there, and fills in the table."""
    entries, left, stride = column.entries, halves.left, place.stride
    shortfall, per_row = place.on_left + place.on_right - enough, place.on_right / (len(entries) - place.cut)
    if not stride * per_row < shortfall < 4 * stride * per_row:  # a steady stride avoids mispredictions
        stride = int(min(_STRIDE_SHARE * shortfall / per_row, last)) if shortfall > 0 and per_row > 0 else 0
    while stride >= _SHORTEST_STRIDE:
        end = min(place.cut + stride, last)
        while not is_cut(entries, end):
            end += 1
        add_counts(entries[place.cut : end], column.weights, left)
        ahead = place_at(end, stride, left, halves)
        if place.on_left + ahead.on_right > enough:
            return ahead
        for entry in entries[place.cut : end]:
            left[label_of(entry)] -= weight_of(entry, column.weights)
        stride //= 2
        if stride < _SHORTEST_STRIDE:
            fill_halves(halves.criterion, left, halves.known, None)
    return _step_ahead(column, place, last, enough, halves)


@inline
def _step_ahead(column: SortedColumn, place: Place, last: int, enough: float, halves: TwoWaySearch) -> Place:
    """Row by row, to a cut that may win, or that falls short by enough for a stride."""
    criterion, entries, cut = halves.criterion, column.entries, place.cut
    left_weight, right_weight = place.left_weight, place.right_weight
    alone = skip_runs = column.convex and ties_are_exact(column)  # as in `numeric._scan`
    while True:
        label, weight = label_of(entries[cut]), weight_of(entries[cut], column.weights)
        halves.left[label] += weight
        if criterion.whole_counts:  # nothing is rounded, so the table can follow row by row
            criterion.table[0, label] += weight
            criterion.table[1, label] -= weight
        cut, left_weight, right_weight = cut + 1, left_weight + weight, right_weight - weight
        apart = is_cut(entries, cut)
        in_run, alone = alone and inside_run(entries, cut, last), apart and skip_runs
        if apart and not in_run:
            if not criterion.whole_counts:
                left_weight, right_weight = fill_halves(criterion, halves.left, halves.known, None)
            on_left, on_right = weighted_impurities(criterion, left_weight, right_weight)
            reach = _STRIDE_SHARE * (on_left + on_right - enough) * (len(entries) - cut)
            if cut == last or not 0 < reach <= _SHORTEST_STRIDE * on_right:
                return Place(cut, left_weight, right_weight, on_left, on_right, 0)
