"""The best split of each column at a node."""

from dichotome.data.arrays import Ints
from dichotome.engine.entries import count_known, is_constant
from dichotome.engine.search.categorical import best_prefix, best_subsets, random_subsets, score_multiway
from dichotome.engine.search.category_counts import count_categories
from dichotome.engine.search.cuts import SortedColumn, count_cuts, count_splits, legal_cuts, random_cut
from dichotome.engine.search.numeric import best_cut
from dichotome.engine.search.scores import NO_SCORE, TOLERANCE, fill_halves, scaled, set_facts, to_beat
from dichotome.engine.search.workspace import BestSplits, ColumnSplit, SearchWorkspace, TwoWaySearch
from dichotome.engine.seeds import column_seed, draw, next_seed, shuffle, uniform
from dichotome.engine.settings import MISSING_LEARN
from dichotome.engine.slots import CUTS
from dichotome.engine.state import EncodedColumns, GrowthParams, NodeRows, least_part
from dichotome.engine.sums import RowSums, add_row, add_rows, size_of, table_weight
from dichotome.engine.vectors import add, clear, copy, dot
from dichotome.engine.weights import weight_of
from dichotome.native import inline, no_alloc
from dichotome.plugin.impurity import entropy, impurity_drop, xlogx

MOST_COUNTED = 63
"""The divisions of more categories than this do not fit in an integer."""


@no_alloc
def search_columns(
    params: GrowthParams, data: EncodedColumns, node: NodeRows, search: SearchWorkspace, sums: RowSums | None
) -> None:
    """Fill in `search.best`. Unless `params.every_column`, a column that cannot win may get too low a score."""
    order, seed = search.best.order, next_seed(node.seed, -1)
    if params.max_features:
        _forget_columns(search.best, node.depth)
    elif params.shuffle:
        shuffle(order, node.seed)
    floor, found = NO_SCORE, False
    for place in range(len(order)):
        if params.max_features:
            if found and place >= params.max_features:  # until one can be split, drawing goes on
                break
            seed = draw(order, place, seed)
        feature = order[place]
        split = search.best.columns[feature]
        split.score, split.n_cuts, split.missing_branch, split.drawn = NO_SCORE, 0, -1, 1
        if not data.n_categories[feature]:
            _search_numeric(params, data, node, feature, floor, search, sums)
        elif not 0 <= split.constant_below < node.depth:
            _search_categorical(params, data, node, feature, floor, search, sums)
        found |= split.score > NO_SCORE
        if not params.every_column and split.score > to_beat(floor, TOLERANCE):
            floor = split.score


@inline
def _forget_columns(best: BestSplits, depth: int) -> None:
    """A column that is not drawn must keep nothing from another node, except what an ancestor found constant."""
    for feature in range(len(best.order)):
        split = best.columns[feature]
        best.order[feature], split.score, split.n_cuts, split.drawn = feature, NO_SCORE, 0, 0
        split.constant_below = split.constant_below if split.constant_below < depth else -1


@inline
def _search_numeric(
    params: GrowthParams,
    data: EncodedColumns,
    node: NodeRows,
    feature: int,
    floor: float,
    search: SearchWorkspace,
    sums: RowSums | None,
) -> None:
    slot, gap, halves = data.slot[feature], data.min_gap[feature], search.halves
    split, entries = search.best.columns[feature], node.lists[slot, node.start : node.end]
    if is_constant(entries):
        return
    n_known = count_known(entries)
    learns = params.missing == MISSING_LEARN and n_known < len(entries)
    n_scored = len(entries) if learns else n_known
    if n_scored < 2:
        return
    if n_scored == len(entries):
        if sums is None:
            copy(node.counts, halves.known)
        else:
            copy(sums.node, halves.known)
    else:
        clear(halves.known)
        add_rows(entries[:n_known], node.weights, sums, halves.known)
    known_weight, weight = _known_and_whole(data, node, halves, sums)
    share, least = known_weight / weight, min_side(params, size_of(halves.known, sums), len(node.counts))
    scaling, attempts = share if params.scale_by_known else 1.0, 2 if learns and n_known > 1 else 1
    tolerance, floor = max(params.cut_tolerance / scaling, TOLERANCE), scaled(floor, 1 / scaling)
    set_facts(halves.criterion, feature, data.cost[feature], node.depth, 0, share)
    split.position, seed = 0.5, 0
    if params.random_cuts:
        seed = column_seed(node.seed, feature)
        split.position, halves.criterion.parameters[CUTS] = uniform(next_seed(seed, -1)), attempts
    elif params.counts_cuts:
        whole = SortedColumn(entries[:n_scored], node.weights, data.values[slot], gap, tolerance, False, False)
        halves.criterion.parameters[CUTS] = _count_both_ways(whole, n_known, least, attempts)
    best, n_cuts = NO_SCORE, 0
    clear(halves.blanks)
    # Blanks that are learnt from first stay on the right, where the last cut sets them apart. Then they go left.
    for attempt in range(attempts):
        if attempt:
            for entry in entries[n_known:]:
                add_row(entry, node.weights, sums, halves.blanks)
        scored = entries[: n_known if attempt else n_scored]
        convex = params.convex and not gap
        column = SortedColumn(scored, node.weights, data.values[slot], gap, tolerance, convex, params.by_impurity)
        first, last = legal_cuts(column, least, size_of(halves.blanks, sums))
        if first > last:
            continue
        if params.random_cuts:
            first = last = random_cut(column, first, last, uniform(seed))
        score, cut = best_cut(column, first, last, floor, halves, sums)
        if params.measures_information or (params.every_column and params.counts_cuts):
            n_cuts += count_cuts(column, first, last)
        if score > to_beat(best, tolerance):
            best, split.cut, split.missing_branch = score, cut, 1 - attempt if learns else -1
            split.first_size = size_of(halves.best_left, sums) if n_scored == len(entries) else 0.0
            _set_score(params, split, score, share)
            if params.measures_information:
                fill_halves(halves.criterion, halves.best_left, halves.known, sums)
                split.bits_gained = impurity_drop(halves.criterion.table[:2], entropy) * known_weight
                split.split_information = _split_information(_halves_xlogx(halves, sums), known_weight, weight)
    split.n_cuts = n_cuts


