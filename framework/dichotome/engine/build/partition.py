"""Moving a node's rows to its children, with every list kept sorted.

A node's range of each list becomes [undecided rows | branch 0 | branch 1 | ...].
A sorted list that is constant is left as it is: it stays constant below, where its rows must never be read.
"""

from dichotome.data.arrays import Array, Ints
from dichotome.engine.build.routing import RoutingWorkspace
from dichotome.engine.entries import MISSING_RANK, is_constant, label_of, rank_of, row_of
from dichotome.engine.state import NodeRows
from dichotome.native import copy_many, hot_loop, inline

_FEW_ROWS = 64
"""Copying so many more costs less than a mispredicted choice of the side that stays in place."""


@inline
def partition(
    node: NodeRows, routing: RoutingWorkspace, n_branches: int, undecided: int, cut_slot: int, skip_pure: bool
) -> None:
    """Regroup the node's rows by their branch. `cut_slot` is the list that the split cuts, or -1.

    With `skip_pure`, a child of one class needs only the last list.
    """
    if n_branches > 2 or undecided:
        for slot in range(len(node.lists)):
            entries, n_rows = node.lists[slot, node.start : node.end], routing.n_rows[:n_branches]
            if slot == len(node.lists) - 1 or not is_constant(entries):
                _partition_multiway(entries, routing.branch, n_rows, undecided, routing.offsets, routing.spare)
        return
    rows, n_left = node.entries, routing.n_rows[0]
    left_stays = 2 * n_left + _FEW_ROWS >= len(rows)
    _partition_two_way(rows, routing.side, routing.spare, left_stays, True)
    skip_pure = skip_pure and len(node.lists) > 2  # one sorted list is regrouped as quickly as purity is tested
    left_pure, right_pure = skip_pure and _is_pure(rows[:n_left]), skip_pure and _is_pure(rows[n_left:])
    if left_pure and right_pure:
        return
    both = not (left_pure or right_pure)
    for slot in range(len(node.lists) - 1):
        entries = node.lists[slot, node.start : node.end]
        if not (is_constant(entries) or (slot == cut_slot and rank_of(entries[-1]) != MISSING_RANK)):
            _partition_two_way(entries, routing.side, routing.spare, left_stays if both else right_pure, both)


@inline
def _is_pure(entries: Ints) -> bool:
    for entry in entries:  # noqa: SIM110 (numba has no generator expressions)
        if label_of(entry) != label_of(entries[0]):
            return False
    return True


@hot_loop
def _partition_two_way(entries: Ints, side: Array, spare: Ints, left_stays: bool, keep_both: bool) -> None:
    """One side closes up in place, while the other waits in `spare`.

    Branchless, to avoid mispredictions: write each entry to both, and advance one.
    """
    last = len(entries) - 1
    if left_stays:
        right = 0
        for i in range(len(entries)):
            entry = entries[i - right] = spare[right] = entries[i]
            right += int(side[row_of(entry)])
        if keep_both:
            copy_many(spare[:right], entries[len(entries) - right :])
    else:
        place = i = last
        while i >= 0:
            entry = entries[place] = spare[last + i - place] = entries[i]
            place, i = place - int(side[row_of(entry)]), i - 1
        if keep_both:
            copy_many(spare[last - place : last + 1], entries)


@hot_loop
def _partition_multiway(entries: Ints, branch: Array, rows: Ints, undecided: int, offsets: Ints, spare: Ints) -> None:
    offsets[0], place = 0, undecided
    for i in range(len(rows)):
        offsets[i + 1] = place
        place += rows[i]
    for entry in entries:
        own = int(branch[row_of(entry)]) + 1
        spare[offsets[own]] = entry
        offsets[own] += 1
    copy_many(spare[: len(entries)], entries)
