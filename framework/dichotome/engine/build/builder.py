"""The algorithm: take a node, stop or choose a split, send its rows to its children, and go on with them."""

from dichotome.engine.build.node_sums import MEAN, SQUARES, choose_scale, sum_node
from dichotome.engine.build.output import NodeBuffer, add_leaf, has_space
from dichotome.engine.build.partition import partition
from dichotome.engine.build.routing import RoutingWorkspace, route_rows
from dichotome.engine.build.stack import NodeStack, next_fits, pop, push_children
from dichotome.engine.search.category_counts import count_classes
from dichotome.engine.search.columns import search_columns
from dichotome.engine.search.scores import TOLERANCE, to_beat
from dichotome.engine.search.workspace import SearchWorkspace
from dichotome.engine.selection import choose_feature
from dichotome.engine.slots import SCALE
from dichotome.engine.state import EncodedColumns, GrowthParams, NodeRows, slack
from dichotome.engine.sums import RowSums
from dichotome.engine.trace_records import Stop
from dichotome.engine.vectors import total
from dichotome.native import NativeFunction, inline, no_alloc

SPLIT, PURE, TOO_DEEP, TOO_SMALL, NO_SPLIT, TOO_LITTLE_GAIN = range(6)
STOPS: tuple[Stop | None, ...] = (None, "pure", "max_depth", "too_small", "no_split", "min_gain")  # their names


@no_alloc
def grow_nodes(
    params: GrowthParams,
    data: EncodedColumns,
    stack: NodeStack,
    search: SearchWorkspace,
    routing: RoutingWorkspace,
    out: NodeBuffer,
    sums: RowSums | None,
    budget: int,
) -> int:
    """Grow pending nodes, depth first, until none is left, an array is full or `budget` rows have been handled.

    Returns what became of the last node: SPLIT, or why it is a leaf.
    """
    outcome = SPLIT
    while stack.top.height and budget > 0 and next_fits(stack) and has_space(out, len(routing.sizes)):
        task = pop(stack)
        counts = out.counts[add_leaf(out, task.parent, task.branch)]
        entries = stack.lists[-1, task.start : task.end]
        node = NodeRows(stack.lists, task.start, task.end, entries, stack.weights, counts, task.depth, task.seed)
        count_classes(node)
        budget -= len(entries)

        pure = _class_errors(node) < params.min_errors
        if sums is not None:
            summary = out.summaries[out.used.nodes - 1]
            differ = sum_node(node, data.class_factors, sums, summary)
            negligible = len(sums.targets) > 0 and summary[SQUARES] < params.min_errors
            pure = not differ or negligible or (pure and sums.stops_at_one_class)
        outcome = PURE if pure else _reason_to_stop(params, node)
        if outcome != SPLIT:
            continue
        if sums is not None:
            choose_scale(node, out.summaries[out.used.nodes - 1, MEAN], sums, search.halves)
        outcome, feature = _find_split(params, data, node, search, sums)
        if outcome != SPLIT:
            continue
        n_branches, n_undecided = route_rows(params, data, node, feature, search, routing, out, sums)
        cut_slot = -1 if data.n_categories[feature] else data.slot[feature]
        partition(node, routing, n_branches, n_undecided, cut_slot, sums is None and not params.traced)
        push_children(params, stack, node, routing.sizes[:n_branches], routing.n_rows, n_undecided, out)
    return outcome


GROW_NODES = NativeFunction(grow_nodes, "Compiling the engine, once. This takes up to half a minute.", large=True)


@inline
def _class_errors(node: NodeRows) -> float:
    """The sum of all the counts but the greatest. Subtracting that from the total would lose light errors."""
    commonest = errors = 0.0
    for count in node.counts:
        commonest, errors = max(commonest, count), errors + min(commonest, count)
    return errors


@inline
def _reason_to_stop(params: GrowthParams, node: NodeRows) -> int:
    weight = total(node.counts)
    if node.depth >= params.max_depth:
        return TOO_DEEP
    return TOO_SMALL if weight + slack(params, weight) < params.min_split else SPLIT


@inline
def _find_split(
    params: GrowthParams, data: EncodedColumns, node: NodeRows, search: SearchWorkspace, sums: RowSums | None
) -> tuple[int, int]:
    """SPLIT, or why no split will do; and the chosen feature."""
    search_columns(params, data, node, search, sums)
    feature = choose_feature(params, data, search.best)
    if feature < 0:
        return NO_SPLIT, feature
    least = params.min_gain * search.halves.criterion.parameters[SCALE]
    enough = search.best.columns[feature].score > to_beat(least, TOLERANCE)
    return SPLIT if enough else TOO_LITTLE_GAIN, feature
