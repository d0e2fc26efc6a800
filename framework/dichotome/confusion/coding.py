"""Labels as small integers, without sorting the rows: that would be most of the cost of a confusion matrix."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from dichotome.arrays import Array
from dichotome.errors import DataError
from dichotome.table import Label, as_column, parse_label

MAX_LABELS = 4_000
_SHORT_RANGE = 256
_LONG_RANGE = 1 << 20


class Coded(NamedTuple):
    codes: Array
    """Each row's position in `labels`, and -1 where it has none."""
    labels: Sequence[Label]
    """Some may be unused."""


def coded(values: Any, name: str) -> Coded:
    integers = type(values) is np.ndarray and values.ndim == 1 and values.dtype.kind == "i"
    result = (_close_integers(values) if integers else None) or _any_labels(values, name)
    if len(result.labels) > MAX_LABELS:
        raise DataError(
            f"There are {len(result.labels):,} different labels in {name}; the limit is {MAX_LABELS:,}. "
            "Give classes, not scores or measurements."
        )
    return result


def _any_labels(values: Any, name: str) -> Coded:
    column = as_column(values, name)
    if not column.nominal:
        with np.errstate(invalid="ignore"):
            whole = column.values.astype(np.int64)
        if (whole == column.values).all() and (result := _close_integers(whole)):
            kind = int if column.label_type == "integer" else float
            return Coded(result.codes, [kind(label) for label in result.labels])
    column = column.as_nominal()
    return Coded(column.values, [parse_label(text, column.label_type) for text in column.categories or ()])


def _close_integers(values: Array) -> Coded | None:
    """The codes, if the numbers lie close enough together to serve as positions."""
    low, high = (int(values.min()), int(values.max())) if len(values) else (0, 0)
    if high - low >= _LONG_RANGE:
        return None
    offsets = np.subtract(values, low, dtype=np.int64) if low else values
    if high - low < _SHORT_RANGE:
        return Coded(offsets, range(low, high + 1))
    used = np.bincount(offsets) > 0
    return Coded((np.cumsum(used) - 1)[offsets], [low + int(offset) for offset in np.flatnonzero(used)])
