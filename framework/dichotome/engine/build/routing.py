"""Giving each of a node's rows its branch, and writing the tests that do so. The missing-value rules act here."""

from typing import NamedTuple

from dichotome.data.arrays import Array, Floats, Ints
from dichotome.engine.build.output import MAX_EMPTY_BRANCHES, NodeBuffer, add_cut, add_route, add_test
from dichotome.engine.entries import count_known, row_of
from dichotome.engine.search.surrogates import MAX_SURROGATES, count_sides, forget_seen, search_surrogates
from dichotome.engine.search.workspace import BestSplits, CategoryCounts, SearchWorkspace, SurrogateSearch
from dichotome.engine.settings import MISSING_BLEND, MISSING_STOP, MISSING_SURROGATE
from dichotome.engine.state import UNDECIDED, EncodedColumns, GrowthParams, NodeRows, code_of, slack
from dichotome.engine.sums import RowSums
from dichotome.engine.vectors import first_greatest, sort_by, total
from dichotome.engine.weights import RowWeights, weight_of
from dichotome.model.flat import BLEND, MULTIWAY, STOP, SUBSET
from dichotome.native import hot_loop, inline, no_alloc


class RoutingWorkspace(NamedTuple):
    branch: Array  # per row: its branch at the current node
    side: Array  # the same for a two-way split, in one byte, so that it stays in the cache
    sizes: Floats  # per branch: its weight
    n_rows: Ints  # per branch
    offsets: Ints  # per branch, while partitioning
    spare: Ints  # a temporary list of entries
    surrogates: SurrogateSearch


@inline
def route_rows(
    params: GrowthParams,
    data: EncodedColumns,
    node: NodeRows,
    feature: int,
    search: SearchWorkspace,
    routing: RoutingWorkspace,
    out: NodeBuffer,
    sums: RowSums | None,
) -> tuple[int, int]:
    """Apply the feature's best split. Returns the numbers of branches and of rows left undecided."""
    entries, branch, first_size = node.entries, routing.branch, search.best.columns[feature].first_size
    sizes, n_undecided = routing.sizes[: _add_split(params, data, node, feature, search.best, out)], 0
    learnt = out.tests[out.used.tests - 1].missing_branch
    if first_size and params.missing != MISSING_SURROGATE:  # the split places every row, and has been weighed
        n_second = _route_by_split(data, node, feature, search.best, routing.side)
        sizes[0], sizes[1] = first_size, total(node.counts) - first_size
        routing.n_rows[0], routing.n_rows[1] = len(entries) - n_second, n_second
    else:
        _route_by_split(data, node, feature, search.best, branch)
        n_undecided = _weigh_branches(entries, node.weights, routing, sizes)
    if params.missing == MISSING_SURROGATE:
        search_surrogates(params, data, node, feature, branch, sizes, routing.surrogates, sums)
        _use_surrogates(data, node, routing, slack(params, total(sizes)), out)
    if n_undecided and params.missing not in (MISSING_STOP, MISSING_BLEND):
        _route_undecided(entries, branch, _fallback(params, sizes))
        n_undecided = _weigh_branches(entries, node.weights, routing, sizes)
    grown = out.nodes[out.used.nodes - 1]
    grown.n_children, grown.on_missing = len(sizes), learnt if learnt >= 0 else _fallback(params, sizes)
    return len(sizes), n_undecided


@inline
def _add_split(
    params: GrowthParams, data: EncodedColumns, node: NodeRows, feature: int, best: BestSplits, out: NodeBuffer
) -> int:
    """Write the split's test, and return its number of branches."""
    split = best.columns[feature]
    if not data.n_categories[feature]:
        entries = node.lists[data.slot[feature], node.start : node.end]
        add_cut(out, feature, row_of(entries[split.cut - 1]), row_of(entries[split.cut]), 0)
        test = out.tests[out.used.tests - 1]
        test.missing_branch, test.position = split.missing_branch, split.position
        return 2
    first = data.first_category[feature]
    present = best.present[first : first + split.n_present]
    group = best.group[first : first + data.n_categories[feature]]
    if data.binned[feature]:
        cut = 1
        while not group[present[cut]]:
            cut += 1
        add_cut(out, feature, data.bin_rows[first + present[cut - 1]], data.bin_rows[first + present[cut]], 0)
        return 2
    add_test(out, SUBSET if params.binary else MULTIWAY, feature)
    if not params.binary:
        split.constant_below = node.depth
    return _add_category_routes(out, present, data.blank_code[feature], params.binary, group)


@inline
def _fallback(params: GrowthParams, sizes: Floats) -> int:
    """The branch of a row that no test can place, or STOP (which is also UNDECIDED) or BLEND."""
    if params.missing == MISSING_BLEND:
        return BLEND
    tolerance = slack(params, total(sizes))
    tied = params.missing == MISSING_SURROGATE and abs(sizes[0] - sizes[1]) <= tolerance
    return STOP if tied or params.missing == MISSING_STOP else first_greatest(sizes, tolerance)


@inline
def _route_by_split(data: EncodedColumns, node: NodeRows, feature: int, best: BestSplits, branch: Array) -> int:
    """Returns the sum of the rows' branches: if all take one of two, the number that take the second."""
    slot, split = data.slot[feature], best.columns[feature]
    if data.n_categories[feature]:
        group = best.group[data.first_category[feature] :]
        if data.codes.size:
            return _route_by_category(node.entries, data.codes[slot], group, branch)
        return _route_by_category(node.entries, data.wide_codes[slot], group, branch)
    entries, cut, missing_branch = node.lists[slot, node.start : node.end], split.cut, split.missing_branch
    known = count_known(entries)
    for i in range(known):
        branch[row_of(entries[i])] = i >= cut
    for entry in entries[known:]:
        branch[row_of(entry)] = missing_branch
    return int(known - cut + (len(entries) - known) * missing_branch)


