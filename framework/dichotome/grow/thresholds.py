"""The best cut of an ordered column. Cut `i` has `i` entries on its left."""

from dichotome.arrays import Floats, Ints
from dichotome.compiled import inline
from dichotome.grow.bounds import hopeless
from dichotome.grow.entries import add_counts, label_of, rank_of, row_of, weight_of
from dichotome.grow.judge import NOTHING, TOLERANCE, score_halves, to_beat
from dichotome.grow.state import Cutting, Judge
from dichotome.grow.vectors import clear, copy

MAX_BLOCKS = 512
_SMALLEST_BLOCK = 8
_FEWEST_FOR_BLOCKS = 32
_PROBES = 8


@inline
def is_cut(entries: Ints, i: int) -> bool:
    return rank_of(entries[i - 1]) != rank_of(entries[i])


@inline
def legal_cuts(entries: Ints, weights: Floats, least: float) -> tuple[int, int]:
    """The first and last cuts that leave `least` weight on each side. With none, the first is the greater."""
    first, weight = 1, weight_of(entries[0], weights)
    while first < len(entries) and (weight < least or not is_cut(entries, first)):
        weight += weight_of(entries[first], weights)
        first += 1
    last, weight = len(entries) - 1, weight_of(entries[-1], weights)
    while last >= first and (weight < least or not is_cut(entries, last)):
        last -= 1
        weight += weight_of(entries[last], weights)
    return first, last


@inline
def try_every_cut(
    judge: Judge,
    entries: Ints,
    weights: Floats,
    least: float,
    tolerance: float,
    values: Floats,
    gap: float,
    room: Cutting,
) -> tuple[float, int, int]:
    """The best score, its cut, and the number of cuts. With a gap, closer `values[row]` are not divided."""
    first, last = legal_cuts(entries, weights, least)
    best, at, tried = NOTHING, 0, 0
    clear(room.left)
    for i in range(1, last + 1):
        below = entries[i - 1]
        room.left[label_of(below)] += weight_of(below, weights)
        if i < first or not is_cut(entries, i):
            continue
        if gap and values[row_of(entries[i])] <= values[row_of(below)] + gap:
            continue
        tried += 1
        result = score_halves(judge, room.left, room.known)
        if result > to_beat(best, tolerance):
            best, at = result, i
            copy(room.left, room.best_left)
    return best, at, tried


@inline
def try_promising_cuts(
    judge: Judge, entries: Ints, weights: Floats, least: float, floor: float, room: Cutting
) -> tuple[float, int]:
    """The same score and cut as `try_every_cut`, for a convex criterion, whenever that score is above `floor`.

    Blocks of cuts that cannot beat the best so far are passed over, in strides that grow while they succeed.
    """
    first, last = legal_cuts(entries, weights, least)
    if first > last:
        return NOTHING, 0
    counts, ends = room.block_counts, room.block_ends
    blocks = _count_blocks(entries, weights, first, last, counts, ends)
    best, at = score_halves(judge, counts[0], room.known), first
    if blocks > 2 * _PROBES:
        floor = max(floor, _probe(judge, counts[:blocks], room.known))
    block, stride = 0, blocks // 8 + 1
    while block < blocks:
        stride = min(stride, blocks - block)
        bar = to_beat(max(best, floor), TOLERANCE)
        if blocks > 1 and hopeless(judge, counts[block], counts[block + stride], room.known, bar, room.left):
            block += stride
            stride += stride // 2 + 1
        elif stride > 1:
            stride //= 2
        else:
            copy(counts[block], room.left)
            best, at = _try_boundaries(judge, entries, weights, ends[block], ends[block + 1], best, at, room)
            block += 1
    return best, at


@inline
def _count_blocks(entries: Ints, weights: Floats, first: int, last: int, counts: Floats, ends: Ints) -> int:
    """Divide the legal cuts into blocks that end at a cut, and count what lies left of each end."""
    size = max(_SMALLEST_BLOCK, (last - first) // MAX_BLOCKS + 1)
    if last - first < _FEWEST_FOR_BLOCKS:
        size = last - first
    clear(counts[0])
    add_counts(entries[:first], weights, counts[0])
    ends[0], blocks = first, 0
    while ends[blocks] < last:
        end = min(ends[blocks] + size, last)
        while not is_cut(entries, end):
            end += 1
        copy(counts[blocks], counts[blocks + 1])
        add_counts(entries[ends[blocks] : end], weights, counts[blocks + 1])
        blocks += 1
        ends[blocks] = end
    return blocks


@inline
def _probe(judge: Judge, counts: Floats, known: Floats) -> float:
    """A floor from a few cuts spread over the column, low enough that an earlier cut can still tie with them."""
    best = NOTHING
    for probe in range(1, _PROBES):
        best = max(best, score_halves(judge, counts[len(counts) * probe // _PROBES], known))
    return best - 4 * TOLERANCE * max(1.0, abs(best))


@inline
def _try_boundaries(
    judge: Judge, entries: Ints, weights: Floats, start: int, end: int, best: float, at: int, room: Cutting
) -> tuple[float, int]:
    """Score the cuts after `start`, up to `end`. A convex score never peaks inside a run of one class."""
    for i in range(start + 1, end + 1):
        below = entries[i - 1]
        room.left[label_of(below)] += weight_of(below, weights)
        if i < end:
            alone = is_cut(entries, i - 1) & is_cut(entries, i + 1)
            if (alone & (label_of(below) == label_of(entries[i]))) | (not is_cut(entries, i)):
                continue
        result = score_halves(judge, room.left, room.known)
        if result > to_beat(best, TOLERANCE):
            best, at = result, i
    return best, at
