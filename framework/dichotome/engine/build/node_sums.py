"""Summing a node's statistics before it is searched."""

import math

from dichotome.data.arrays import Floats, Ints
from dichotome.engine.entries import label_of, row_of
from dichotome.engine.search.scores import fill_halves, score_unchecked, set_facts
from dichotome.engine.search.workspace import TwoWaySearch
from dichotome.engine.slots import CUTS, SCALE
from dichotome.engine.state import NodeRows
from dichotome.engine.sums import RowSums, add_row, size_of
from dichotome.engine.vectors import clear, copy
from dichotome.engine.weights import RowWeights, weight_of
from dichotome.native import no_alloc

MEAN, SQUARES = -2, -1
"""A node's summary holds its table's sums, then the mean of a numeric target and the sum of squares around it."""


@no_alloc
def sum_node(node: NodeRows, class_factors: Floats, sums: RowSums, summary: Floats) -> bool:
    """Fill in `sums.weighted`, `sums.node` and the summary. Returns whether the rows' statistics differ at all."""
    entries, statistics, centred = node.entries, sums.statistics, sums.centred
    first, width = row_of(entries[0]), statistics.shape[1]
    offset = _mean_above_first(entries, node.weights, class_factors, statistics[:, centred]) if centred else 0.0
    differ = False
    clear(sums.node)
    for entry in entries:
        row, weight = row_of(entry), weight_of(entry, node.weights)
        for k in range(width):
            value = statistics[row, k]
            differ |= value != statistics[first, k]
            if centred and k == centred:
                value = value - statistics[first, k] - offset
            sums.weighted[row, k] = weight * class_factors[label_of(entry)] * value
        sums.weighted[row, sums.size_column] = weight
        add_row(entry, node.weights, sums, sums.node)
    copy(sums.node[:width], summary)
    if centred:
        summary[centred] += (statistics[first, centred] + offset) * sums.node[0]
    if len(sums.targets):
        offset = _mean_above_first(entries, node.weights, class_factors, sums.targets)
        summary[MEAN] = sums.targets[first] + offset
        for entry in entries:
            deviation = sums.targets[row_of(entry)] - sums.targets[first] - offset
            summary[SQUARES] += weight_of(entry, node.weights) * deviation * deviation
    return differ


@no_alloc
def _mean_above_first(entries: Ints, weights: RowWeights, class_factors: Floats, values: Floats) -> float:
    """The mean less the first row's value, which keeps every digit in which the rows differ."""
    first, weighted, whole = values[row_of(entries[0])], 0.0, 0.0
    for entry in entries:
        weight = weight_of(entry, weights) * class_factors[label_of(entry)]
        weighted += weight * (values[row_of(entry)] - first)
        whole += weight
    return float(weighted / whole)


@no_alloc
def choose_scale(node: NodeRows, mean: float, sums: RowSums, halves: TwoWaySearch) -> None:
    """Scores have the target's unit. Where parting the rows at their mean scores below 1, scale that up to 1."""
    criterion = halves.criterion
    criterion.parameters[SCALE] = 1.0
    if not len(sums.targets):
        return
    clear(halves.left)
    for entry in node.entries:
        if sums.targets[row_of(entry)] < mean:
            add_row(entry, node.weights, sums, halves.left)
    if 0 < size_of(halves.left, sums) < size_of(sums.node, sums):
        set_facts(criterion, 0, 1.0, node.depth, 0, 1.0)
        criterion.parameters[CUTS] = 1
        fill_halves(criterion, halves.left, sums.node, sums)
        unit = math.fabs(score_unchecked(criterion, 2))
        if 1e-250 < unit < 1:
            criterion.parameters[SCALE] = 1 / unit
