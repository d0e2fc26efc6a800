"""The best cut of a numeric column."""

from dichotome.data.arrays import Floats, Ints
from dichotome.engine.entries import rank_of, row_of
from dichotome.engine.search.bounds import can_skip_block, can_skip_sums
from dichotome.engine.search.cuts import SortedColumn, inside_run, is_cut, spans_gap, ties_are_exact
from dichotome.engine.search.impurity_bounds import impurity_to_lose, place_at, skip_ahead
from dichotome.engine.search.scores import (
    NO_SCORE,
    TOLERANCE,
    CriterionCall,
    fill_halves,
    score,
    score_halves,
    to_beat,
)
from dichotome.engine.search.workspace import MAX_BLOCKS, TwoWaySearch
from dichotome.engine.sums import RowSums, add_row, add_rows
from dichotome.engine.vectors import copy
from dichotome.engine.weights import add_counts
from dichotome.native import inline, no_alloc

_CUTS_PER_CORNER = 3
_FEWEST_BLOCKS = 5
_PROBES = 8
_FEWEST_BOUNDED = 6
_FEWEST_PROBED = 256


@inline
def best_cut(
    column: SortedColumn, first: int, last: int, floor: float, halves: TwoWaySearch, sums: RowSums | None
) -> tuple[float, int]:
    """The best score from the first cut to the last, and its cut. Only a score above `floor` is of interest.

    With a convex criterion, blocks of cuts that cannot win are skipped, in strides that grow while they
    succeed. The answer is the one that scoring every cut would give.
    """
    corners = len(halves.known) + 1
    if sums is None:
        for count in halves.known:
            corners -= int(count == 0)
    size = max(_CUTS_PER_CORNER * corners, (last - first) // MAX_BLOCKS + 1)
    in_blocks = column.convex and last - first >= _FEWEST_BLOCKS * size
    copy(halves.blanks, halves.left)
    add_rows(column.entries[: first - 1], column.weights, sums, halves.left)
    if sums is None:  # noqa: SIM102 (numba drops only a whole branch)
        if column.by_impurity and last - first >= _FEWEST_BOUNDED and not (in_blocks and corners <= 3):
            return _scan_by_impurity(column, first, last, floor, halves)
    best, at = _scan(column, first - 1, first if in_blocks else last, NO_SCORE, 0, halves, sums)
    if not in_blocks:
        return best, at

    counts, ends = halves.block_counts, halves.block_ends
    copy(halves.left, counts[0])
    blocks = _count_blocks(column, first, last, size, halves, sums)
    if blocks > 2 * _PROBES and ties_are_exact(column):
        floor = max(floor, _probe(halves.criterion, counts[:blocks], halves.known, sums))
    block, stride = 0, blocks // 8 + 1
    while block < blocks:
        stride = min(stride, blocks - block)
        limit = to_beat(max(best, floor), TOLERANCE)
        if _can_skip(block, block + stride, limit, halves, sums):
            block += stride
            stride += stride // 2 + 1
        elif stride > 1:
            stride //= 2
        else:
            copy(counts[block], halves.left)
            best, at = _scan(column, ends[block], ends[block + 1], best, at, halves, sums)
            block += 1
    return best, at


@inline
def _can_skip(start: int, end: int, limit: float, halves: TwoWaySearch, sums: RowSums | None) -> bool:
    criterion, counts = halves.criterion, halves.block_counts
    if sums is None:
        return can_skip_block(criterion, counts[start], counts[end], halves.known, limit, halves.left)
    ranges = halves.block_ranges[start:end]
    return can_skip_sums(criterion, counts[start:], ranges, halves.known, limit, halves.left, sums)


@inline
def _scan(
    column: SortedColumn, start: int, end: int, best: float, at: int, halves: TwoWaySearch, sums: RowSums | None
) -> tuple[float, int]:
    """Score the cuts after `start`, up to `end`."""
    entries, left, skip_runs = column.entries, halves.left, sums is None and column.convex and ties_are_exact(column)
    # `alone`: no earlier row shares this one's value. The first cut is scored.
    i, entry, alone = start, entries[start], skip_runs and best != NO_SCORE
    limit = to_beat(best, column.tolerance)
    while i < end:
        i += 1
        below, entry = entry, entries[i]
        add_row(below, column.weights, sums, left)
        if rank_of(below) == rank_of(entry):
            alone = False
            continue
        in_run = alone and inside_run(entries, i, end)
        alone = skip_runs
        if not in_run and spans_gap(column, i):
            result = score_halves(halves.criterion, left, halves.known, sums)
            if result > limit:
                best, at, limit = result, i, to_beat(result, column.tolerance)
                copy(left, halves.best_left)
    return best, at


@no_alloc
def _scan_by_impurity(
    column: SortedColumn, first: int, last: int, floor: float, halves: TwoWaySearch
) -> tuple[float, int]:
    """Like `_scan`, but only the cuts that their impurities do not rule out are scored: see `impurity_bounds`."""
    criterion, left, known = halves.criterion, halves.left, halves.known
    all_left = place_at(len(column.entries), 0, known, halves)
    whole, weight = all_left.on_left, all_left.left_weight
    add_row(column.entries[first - 1], column.weights, None, left)
    place, enough = place_at(first, 0, left, halves), impurity_to_lose(floor, whole, weight)
    best, at, probed = NO_SCORE, 0, not ties_are_exact(column)
    while True:
        if not place.on_left + place.on_right > enough and spans_gap(column, place.cut):
            result = score(criterion, 2)
            if result > to_beat(best, column.tolerance):
                best, at = result, place.cut
                copy(left, halves.best_left)
                if not probed and last - at > _FEWEST_PROBED:  # or every cut on the way up to a peak is scored
                    copy(left, halves.block_counts[0])
                    blocks = _count_blocks(column, at, last, (last - at) // _PROBES + 1, halves, None)
                    floor, probed = max(floor, _probe(criterion, halves.block_counts[:blocks], known, None)), True
                    fill_halves(criterion, left, known, None)
                enough = impurity_to_lose(max(best, floor), whole, weight)
        if place.cut == last:
            return best, at
        place = skip_ahead(column, place, last, enough, halves)


@inline
def _count_blocks(
    column: SortedColumn, first: int, last: int, size: int, halves: TwoWaySearch, sums: RowSums | None
) -> int:
    """Divide the legal cuts into blocks that end at a cut, and count what lies left of each end."""
    counts, ends = halves.block_counts, halves.block_ends
    ends[0], blocks = first, 0
    while ends[blocks] < last:
        end = min(ends[blocks] + size, last)
        while not is_cut(column.entries, end):
            end += 1
        copy(counts[blocks], counts[blocks + 1])
        if sums is None:
            add_counts(column.entries[ends[blocks] : end], column.weights, counts[blocks + 1])
        else:
            _add_with_range(column.entries[ends[blocks] : end], sums, counts[blocks + 1], halves.block_ranges[blocks])
        blocks += 1
        ends[blocks] = end
    return blocks


@inline
def _add_with_range(entries: Ints, sums: RowSums, totals: Floats, extremes: Floats) -> None:
    """Add the rows' weight and their one statistic, and note the least and greatest sum on the way."""
    weight, value = totals[0], totals[1]
    low = high = value
    for entry in entries:
        weight += sums.weighted[row_of(entry), 0]
        value += sums.weighted[row_of(entry), 1]
        low, high = min(low, value), max(high, value)
    totals[0], totals[1], extremes[0], extremes[1] = weight, value, low, high


@inline
def _probe(criterion: CriterionCall, counts: Floats, known: Floats, sums: RowSums | None) -> float:
    """A floor from a few cuts spread over the column, low enough that an earlier cut can still tie."""
    best = NO_SCORE
    for probe in range(1, _PROBES):
        best = max(best, score_halves(criterion, counts[len(counts) * probe // _PROBES], known, sums))
    return best - 4 * TOLERANCE * max(1.0, abs(best))