@no_alloc
def _count_both_ways(column: SortedColumn, n_known: int, least: float, attempts: int) -> int:
    """The legal cuts with any blanks on the right and, for a second attempt, those with the blanks on the left."""
    cuts = count_splits(column, least, 0.0)
    if attempts == 2:
        blanks = 0.0
        for entry in column.entries[n_known:]:
            blanks += weight_of(entry, column.weights)
        known = SortedColumn(column.entries[:n_known], column.weights, column.values, column.gap, 0.0, False, False)
        cuts += count_splits(known, least, blanks)
    return cuts


@inline
def _search_categorical(
    params: GrowthParams,
    data: EncodedColumns,
    node: NodeRows,
    feature: int,
    floor: float,
    search: SearchWorkspace,
    sums: RowSums | None,
) -> None:
    split, categories, halves = search.best.columns[feature], search.categories, search.halves
    present = search.best.present[data.first_category[feature] :]
    split.n_present = count_categories(data, node, feature, categories, present, sums)
    present = present[: split.n_present]
    split.constant_below = node.depth if len(present) < 2 else -1
    if len(present) < 2:
        return
    if sums is None and not data.has_missing_codes:
        copy(node.counts, halves.known)
    else:
        clear(halves.known)
        for code in present:
            add(categories.counts[code], 1.0, halves.known)
    known_weight, weight = _known_and_whole(data, node, halves, sums)
    share, size = min(known_weight / weight, 1.0), size_of(halves.known, sums)
    set_facts(halves.criterion, feature, data.cost[feature], node.depth, len(present), share)
    tries_many = params.binary and not params.random_cuts
    halves.criterion.parameters[CUTS] = (1 << (min(len(present), MOST_COUNTED) - 1)) - 1 if tries_many else 1
    group, least = search.best.group[data.first_category[feature] :], least_part(params, params.min_leaf, size)
    if data.binned[feature]:
        score = best_prefix(present, least, NO_SCORE, categories, halves, group, sums)
    elif not params.binary:
        score = score_multiway(halves.criterion, present, size, least, params, categories)
    elif params.random_cuts:
        score = random_subsets(present, least, column_seed(node.seed, feature), categories, halves, group, sums)
    else:
        score = best_subsets(present, least, params, categories, halves, group, sums)
    _set_score(params, split, score, share)
    split.first_size = 0.0
    if (params.binary or data.binned[feature]) and score > floor and not data.has_missing_codes:
        for code in present:
            split.first_size += categories.size[code] * (1 - group[code])
    if params.measures_information:
        branch_xlogx = _halves_xlogx(halves, sums) if params.binary else _categories_xlogx(present, search, sums)
        split.split_information = _split_information(branch_xlogx, known_weight, weight)


@inline
def min_side(params: GrowthParams, known_weight: float, n_classes: int) -> float:
    """The least weight on each side of a cut."""
    proportional = min(params.min_side_share * known_weight / n_classes, params.min_side_cap)
    return least_part(params, max(params.min_leaf, proportional), known_weight)


@inline
def _known_and_whole(
    data: EncodedColumns, node: NodeRows, halves: TwoWaySearch, sums: RowSums | None
) -> tuple[float, float]:
    """The weights of the scored rows and of the node."""
    return table_weight(halves.known, data.class_factors, sums), dot(node.counts, data.class_factors)


@inline
def _set_score(params: GrowthParams, split: ColumnSplit, raw_score: float, known_share: float) -> None:
    split.raw_score, split.known_share = raw_score, known_share
    split.score = scaled(raw_score, known_share) if params.scale_by_known else raw_score


@inline
def _halves_xlogx(halves: TwoWaySearch, sums: RowSums | None) -> float:
    factors = halves.criterion.class_factors
    left = table_weight(halves.best_left, factors, sums)
    return xlogx(left) + xlogx(max(table_weight(halves.known, factors, sums) - left, 0.0))


@inline
def _categories_xlogx(present: Ints, search: SearchWorkspace, sums: RowSums | None) -> float:
    result = 0.0
    for code in present:
        result += xlogx(table_weight(search.categories.counts[code], search.halves.criterion.class_factors, sums))
    return result


@inline
def _split_information(branch_xlogx: float, known_weight: float, weight: float) -> float:
    """The entropy of the branches' weights, from their sum of x log x, with the unknown rows as one more branch."""
    return (xlogx(weight) - branch_xlogx - xlogx(max(weight - known_weight, 0.0))) / weight
