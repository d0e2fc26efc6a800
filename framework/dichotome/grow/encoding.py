"""A sample in the engine's terms: sorted lists for ordered columns, codes for nominal ones."""

import sys
from collections.abc import Callable, Iterable
from typing import Any

import attrs
import numpy as np

from dichotome.arrays import Floats, Ints
from dichotome.compiled import Kernel, lean
from dichotome.errors import OptionError
from dichotome.grow import c45
from dichotome.grow.entries import MISSING_RANK, RANK_SHIFT, unranked
from dichotome.grow.settings import Settings
from dichotome.grow.state import Data
from dichotome.sample import Sample
from dichotome.table import Column, Feature

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


@attrs.frozen(eq=False)
class Encoded:
    sample: Sample
    features: tuple[Feature, ...]
    """With only the categories that these rows have: a tree knows nothing of rows that it did not see."""
    data: Data
    lists: Ints
    weights: Floats
    """Empty if they are all 1, and no row will be divided."""

    def numbers(self, feature: int, rows: Ints) -> Floats:
        return _numbers(self.sample.table.columns[feature], rows)


def encode(sample: Sample, settings: Settings, mapper: Mapper = map) -> Encoded:
    if settings.missing == "surrogate":
        sample = _without_blank_rows(sample)
    columns, size = sample.table.columns, len(sample)
    ordered = [j for j, column in enumerate(columns) if _is_ordered(column)]
    nominal = [j for j, column in enumerate(columns) if not _is_ordered(column)]
    slot, n_categories = np.zeros((2, len(columns)), dtype=np.int64)
    slot[ordered], slot[nominal] = range(len(ordered)), range(len(nominal))

    features = [column.feature for column in columns]
    codes = np.empty((len(nominal), size), dtype=np.int32)
    for j in nominal:
        features[j], codes[slot[j]] = _occurring(columns[j])
        n_categories[j] = max(len(features[j].categories or ()), 1)
    _check_shape(settings, len(sample.classes), features, n_categories)

    gap, values = np.zeros(len(columns)), np.empty((len(ordered), size if settings.selection == "c45" else 0))
    for j in ordered if values.size else ():
        values[slot[j]] = _numbers(columns[j])
        gap[j] = c45.cut_gap(values[slot[j]])

    divides = settings.missing == "blend" and any(column.missing.any() for column in columns)
    lists = np.empty((len(ordered) + 1, size + size // 2 if divides else size), dtype=np.int64)
    entries = lists[-1, :size] = unranked(np.arange(size), sample.labels)
    rank = _rank.sized(size * len(ordered))
    list(mapper(lambda j: _sort(_numbers(columns[j]), entries, lists[slot[j], :size], rank), ordered))

    averaged = c45.averaged_features(n_categories, sample.weights.sum())
    data = Data(slot, n_categories, np.cumsum(n_categories) - n_categories, averaged, gap, values, codes)
    weighted = divides or (sample.weights != 1).any()
    return Encoded(sample, tuple(features), data, lists, sample.weights.copy() if weighted else np.empty(0))


def check_shape(sample: Sample, settings: Settings) -> None:
    """Raise an OptionError if the criterion cannot score this sample's tables."""
    features = [_occurring(c)[0] for c in sample.table.columns if not _is_ordered(c)]
    _check_shape(settings, len(sample.classes), features, [len(f.categories or ()) for f in features])


def _check_shape(
    settings: Settings, n_classes: int, features: list[Feature], n_categories: Iterable[int]
) -> None:
    criterion = settings.criterion
    if criterion.max_classes is not None and n_classes > criterion.max_classes:
        raise OptionError(
            f"{criterion.title} is defined for {criterion.max_classes} classes, but the data has {n_classes}. "
            f"Use {criterion.instead} instead."
        )
    if criterion.max_branches is not None and settings.splits == "multiway":
        for feature, branches in zip(features, n_categories, strict=True):
            if branches > criterion.max_branches:
                raise OptionError(
                    f"{criterion.title} is defined for {criterion.max_branches} branches, but column "
                    f"{feature.name!r} would have {branches}. Pass --splits binary (or --preset cart), "
                    f"or use {criterion.instead} instead."
                )


def _without_blank_rows(sample: Sample) -> Sample:
    """No surrogate can place a row that has no value at all, and rpart does not learn from one."""
    blank = np.ones(len(sample), dtype=bool)
    for column in sample.table.columns:
        blank &= column.missing
        if not blank.any():
            return sample
    return sample if blank.all() else sample.take(np.flatnonzero(~blank))


def _is_ordered(column: Column) -> bool:
    return column.ordered or not column.nominal


def _occurring(column: Column) -> tuple[Feature, Any]:
    categories = column.categories or ()
    occurs = np.bincount(column.values + 1, minlength=len(categories) + 1)[1:] > 0
    if occurs.all():
        return column.feature, column.values
    recode = np.append(np.cumsum(occurs) - 1, -1)
    return Feature(column.name, [categories[code] for code in np.flatnonzero(occurs)]), recode[column.values]


def _numbers(column: Column, rows: Ints | slice = slice(None)) -> Floats:
    """A fresh array. JSON has no -inf for a threshold, so that value counts as the lowest finite one."""
    values = column.values[rows]
    return np.where(values < 0, np.nan, values) if column.nominal else np.maximum(values, -sys.float_info.max)


def _sort(values: Floats, entries: Ints, target: Ints, rank: Any) -> None:
    missing = np.isnan(values)
    if missing.any():  # NumPy sorts several times faster without NaN
        known = np.flatnonzero(~missing)
        order = np.concatenate([known[np.argsort(values[known])], np.flatnonzero(missing)])
    else:
        order = np.argsort(values)
    rank(values, order, entries, target)


@Kernel
@lean
def _rank(values: Floats, order: Ints, entries: Ints, target: Ints) -> None:
    rank, last = 0, values[order[0]]
    for i in range(len(order)):
        value = values[order[i]]
        rank += value != last
        target[i] = (rank if value == value else MISSING_RANK) << RANK_SHIFT | entries[order[i]]
        last = value
