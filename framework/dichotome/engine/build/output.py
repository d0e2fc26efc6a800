"""Writing grown nodes and their tests, in the terms of `FlatTree`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from dichotome.data.arrays import Floats
from dichotome.engine.search.surrogates import MAX_SURROGATES
from dichotome.engine.vectors import clear
from dichotome.model.flat import STOP, THRESHOLD
from dichotome.native import Int32, Struct, inline

MAX_EMPTY_BRANCHES = 256
"""A column with more categories gets branches only for those at the node, or the tree would outgrow the data."""

MAX_TESTS = 1 + MAX_SURROGATES

ID_BITS = 40
"""Until the tree is assembled, a node's id is its grower's number, then its position among that grower's nodes."""


class GrownNode(Struct):
    parent: int
    branch: Int32
    n_children: Int32
    n_tests: Int32
    on_missing: Int32


class GrownTest(Struct):
    kind: Int32
    feature: Int32
    n_routes: Int32  # 0 for a cut, since all cuts share theirs
    missing_branch: Int32
    row_below: Int32  # the rows on either side of a cut
    row_above: Int32
    left_branch: Int32
    position: float  # of the threshold between those rows


class GrownRoute(Struct):
    key: Int32
    branch: Int32


class BufferUse(Struct):
    nodes: int
    tests: int
    routes: int
    first_id: int  # of the buffer's first node; a parent is given by its id


class NodeBuffer(NamedTuple):
    """The nodes that one thread has grown, in that order."""

    nodes: Any  # `GrownNode`s
    counts: Floats  # [node, class]
    summaries: Floats  # per node, if there are sums: see `sum_node`
    tests: Any  # `GrownTest`s
    routes: Any  # `GrownRoute`s
    used: BufferUse


def new_buffer(n_nodes: int, n_classes: int, summary_width: int, max_branches: int) -> NodeBuffer:
    """Half of each array is enough for any one node, as `enlarged` needs."""
    size = max(n_nodes, 2 * MAX_EMPTY_BRANCHES + 2)
    tests, routes = GrownTest.empty(size // 2), GrownRoute.empty(max(2 * size, 2 * MAX_TESTS * max_branches))
    counts, summaries = np.empty((size, n_classes)), np.empty((size, summary_width))
    return NodeBuffer(GrownNode.empty(size), counts, summaries, tests, routes, BufferUse.zeros(1)[0])


def used_part(out: NodeBuffer) -> NodeBuffer:
    nodes, tests, routes = slice(out.used.nodes), slice(out.used.tests), slice(out.used.routes)
    per_node = out.nodes[nodes], out.counts[nodes], out.summaries[nodes]
    return NodeBuffer(*per_node, out.tests[tests], out.routes[routes], out.used)


def joined(buffers: Sequence[NodeBuffer]) -> NodeBuffer:
    """The nodes of all the threads, with each parent given by its position."""
    parts = list(map(used_part, buffers))
    if len(parts) == 1:
        return parts[0]
    arrays = (
        np.concatenate([own.view(np.uint8) for own in same]).view(same[0].dtype)
        for same in zip(*(part[:-1] for part in parts), strict=True)
    )
    whole = NodeBuffer._make([*arrays, parts[0].used])
    starts, ids = np.cumsum([0] + [len(part.nodes) for part in parts]), whole.nodes["parent"][1:]
    ids[:] = starts[ids >> ID_BITS] + (ids & ((1 << ID_BITS) - 1))
    return whole


def enlarged(out: NodeBuffer) -> NodeBuffer:
    """With twice the length in each array that is more than half full."""
    arrays = []
    for old, used in zip(out[:-1], used_part(out)[:-1], strict=True):
        new = np.empty((2 * len(old), *old.shape[1:]), old.dtype) if 2 * len(used) > len(old) else old
        new[: len(used)].view(np.uint8)[:] = used.view(np.uint8)  # NumPy copies bytes several times faster than records
        arrays.append(new)
    return NodeBuffer._make([*arrays, out.used])


@inline
def has_space(out: NodeBuffer, max_branches: int) -> bool:
    """Whether one more node fits, with its tests and its empty children."""
    return (
        out.used.nodes + MAX_EMPTY_BRANCHES < len(out.nodes)
        and out.used.tests + MAX_TESTS <= len(out.tests)
        and out.used.routes + MAX_TESTS * max_branches <= len(out.routes)
    )


@inline
def add_leaf(out: NodeBuffer, parent: int, branch: int) -> int:
    """Start a node, with counts of 0, and return its position."""
    position = out.used.nodes
    out.used.nodes += 1
    node = out.nodes[position]
    node.parent, node.branch, node.n_children, node.n_tests, node.on_missing = parent, branch, 0, 0, STOP
    clear(out.counts[position])
    clear(out.summaries[position])
    return position


@inline
def add_test(out: NodeBuffer, kind: int, feature: int) -> None:
    """Start a test of the latest node. Its routes follow, in order of key."""
    test = out.tests[out.used.tests]
    out.used.tests += 1
    out.nodes[out.used.nodes - 1].n_tests += 1
    test.kind, test.feature, test.n_routes, test.missing_branch = kind, feature, 0, -1


@inline
def add_route(out: NodeBuffer, key: int, branch: int) -> None:
    route = out.routes[out.used.routes]
    out.used.routes += 1
    out.tests[out.used.tests - 1].n_routes += 1
    route.key, route.branch = key, branch


@inline
def add_cut(out: NodeBuffer, feature: int, row_below: int, row_above: int, left_branch: int) -> None:
    add_test(out, THRESHOLD, feature)
    test = out.tests[out.used.tests - 1]
    test.row_below, test.row_above = row_below, row_above
    test.position, test.left_branch = 0.5, left_branch
