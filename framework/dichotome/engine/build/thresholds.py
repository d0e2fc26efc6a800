"""Where a threshold lies between the two values that a cut divides."""

from itertools import pairwise

import numpy as np

from dichotome.data.arrays import Array, Floats, Ints
from dichotome.engine.encoding import EncodedSample, as_numbers
from dichotome.engine.sorting import LOWEST

_DAY = 86_400.0


def thresholds_between(encoded: EncodedSample, features: Array, rows: Array, positions: Floats) -> Floats:
    """The threshold between each of `rows[0]` and `rows[1]`, in its feature.

    It is infinite if the second has no value. A position of 0.5 is midway.
    """
    columns, values = encoded.sample.table.columns, _values(encoded, features, rows)
    low, high = np.maximum(values, LOWEST) + 0.0
    with np.errstate(all="ignore"):
        wanted = low * (1 - positions) + high * positions
    thresholds = np.where((low <= wanted) & (wanted < high), wanted, low)
    if move := encoded.rule.move_thresholds:
        for j, own in _by_feature(features):
            low[own], high[own] = move(thresholds[own], low[own], high[own], encoded.data.values[encoded.data.slot[j]])
        thresholds = low
    result = _safe_in_float32(thresholds, low, high)
    for j, column in enumerate(columns):
        if column.is_date:
            unit = 1.0 if (column.values % _DAY > 0).any() else _DAY
            result[features == j] = thresholds[features == j] // unit * unit
    return np.where(np.isnan(values[1]), np.inf, result)


def _values(encoded: EncodedSample, features: Array, rows: Array) -> Floats:
    if encoded.data.values.size:
        return encoded.data.values.take(encoded.data.slot.take(features) * len(encoded.sample) + rows)
    values = np.empty(rows.shape)
    for j, own in _by_feature(features):
        values[:, own] = as_numbers(encoded.sample.table.columns[j], rows.take(own, axis=1))
    return values


def _by_feature(features: Array) -> list[tuple[int, Ints]]:
    """Each feature that occurs, with its positions."""
    order, ends = features.argsort(), np.bincount(features).cumsum().tolist()
    return [(j, order[start:end]) for j, (start, end) in enumerate(pairwise([0, *ends])) if start < end]


def _safe_in_float32(thresholds: Floats, low: Floats, high: Floats) -> Floats:
    """Move the thresholds that a neighbour would cross in float32, where that keeps the two apart."""
    with np.errstate(over="ignore"):
        low32, high32 = (values.astype(np.float32).astype(np.float64) for values in (low, high))
    crossed = (low32 < high32) & ((thresholds < low32) | (thresholds >= high32))
    return np.where(crossed, np.maximum(low, low32), thresholds)
