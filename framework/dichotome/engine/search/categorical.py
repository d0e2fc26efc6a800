"""The best split of a categorical or binned column: one branch for each category, or two groups."""

import numpy as np

from dichotome.data.arrays import Floats, Ints
from dichotome.engine.search.scores import NO_SCORE, TOLERANCE, CriterionCall, score, score_halves, to_beat
from dichotome.engine.search.workspace import CategoryCounts, TwoWaySearch
from dichotome.engine.seeds import next_seed, uniform
from dichotome.engine.state import GrowthParams, slack
from dichotome.engine.sums import RowSums, size_of, table_weight
from dichotome.engine.vectors import add, clear, copy, first_greatest, sort_by
from dichotome.native import inline, no_alloc

MAX_ORDERS = 16


@inline
def score_multiway(
    criterion: CriterionCall,
    present: Ints,
    weight: float,
    least: float,
    params: GrowthParams,
    categories: CategoryCounts,
) -> float:
    large = 0
    for branch in range(len(present)):
        size = categories.size[present[branch]]
        if size + slack(params, weight) < params.min_branch:
            return NO_SCORE
        large += size >= least
        for k in range(len(criterion.class_factors)):
            criterion.table[branch, k] = categories.counts[present[branch], k] * criterion.class_factors[k]
    return score(criterion, len(present)) if large >= 2 else NO_SCORE


@no_alloc
def best_subsets(
    present: Ints,
    least: float,
    params: GrowthParams,
    categories: CategoryCounts,
    halves: TwoWaySearch,
    group: Ints,
    sums: RowSums | None,
) -> float:
    """The best score of two groups, each of weight `least` or more. Sets `group[category]`, with the first in 0."""
    if len(present) == 2:
        group[present[0]], group[present[1]] = 0, 1
        copy(categories.counts[present[0]], halves.best_left)
        if min(categories.size[present[0]], categories.size[present[1]]) < least:
            return NO_SCORE
        return score_halves(halves.criterion, halves.best_left, halves.known, sums)
    one_order, best = _has_one_order(halves, sums), NO_SCORE
    # With two classes or a number, CART tries only the prefixes of one order. For most criteria nothing beats them
    # all; where that is not declared, we look, so that a true declaration changes the speed and never the tree.
    if len(present) <= params.max_exhaustive and not (one_order and params.ordered_subsets):
        of_prefixes = _try_prefixes(present, 0.0, categories, halves, group, sums) if one_order else NO_SCORE
        best = _try_all_subsets(present, least, categories, halves, group, sums)
        if best <= to_beat(of_prefixes, TOLERANCE):
            best = NO_SCORE
    if best == NO_SCORE:
        best = _try_prefixes(present, least, categories, halves, group, sums)
    first = group[present[0]]
    for code in present:
        group[code] = group[code] != first
    if params.measures_information:
        _add_first_group(present, group, categories, halves.best_left)
    return best


@inline
def _add_first_group(present: Ints, group: Ints, categories: CategoryCounts, totals: Floats) -> None:
    clear(totals)
    for code in present:
        add(categories.counts[code], 1.0 - group[code], totals)


@no_alloc
def random_subsets(
    present: Ints,
    least: float,
    seed: int,
    categories: CategoryCounts,
    halves: TwoWaySearch,
    group: Ints,
    sums: RowSums | None,
) -> float:
    """Like `best_subsets`, for one division, drawn evenly from all of them."""
    group[present[0]] = moved = draws = 0
    while not moved:
        for code in present[1:]:
            # Counted, not chained: some seeds lie on short cycles, whose draws may never fill the second group.
            group[code], draws = uniform(next_seed(next_seed(seed, draws), -1)) < 0.5, draws + 1
            moved += group[code]
    _add_first_group(present, group, categories, halves.best_left)
    weight, whole = size_of(halves.best_left, sums), size_of(halves.known, sums)
    if min(weight, whole - weight) < least:
        return NO_SCORE
    return score_halves(halves.criterion, halves.best_left, halves.known, sums)


