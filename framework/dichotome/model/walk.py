"""Kernels that walk a flat tree. A row is its features' numbers or codes, NaN where missing."""

from typing import NamedTuple

import numpy as np

from dichotome.data.arrays import Array, Floats, Ints
from dichotome.data.feature import UNSEEN
from dichotome.model.flat import BLEND, STOP, THRESHOLD, FlatTree
from dichotome.native import Kernel, copy_many, inline, no_alloc, prefetch

_JUMP = np.dtype([("threshold", np.float64), ("second", np.int64), ("feature", np.uint32), ("next", np.uint32, 3)])
_BATCH = 72
_LEVELS_PER_ROUND = 4
_OFFSET, _SLOT, _NODE, _PREVIOUS = range(4)
"""Of a moving row: where its values start, its place in the batch, its node, and its node one level earlier."""
_CACHE_LINE, _MOST_PREFETCHED = 8, 40  # in values
_NO_CODE = UNSEEN % 64  # the bit of a missing or unseen category, which no set has
_TO_LOW_BITS = 1.5 * 2**52
"""Added to a small whole number, it leaves that number in the lowest bits. Unlike a cast, it is safe for any other."""


class Jumps(NamedTuple):
    """A tree's two-way splits in a form that is quick to walk."""

    nodes: Array
    """For each node, side by side: its threshold or, as bits, the categories of its second branch; its feature; and
    where each branch and an undecided row lead."""
    has_sets: bool
    undecided: Array
    """For each node, as bits: the categories that it does not list, and has no default for. Empty if none has any."""


NO_JUMPS = Jumps(np.zeros(0, dtype=_JUMP), False, np.zeros(0, dtype=np.int64))


class Walks(NamedTuple):
    """Chosen rows, each with the node that it starts from. Empty for all the rows, from node 0."""

    rows: Ints
    starts: Ints


FROM_THE_ROOT = Walks(*np.zeros((2, 0), dtype=np.int64))


@inline
def branch_of(flat: FlatTree, node: int, row: Floats) -> int:
    """The branch that the row takes at an inner node, or STOP or BLEND if nothing decides."""
    for test in range(flat.first_test[node], flat.first_test[node] + flat.n_tests[node]):
        value = row[flat.feature[test]]
        if value != value:
            continue
        low = flat.first_route[test]
        if flat.kind[test] == THRESHOLD:
            return int(flat.branch[low + (1 if value > flat.threshold[test] else 0)])
        high = low + flat.n_routes[test] - 1
        while low < high:
            middle = (low + high) // 2
            if flat.key[middle] < value:
                low = middle + 1
            else:
                high = middle
        if flat.key[low] == value:
            return int(flat.branch[low])
    return int(flat.on_missing[node])


def jumps_of(flat: FlatTree) -> Jumps:
    """A node whose split they cannot hold leads back to itself. So does an undecided row without a default to take."""
    size = len(flat.counts)
    nodes, undecided = np.empty(size, dtype=_JUMP), np.zeros(size, dtype=np.int64)
    has_sets = _fill_jumps.sized(20 * size)(flat, nodes, undecided)
    return Jumps(nodes, has_sets, undecided if has_sets and undecided.any() else NO_JUMPS.undecided)


@Kernel
@no_alloc
def _fill_jumps(flat: FlatTree, nodes: Array, undecided: Array) -> bool:
    has_sets = False
    for node in range(len(nodes)):
        jump, test, child = nodes[node], flat.first_test[node], flat.first_child[node]
        jump["threshold"], jump["second"], jump["feature"] = 0.0, 0, 0
        for side in range(3):
            jump["next"][side] = node
        if flat.n_children[node] != 2:
            continue
        default = flat.on_missing[node] if flat.n_tests[node] == 1 else STOP
        if flat.kind[test] != THRESHOLD:
            first, stop = flat.first_route[test], flat.first_route[test] + flat.n_routes[test]
            if flat.key[stop - 1] >= _NO_CODE:
                continue
            has_sets, listed, second = True, 0, 0
            for route in range(first, stop):
                listed |= 1 << int(flat.key[route])
                second |= int(flat.branch[route] == 1) << int(flat.key[route])
            jump["second"] = second | ~listed if default == 1 else second
            if default < 0:
                undecided[node] = ~listed
        jump["feature"], jump["threshold"] = flat.feature[test], flat.threshold[test]
        jump["next"][0], jump["next"][1] = flat.children[child], flat.children[child + 1]
        if default >= 0:
            jump["next"][2] = flat.children[child + default]
    return has_sets


@no_alloc
def branches_of(flat: FlatTree, node: int, rows: Floats, chosen: Ints, branches: Ints) -> None:
    """`branch_of` for each of `rows[chosen]`. The commonest tests are read once, not once for each row."""
    test = flat.first_test[node]
    column, threshold = rows[:, flat.feature[test]], flat.threshold[test]
    routes = flat.branch[flat.first_route[test] :][: flat.n_routes[test]]
    complete = flat.key[flat.first_route[test] + len(routes) - 1] == len(routes) - 1
    for i in range(len(chosen)):
        value = column[chosen[i]]
        if flat.kind[test] == THRESHOLD and value == value:
            branches[i] = value > threshold
        elif complete and 0 <= value < len(routes):
            branches[i] = routes[int(value)]
        else:
            branches[i] = branch_of(flat, node, rows[chosen[i]])


