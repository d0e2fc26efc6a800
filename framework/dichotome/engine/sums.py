"""The totals of a set of rows: class counts, or sums of per-row statistics.

Kernels take `sums`, which is None for class counts. numba then drops every branch that uses it, so each of the two
forms of the engine is compiled only when it is needed.
"""

from typing import NamedTuple

from dichotome.data.arrays import Array, Floats, Ints
from dichotome.engine.entries import label_of, row_of
from dichotome.engine.vectors import dot, total
from dichotome.engine.weights import RowWeights, add_counts, weight_of
from dichotome.native import inline


class RowSums(NamedTuple):
    """Totals have the columns of the criterion's table and then, unless column 0 is that, the rows' own weight."""

    statistics: Floats  # [row, column of the table]
    targets: Floats  # per row; empty for classes
    signed: Array  # per column: whether a sum may be negative
    weight_columns: Floats  # per column: 1 if it is part of the table's weight
    size_column: int  # the rows' own weight
    centred: int  # this and `order`: a column, as in `Statistics`, or 0
    order: int
    stops_at_one_class: bool
    weighted: Floats  # [row, column]: what each row adds at the current node
    node: Floats  # the current node's totals


@inline
def add_row(entry: int, weights: RowWeights, sums: RowSums | None, totals: Floats) -> None:
    if sums is None:
        totals[label_of(entry)] += weight_of(entry, weights)
    else:
        for k in range(len(totals)):
            totals[k] += sums.weighted[row_of(entry), k]


@inline
def add_rows(entries: Ints, weights: RowWeights, sums: RowSums | None, totals: Floats) -> None:
    if sums is None:
        add_counts(entries, weights, totals)
    else:
        for entry in entries:
            add_row(entry, weights, sums, totals)


@inline
def size_of(totals: Floats, sums: RowSums | None) -> float:
    """The rows' own weight, which size limits count."""
    if sums is None:
        return total(totals)
    return float(totals[sums.size_column])


@inline
def table_weight(totals: Floats, class_factors: Floats, sums: RowSums | None) -> float:
    """The rows' weight as the criterion sees it, with class weights and costs."""
    if sums is None:
        return dot(totals, class_factors)
    return dot(sums.weight_columns, totals)
