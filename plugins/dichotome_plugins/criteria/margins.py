"""Totals of a count table. As loops they compile faster than NumPy's sums, and allocate nothing."""

from collections.abc import Callable

from dichotome import Counts, scratch


def total(counts: Counts) -> float:
    """The sum of one row or column."""
    result = 0.0
    for count in counts:
        result += count
    return result


def fill_margins(counts: Counts, sizes: Counts, node: Counts) -> float:
    """Write each branch's total into `sizes` and each class's into `node`, and return the grand total."""
    for k in range(len(node)):
        node[k] = total(counts[:, k])
    for branch in range(len(sizes)):
        sizes[branch] = total(counts[branch])
    return total(sizes)


def grand_total(counts: Counts) -> float:
    result = 0.0
    for branch in range(len(counts)):
        result += total(counts[branch])
    return result


def degrees_of_freedom(counts: Counts) -> int:
    """(branches - 1)(classes - 1), counting those that have rows."""
    branches = classes = 0
    for branch in range(counts.shape[0]):
        branches += 1 if total(counts[branch]) > 0 else 0
    for k in range(counts.shape[1]):
        classes += 1 if total(counts[:, k]) > 0 else 0
    return (branches - 1) * (classes - 1)


def sum_over_cells(counts: Counts, term: Callable[[float, float], float]) -> float:
    """The sum of `term(observed, expected)`, where branch and class are expected to be independent."""
    sizes, node = scratch(counts.shape[0]), scratch(counts.shape[1])
    n = fill_margins(counts, sizes, node)
    result = 0.0
    for branch in range(len(sizes)):
        for k in range(len(node)):
            expected = ratio(sizes[branch] * node[k], n)
            if expected > 0:
                result += term(counts[branch, k], expected)
    return result


def ratio(numerator: float, denominator: float) -> float:
    """A ratio with a zero denominator scores 0."""
    return numerator / denominator if denominator > 0 else 0.0