@inline
def _jump(jumps: Jumps, values: Floats, moving: Ints, count: int, with_sets: bool, with_undecided: bool) -> None:
    """Move each row down one level. Branchless, to avoid mispredictions."""
    for i in range(count):
        node = moving[_NODE, i]
        jump = jumps.nodes[node]
        value = values[moving[_OFFSET, i] + jump["feature"]]
        second, undecided = int(value > jump["threshold"]), int(value != value)
        if with_sets:  # a set's threshold is NaN, and a threshold's set is empty
            code = np.float64((value if value < _NO_CODE else _NO_CODE) + _TO_LOW_BITS).view(np.int64) & 63
            second |= jump["second"] >> code & 1
            if with_undecided:
                undecided |= jumps.undecided[node] >> code & 1
        moving[_NODE, i] = jump["next"][2 if undecided else second]


@inline
def _jump_ahead(jumps: Jumps, values: Floats, ends: Ints, moving: Ints, count: int) -> int:
    """Move the rows down together, so that their memory reads overlap. Returns how many have not come to rest."""
    offsets, slots, nodes, kept = moving[_OFFSET], moving[_SLOT], moving[_NODE], 0
    for level in range(_LEVELS_PER_ROUND):
        if level == _LEVELS_PER_ROUND - 1:  # in bulk: a second store in `_jump` slows it by up to a fifth
            copy_many(nodes[:count], moving[_PREVIOUS])
        if len(jumps.undecided):  # with constants, each case is compiled without the others' steps
            _jump(jumps, values, moving, count, True, True)
        elif jumps.has_sets:
            _jump(jumps, values, moving, count, True, False)
        else:
            _jump(jumps, values, moving, count, False, False)
    for i in range(count):
        offset, slot, node = offsets[i], slots[i], nodes[i]
        ends[slot], offsets[kept], slots[kept], nodes[kept] = node, offset, slot, node
        kept += int(node != moving[_PREVIOUS, i])
    return kept


@Kernel
def find_end_nodes(flat: FlatTree, jumps: Jumps, rows: Floats, chosen: Ints, ends: Ints) -> None:
    """Store, for each chosen row, its leaf or the first node at which it is undecided. `ends` comes with the starts."""
    values, moving, count, started = rows.ravel(), np.empty((4, _BATCH), dtype=np.int64), 0, 0
    while len(jumps.nodes) and (count or started < len(ends)):
        for slot in range(started, min(started + _BATCH - count, len(ends))):  # in place of those that came to rest
            offset = (chosen[slot] if len(chosen) else slot) * rows.shape[1]
            moving[_OFFSET, count], moving[_SLOT, count], moving[_NODE, count] = offset, slot, ends[slot]
            for ahead in range(0, min(rows.shape[1], _MOST_PREFETCHED), _CACHE_LINE):
                prefetch(values, offset + ahead)
            count, started = count + 1, slot + 1
        count = _jump_ahead(jumps, values, ends, moving, count)
    _descend(flat, rows, chosen, ends)


@no_alloc
def _descend(flat: FlatTree, rows: Floats, chosen: Ints, ends: Ints) -> None:
    for i in range(len(ends)):
        node = ends[i]
        while flat.n_children[node]:
            branch = branch_of(flat, node, rows[chosen[i] if len(chosen) else i])
            if branch < 0:
                break
            node = flat.children[flat.first_child[node] + branch]
        ends[i] = node


@Kernel
def propagate_fractions(
    flat: FlatTree, shares: Floats, rows: Floats, starts: Ints, answers: Floats, into: Floats, tally: bool
) -> None:
    """Follow each row into every branch that it blends, adding up fractions on the way.

    To predict, `into[row]` gains `answers[node]` wherever a fraction ends.
    To tally, `into[node]` gains `answers[row]` wherever a fraction passes.
    """
    nodes, fractions = np.empty(len(shares), dtype=np.int64), np.empty(len(shares))
    for i in range(len(rows)):
        nodes[0], fractions[0], top = starts[i], 1.0, 1
        while top:
            top -= 1
            node, fraction, below = nodes[top], fractions[top], top
            first = flat.first_child[node]
            branch = branch_of(flat, node, rows[i]) if flat.n_children[node] else STOP
            if branch >= 0:
                nodes[top], top = flat.children[first + branch], top + 1
            elif branch == BLEND:
                for slot in range(first + flat.n_children[node] - 1, first - 1, -1):
                    child = flat.children[slot]
                    if shares[child] > 0:
                        nodes[top], fractions[top], top = child, fraction * shares[child], top + 1
            if tally or top == below:
                source, target = (i, node) if tally else (node, i)
                for k in range(into.shape[1]):
                    into[target, k] += fraction * answers[source, k]


@Kernel
@no_alloc
def add_upwards(parents: Ints, values: Floats) -> None:
    for node in range(len(values) - 1, 0, -1):
        values[parents[node]] += values[node]
