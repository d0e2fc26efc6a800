"""Kernels that send rows down a flat tree. A row is its features' numbers or codes, NaN where missing."""

import numpy as np

from dichotome.arrays import Floats, Ints
from dichotome.compiled import Kernel, inline, lean
from dichotome.tree.flat import BLEND, STOP, THRESHOLD, FlatTree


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


@Kernel
@lean
def find_ends(flat: FlatTree, rows: Floats, ends: Ints) -> None:
    """Store, for each row, its leaf or the first node at which it is undecided."""
    for i in range(len(rows)):
        node = 0
        while flat.n_children[node]:
            branch = branch_of(flat, node, rows[i])
            if branch < 0:
                break
            node = flat.children[flat.first_child[node] + branch]
        ends[i] = node


@Kernel
def spread(flat: FlatTree, shares: Floats, rows: Floats, answers: Floats, into: Floats, tally: bool) -> None:
    """Follow each row into every branch that it blends, adding up fractions on the way.

    To predict, `into[row]` gains `answers[node]` wherever a fraction ends.
    To tally, `into[node]` gains `answers[row]` wherever a fraction passes.
    """
    nodes, fractions = np.empty(len(shares), dtype=np.int64), np.empty(len(shares))
    for i in range(len(rows)):
        nodes[0], fractions[0], top = 0, 1.0, 1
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
