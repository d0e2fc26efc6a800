"""Surrogate splits, as in rpart: tests of other columns that best imitate a node's two-way split."""

from dichotome.data.arrays import Array, Floats, Ints
from dichotome.engine.entries import count_known, is_constant, label_of, row_of
from dichotome.engine.search.cuts import is_cut
from dichotome.engine.search.workspace import CategoryCounts, SurrogateSearch
from dichotome.engine.state import UNDECIDED, EncodedColumns, GrowthParams, NodeRows, code_of, least_part, slack
from dichotome.engine.sums import RowSums
from dichotome.engine.weights import RowWeights, weight_of
from dichotome.native import inline, no_alloc

MAX_SURROGATES = 5

_MIN_ROWS = 2
"""rpart wants two rows on each side of a surrogate cut, and two for and two against a categorical surrogate."""


@no_alloc
def search_surrogates(
    params: GrowthParams,
    data: EncodedColumns,
    node: NodeRows,
    chosen: int,
    branch: Array,
    sizes: Floats,
    best: SurrogateSearch,
    sums: RowSums | None,
) -> None:
    """Fill in `best`, given each row's branch under the chosen feature's split, and the two branches' weights."""
    rows, weights = node.entries, node.weights
    tie_side = _higher_side(rows, weights, data.class_factors, branch, sums)
    tolerance = slack(params, sizes[0] + sizes[1])
    least = least_part(params, _MIN_ROWS * params.lightest, sizes[0] + sizes[1])
    for feature in range(len(data.slot)):
        slot = data.slot[feature]
        if feature == chosen:
            best.agreement[feature] = 0.0
        elif data.n_categories[feature]:
            group = best.group[data.first_category[feature] :]
            present = best.categories.order[: count_sides(rows, weights, branch, data, slot, best.categories)]
            best.agreement[feature] = _imitate_by_groups(present, best.categories, tie_side, least, tolerance, group)
            forget_seen(present, best.categories)
        else:
            entries = node.lists[slot, node.start : node.end]
            known = entries[: 0 if is_constant(entries) else count_known(entries)]
            best.agreement[feature], best.cut[feature] = _imitate_by_cut(known, weights, branch, least, tolerance)


@inline
def _higher_side(entries: Ints, weights: RowWeights, factors: Floats, branch: Array, sums: RowSums | None) -> int:
    """The branch with the higher mean target or class number, which rpart calls the right one."""
    left = right = left_sum = right_sum = 0.0
    tolerance = 1e-12
    for entry in entries:
        own, weight = branch[row_of(entry)], weight_of(entry, weights) * factors[label_of(entry)]
        value = float(label_of(entry))
        if sums is not None:  # noqa: SIM102 (numba drops only a whole branch)
            if len(sums.targets):
                value, tolerance = sums.targets[row_of(entry)] - sums.targets[row_of(entries[0])], 0.0
        left += weight * (own == 0)
        right += weight * (own == 1)
        left_sum += weight * (own == 0) * value
        right_sum += weight * (own == 1) * value
    return int(left_sum / left < right_sum / right - tolerance)


@no_alloc
def _imitate_by_cut(
    entries: Ints, weights: RowWeights, branch: Array, least: float, tolerance: float
) -> tuple[float, int]:
    """The most weight that a cut sends the chosen split's way, and that cut: negative if its left is branch 1."""
    first = second = 0.0
    for entry in entries:
        own, weight = branch[row_of(entry)], weight_of(entry, weights)
        first += weight * (own == 0)
        second += weight * (own == 1)
    best, at, left, lead = 0.0, 0, 0.0, 0.0
    for i in range(1, len(entries)):
        own, weight = branch[row_of(entries[i - 1])], weight_of(entries[i - 1], weights)
        weight *= own != UNDECIDED
        left += weight
        lead += weight * (1 - 2 * own)
        agreement = max(second + lead, first - lead)
        if agreement > best + tolerance and is_cut(entries, i) and min(left, first + second - left) >= least:
            best, at = agreement, i if second + lead >= first - lead else -i
    return best, at


@no_alloc
def count_sides(
    entries: Ints, weights: RowWeights, branch: Array, data: EncodedColumns, slot: int, categories: CategoryCounts
) -> int:
    """Like `count_categories`, with a row's branch in the place of its class. The categories are in no order."""
    n_present = 0
    for entry in entries:
        code, own = code_of(data, slot, row_of(entry)), branch[row_of(entry)]
        if code >= 0 and own != UNDECIDED:
            if not categories.seen[code]:
                categories.seen[code], categories.order[n_present] = True, code
                categories.counts[code, 0] = categories.counts[code, 1] = 0.0
                n_present += 1
            categories.counts[code, own] += weight_of(entry, weights)
    return n_present


@inline
def forget_seen(present: Ints, categories: CategoryCounts) -> None:
    for code in present:
        categories.seen[code] = False


@inline
def _imitate_by_groups(
    present: Ints, categories: CategoryCounts, tie_side: int, least: float, tolerance: float, group: Ints
) -> float:
    """Send each category to the side that most of its rows took, and return the weight that then agrees."""
    first = second = agreement = disagreement = 0.0
    for code in present:
        first += categories.counts[code, 0]
        second += categories.counts[code, 1]
    tie_side, n_second = _heavier(first, second, tie_side, tolerance), 0
    for code in present:
        group[code] = _heavier(categories.counts[code, 0], categories.counts[code, 1], tie_side, tolerance)
        agreement += categories.counts[code, group[code]]
        disagreement += categories.counts[code, 1 - group[code]]
        n_second += group[code]
    return agreement if 0 < n_second < len(present) and min(agreement, disagreement) >= least else 0.0


@inline
def _heavier(first: float, second: float, tie_side: int, tolerance: float) -> int:
    return tie_side if abs(first - second) < tolerance else int(second > first)