@hot_loop
def _route_by_category(entries: Ints, codes: Array, group: Ints, branch: Array) -> int:
    result = 0
    for entry in entries:
        code = codes[row_of(entry)]
        own = branch[row_of(entry)] = group[code] if code >= 0 else UNDECIDED
        result += own
    return result


@inline
def _route_undecided(entries: Ints, branch: Array, fallback: int) -> None:
    for entry in entries:
        if branch[row_of(entry)] == UNDECIDED:
            branch[row_of(entry)] = fallback


@inline
def _add_category_routes(out: NodeBuffer, present: Ints, blank: int, binary: bool, group: Ints) -> int:
    """Return the number of branches. A binary search has set `group[category]`; for a multiway split, this does."""
    n_categories = blank if blank >= 0 else len(group)
    every, has_blanks = not binary and n_categories <= MAX_EMPTY_BRANCHES, int(present[-1] == blank)
    n_routes, divides = n_categories if every else len(present) - has_blanks, False
    for i in range(n_routes):
        code = i if every else present[i]
        if not binary:
            group[code] = i
        divides |= group[code] > 0
    if has_blanks:
        if not binary:
            group[blank] = n_routes
        out.tests[out.used.tests - 1].missing_branch = group[blank]
    if divides:
        for i in range(n_routes):
            code = i if every else present[i]
            add_route(out, code, group[code])
    else:  # "is missing", which every category passes, whether or not the node has it
        out.tests[out.used.tests - 1].kind = SUBSET
        for code in range(n_categories):
            add_route(out, code, 0)
    return 2 if binary else n_routes + has_blanks


@inline
def _weigh_branches(entries: Ints, weights: RowWeights, routing: RoutingWorkspace, sizes: Floats) -> int:
    """Fill in each branch's weight and number of rows, and each row's side. Returns the number of undecided rows."""
    branch, n_rows = routing.branch, routing.n_rows
    if len(sizes) == 2:  # the sums stay in registers
        first, second, n_first, n_second = 0.0, 0.0, 0, 0
        for entry in entries:
            own, weight = branch[row_of(entry)], weight_of(entry, weights)
            routing.side[row_of(entry)] = own
            first, n_first = first + weight * (own == 0), n_first + int(own == 0)
            second, n_second = second + weight * (own == 1), n_second + int(own == 1)
        sizes[0], sizes[1], n_rows[0], n_rows[1] = first, second, n_first, n_second
        return len(entries) - n_first - n_second
    for i in range(len(sizes)):
        sizes[i], n_rows[i] = 0.0, 0
    undecided = 0
    for entry in entries:
        own = branch[row_of(entry)]
        if own == UNDECIDED:
            undecided += 1
        else:
            sizes[own] += weight_of(entry, weights)
            n_rows[own] += 1
    return undecided


@no_alloc
def _use_surrogates(
    data: EncodedColumns, node: NodeRows, routing: RoutingWorkspace, tolerance: float, out: NodeBuffer
) -> None:
    """Write the best surrogates that beat the majority rule, and let them place the undecided rows."""
    rows, branch, surrogates = node.entries, routing.branch, routing.surrogates
    n_known = 0
    for entry in rows:  # a surrogate lists the categories of these rows alone, so note them before placing others
        routing.spare[n_known] = entry
        n_known += branch[row_of(entry)] != UNDECIDED
    for _ in range(MAX_SURROGATES):
        feature = first_greatest(surrogates.agreement, tolerance)
        if surrogates.agreement[feature] <= max(routing.sizes[0], routing.sizes[1]) + tolerance:
            break
        surrogates.agreement[feature], slot = 0.0, data.slot[feature]
        if data.n_categories[feature]:
            add_test(out, SUBSET, feature)
            group = surrogates.group[data.first_category[feature] :]
            _use_groups(out, node, routing.spare[:n_known], data, slot, group, surrogates.categories, branch)
        else:
            cut, entries = surrogates.cut[feature], node.lists[slot, node.start : node.end]
            add_cut(out, feature, row_of(entries[abs(cut) - 1]), row_of(entries[abs(cut)]), int(cut < 0))
            if n_known < len(rows):
                _route_undecided(entries[: abs(cut)], branch, int(cut < 0))
                _route_undecided(entries[abs(cut) : count_known(entries)], branch, int(cut > 0))


@inline
def _use_groups(
    out: NodeBuffer,
    node: NodeRows,
    known: Ints,
    data: EncodedColumns,
    slot: int,
    group: Ints,
    categories: CategoryCounts,
    branch: Array,
) -> None:
    rows = node.entries
    present = categories.order[: count_sides(known, node.weights, branch, data, slot, categories)]
    sort_by(present, categories.keys[:0])
    for code in present:
        add_route(out, code, group[code])
    if len(known) < len(rows):
        for entry in rows:
            code = code_of(data, slot, row_of(entry))
            if branch[row_of(entry)] == UNDECIDED and code >= 0 and categories.seen[code]:
                branch[row_of(entry)] = group[code]
    forget_seen(present, categories)