@inline
def _has_one_order(halves: TwoWaySearch, sums: RowSums | None) -> bool:
    if sums is None:
        return len(halves.known) == 2  # the second order would be the first reversed
    return sums.order > 0


@inline
def _try_all_subsets(
    present: Ints, least: float, categories: CategoryCounts, halves: TwoWaySearch, group: Ints, sums: RowSums | None
) -> float:
    """In Gray-code order, so that each division differs from the last by one category."""
    best, best_members, members = NO_SCORE, 0, 0
    weight, whole = 0.0, size_of(halves.known, sums)
    clear(halves.left)
    for step in range(1, 1 << (len(present) - 1)):
        moved = 0
        while not (step >> moved) & 1:
            moved += 1
        members ^= 1 << moved
        sign = 1.0 if (members >> moved) & 1 else -1.0
        add(categories.counts[present[moved]], sign, halves.left)
        weight += sign * categories.size[present[moved]]
        if min(weight, whole - weight) >= least:
            result = score_halves(halves.criterion, halves.left, halves.known, sums)
            if result > to_beat(best, TOLERANCE):
                best, best_members = result, members
    for i in range(len(present)):
        group[present[i]] = (best_members >> i) & 1
    return best


@no_alloc
def _try_prefixes(
    present: Ints, least: float, categories: CategoryCounts, halves: TwoWaySearch, group: Ints, sums: RowSums | None
) -> float:
    """For each of the heaviest classes, or for each statistic, sort the categories by it, and try every prefix."""
    best, one_order = NO_SCORE, _has_one_order(halves, sums)
    order, untried = categories.order[: len(present)], halves.best_left
    copy(halves.known, untried)
    only = 0
    if sums is not None:
        only = sums.order
        for k in range(len(untried)):
            untried[k] = 1.0 if k < len(sums.signed) and sums.signed[k] else untried[k]
        untried[sums.size_column] = 0.0
    for _ in range(1 if one_order else MAX_ORDERS):
        column = only if one_order else first_greatest(untried, 0.0)
        if untried[column] <= 0 and not one_order:
            break
        untried[column] = 0.0
        _set_keys(present, column, halves.criterion.class_factors, categories, sums)
        copy(present, order)
        sort_by(order, categories.keys)
        best = best_prefix(order, least, best, categories, halves, group, sums)
    return best


@no_alloc
def best_prefix(
    order: Ints,
    least: float,
    best: float,
    categories: CategoryCounts,
    halves: TwoWaySearch,
    group: Ints,
    sums: RowSums | None,
) -> float:
    """The best score of a division of the categories that keeps this order. If it beats `best`, it sets `group`."""
    weight, whole, best_length = 0.0, size_of(halves.known, sums), 0
    clear(halves.left)
    for i in range(len(order) - 1):
        add(categories.counts[order[i]], 1.0, halves.left)
        weight += categories.size[order[i]]
        if min(weight, whole - weight) >= least:
            result = score_halves(halves.criterion, halves.left, halves.known, sums)
            better = result > to_beat(best, TOLERANCE)  # branchless, so that the next call need not wait for this one
            best, best_length = result if better else best, max(best_length, (i + 1) * better)
    if best_length:
        for i in range(len(order)):
            group[order[i]] = i >= best_length
    return best


@inline
def _set_keys(present: Ints, column: int, factors: Floats, categories: CategoryCounts, sums: RowSums | None) -> None:
    """Each category's mean of a column: rounded, so that the order of the rows cannot settle a tie."""
    keys, largest = categories.keys, 1e-300
    for code in present:
        totals = categories.counts[code]
        keys[code] = totals[column] * factors[column] / table_weight(totals, factors, sums)
        largest = max(largest, abs(keys[code]))
    for code in present:  # a class's share is at most 1 already
        keys[code] = np.floor((keys[code] if sums is None else keys[code] / largest) * 2.0**40 + 0.5)
