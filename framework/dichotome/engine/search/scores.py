"""Evaluate the criterion and compare scores."""

import math
import sys
from typing import Any, NamedTuple

from dichotome.data.arrays import Floats, Ints
from dichotome.engine.slots import CATEGORIES, COLUMN, COST, DEPTH, KNOWN_SHARE
from dichotome.engine.sums import RowSums
from dichotome.native import call, inline

TOLERANCE = 1e-12
"""Scores this close, or this close relative to their size if that is above 1, are a tie."""

NO_SCORE = -math.inf

_LARGEST = sys.float_info.max

_ROUNDING_EPSILON = 1e-13
"""A share of a class's weight below this is rounding error, which a square root would blow up."""


class CriterionCall(NamedTuple):
    """The criterion and its arguments."""

    function: Any  # compiled, its address
    parameters: Floats  # see `slots`
    impurity: Any  # this and its parameters: the same for the impurity of a table's one branch, if it is used
    impurity_parameters: Floats
    vetoes: bool
    whole_counts: bool  # whether all totals are whole numbers, and all factors 1
    class_factors: Floats  # per column of the table; 1 for sums, which include them
    table: Floats  # [branch, class], times the factors
    first_side: Floats  # this and the next: the table's first two branches, each as a table
    second_side: Floats
    failed_branches: Ints  # one number: the branches of the table that got no finite score


class NoScoreError(Exception):
    """The criterion failed on `CriterionCall.table`."""


@inline
def to_beat(best: float, tolerance: float) -> float:
    """The score that a later split must exceed to replace this one. Any will replace NO_SCORE."""
    return best + max(tolerance, TOLERANCE * min(abs(best), _LARGEST))


@inline
def scaled(score: float, known_share: float) -> float:
    """Missing values always count against a column: a gain shrinks, and a negative score sinks further."""
    return score * known_share if score > 0 else score / known_share


@inline
def set_facts(criterion: CriterionCall, column: int, cost: float, depth: int, categories: int, share: float) -> None:
    slots = criterion.parameters
    slots[COLUMN], slots[COST], slots[DEPTH] = column, cost, depth
    slots[CATEGORIES], slots[KNOWN_SHARE] = categories, share


@inline
def fill_halves(criterion: CriterionCall, left: Floats, known: Floats, sums: RowSums | None) -> tuple[float, float]:
    """Make the table that of a two-way split. For class counts, returns the weights of its sides."""
    table, first_weight, second_weight = criterion.table, 0.0, 0.0
    if criterion.whole_counts:
        for k in range(len(known)):
            first, second = left[k], known[k] - left[k]
            table[0, k], table[1, k] = first, second
            first_weight, second_weight = first_weight + first, second_weight + second
        return first_weight, second_weight
    for k in range(len(criterion.class_factors)):
        if sums is not None:  # noqa: SIM102 (numba drops only a whole branch)
            if sums.signed[k]:
                table[0, k], table[1, k] = left[k], known[k] - left[k]
                continue
        count, whole = left[k] * criterion.class_factors[k], known[k] * criterion.class_factors[k]
        first = table[0, k] = count if count > _ROUNDING_EPSILON * whole else 0.0
        second = table[1, k] = whole - count if whole - count > _ROUNDING_EPSILON * whole else 0.0
        first_weight, second_weight = first_weight + first, second_weight + second
    return first_weight, second_weight


@inline
def score_unchecked(criterion: CriterionCall, branches: int) -> float:
    """The criterion on the table's first branches. NaN if it raises."""
    return call(criterion.function, criterion.table[:branches], criterion.parameters)


@inline
def weighted_impurities(criterion: CriterionCall, first: float, second: float) -> tuple[float, float]:
    """The impurities of the table's first two branches, times these weights. NaN if that raises."""
    if first > 0:
        first *= call(criterion.impurity, criterion.first_side, criterion.impurity_parameters)
    if second > 0:
        second *= call(criterion.impurity, criterion.second_side, criterion.impurity_parameters)
    return first, second


@inline
def score(criterion: CriterionCall, branches: int) -> float:
    result = score_unchecked(criterion, branches)
    if not math.isfinite(result) and not (criterion.vetoes and result == NO_SCORE):
        criterion.failed_branches[0] = branches
        raise NoScoreError
    return result


@inline
def score_halves(criterion: CriterionCall, left: Floats, known: Floats, sums: RowSums | None) -> float:
    fill_halves(criterion, left, known, sums)
    return score(criterion, 2)
