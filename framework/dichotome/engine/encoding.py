"""A sample in the engine's terms: sorted lists for numeric columns, codes for categorical ones."""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, compress

import attrs
import numpy as np

from dichotome.data import Column, Feature
from dichotome.data.arrays import Array, Floats, Ints
from dichotome.data.sample import Sample
from dichotome.engine.entries import unranked
from dichotome.engine.selection import RULES
from dichotome.engine.selection.rule import SelectionRule
from dichotome.engine.settings import Settings
from dichotome.engine.sorting import sort_columns
from dichotome.engine.state import MOST_BYTE_CODES, EncodedColumns
from dichotome.engine.statistics import check_inputs, count_groups, row_sums
from dichotome.engine.sums import RowSums
from dichotome.engine.weighting import ClassWeighting, separate
from dichotome.errors import OptionError, option
from dichotome.native import Kernel, no_alloc

Mapper = Callable[[Callable[[int], None], Iterable[int]], Iterable[None]]

_ROWS_PER_COPY = 8192
_CELLS_PER_SORT = 100_000
_EXACT_WEIGHT = 1e10
_CELLS_KEPT = 500_000
"""A copy of so few values costs less than looking up each threshold in its own column."""


@attrs.frozen(eq=False)
class EncodedSample:
    sample: Sample
    """With the rows' own weights."""
    weighting: ClassWeighting
    features: tuple[Feature, ...]
    """With only the categories that these rows have: a tree knows nothing of rows that it did not see."""
    rule: SelectionRule
    data: EncodedColumns
    lists: Ints
    weights: Floats
    """Empty if they are all 1, and no row will be divided."""
    sums: RowSums | None
    n_groups: int
    """0 unless the criterion's table has groups."""
    has_whole_counts: bool
    """Whether the criterion's tables hold whole numbers, which have no rounding error."""


def encode(sample: Sample, settings: Settings, mapper: Mapper = map) -> EncodedSample:
    sample, weighting = separate(sample)
    columns, size = sample.table.columns, len(sample)
    nominal = [j for j, column in enumerate(columns) if is_unordered(column)]
    ordered = sorted(set(range(len(columns))).difference(nominal))
    slot, n_categories = np.zeros((2, len(columns)), dtype=np.int64)
    slot[ordered + nominal] = [*range(len(ordered)), *range(len(nominal))]

    codes, occurring = _occurring([columns[j] for j in nominal], size)
    _check_shape(settings, sample, occurring, codes)
    blank_code = np.full(len(columns), -1)
    for j, own, feature in zip(nominal, codes, occurring, strict=True):
        n_categories[j] = len(feature.categories or ())
        if _learns_blanks(settings, own):  # to the search, they are one more category
            own[own < 0] = blank_code[j] = n_categories[j]
        n_categories[j] = max(n_categories[j], blank_code[j] + 1, 1)
    narrowed = dict(zip(nominal, occurring, strict=True))
    features = tuple(narrowed.get(j) or column.feature for j, column in enumerate(columns))

    divides = settings.missing == "blend" and any(column.missing.any() for column in columns)
    lists = np.empty((len(ordered) + 1, size + size // 2 if divides else size), dtype=np.int64)
    entries = lists[-1, :size] = unranked(np.arange(size), sample.labels)
    rule = RULES[settings.selection]
    needs_values = rule.min_gap or rule.move_thresholds or settings.random_cuts or size * len(ordered) < _CELLS_KEPT
    gap, kept = np.zeros(len(columns)), np.empty((len(ordered), size if needs_values else 0))
    step = max(_CELLS_PER_SORT // size, 1)
    unsorted = lists[:-1, :size].view(np.float64)

    def copy_from(first: int) -> None:
        """A few rows at a time, since the columns may be views that run across a row-major array."""
        rows = slice(first, first + _ROWS_PER_COPY)
        for target, j in zip(unsorted, ordered, strict=True):
            target[rows] = as_numbers(columns[j], rows)

    def sort_from(first: int) -> None:
        chosen, values = ordered[first : first + step], unsorted[first : first + step].copy()
        sort_columns(values, entries, lists[first : first + len(chosen)])
        if kept.size:
            kept[first : first + step] = values
        if rule.min_gap:
            gap[chosen] = [rule.min_gap(own) for own in values]

    list(mapper(copy_from, range(0, size, _ROWS_PER_COPY)))
    list(mapper(sort_from, range(0, len(ordered), step)))
    totals = np.asarray(np.bincount(sample.labels, sample.weights, len(sample.classes)), dtype=np.float64)
    factors, weight = weighting.factors(totals), float(sample.weights.sum())
    cost = np.array([sample.column_costs.get(column.name, 1.0) for column in columns], dtype=np.float64)
    none, fit_bytes = np.empty((0, size), np.int32), n_categories.max(initial=0) <= MOST_BYTE_CODES
    data = EncodedColumns(
        slot=slot,
        n_categories=n_categories,
        first_category=n_categories.cumsum() - n_categories,
        blank_code=blank_code,
        min_gap=gap,
        cost=cost,
        binned=np.zeros(len(columns), dtype=bool),
        bin_rows=np.empty(0, np.int64),
        values=kept,
        codes=(codes if fit_bytes else none).astype(np.int8),
        wide_codes=none if fit_bytes else codes,
        has_missing_codes=bool(codes.min(initial=0) < 0),
        class_factors=factors,
        total_weight=weight,
    )
    weighted = divides or (sample.weights != 1).any()
    weights = sample.weights.copy() if weighted else np.empty(0)
    sums, n_groups = row_sums(sample, settings.criterion, factors), count_groups(sample, settings.criterion)
    whole = sums is None and not divides and weight < _EXACT_WEIGHT and (factors == 1).all() and not (weights % 1).any()
    return EncodedSample(sample, weighting, features, rule, data, lists, weights, sums, n_groups, bool(whole))


def as_numbers(column: Column, rows: Ints | slice) -> Floats:
    """An ordered column's values. A category counts as its position."""
    values = column.values[rows]
    return np.where(values < 0, np.nan, values) if column.nominal else values


def check_shape(sample: Sample, settings: Settings) -> None:
    """Raise an OptionError if the criterion cannot score this sample's tables."""
    codes, features = _occurring(list(filter(is_unordered, sample.table.columns)), len(sample))
    _check_shape(settings, sample, features, codes)


def _check_shape(settings: Settings, sample: Sample, nominal: list[Feature], codes: Array) -> None:
    criterion, n_classes = settings.criterion, len(sample.classes)
    check_inputs(sample, criterion)
    if criterion.max_classes is not None and n_classes > criterion.max_classes:
        raise OptionError(
            f"{criterion.title} is defined for {criterion.max_classes} classes, but the data has {n_classes}. "
            f"Use {criterion.instead} instead."
        )
    if criterion.max_branches is not None and settings.splits == "multiway":
        for feature, own in zip(nominal, codes, strict=True):
            if (branches := len(feature.categories or ()) + _learns_blanks(settings, own)) > criterion.max_branches:
                raise OptionError(
                    f"{criterion.title} is defined for {criterion.max_branches} branches, but column "
                    f"{feature.name!r} would have {branches}. Pass {option('splits', 'binary')} "
                    f"(or {option('preset', 'cart')}), or use {criterion.instead} instead."
                )


def _learns_blanks(settings: Settings, codes: Array) -> bool:
    return settings.missing == "learn" and bool((codes < 0).any())


def is_unordered(column: Column) -> bool:
    return column.nominal and not column.ordered


def _occurring(columns: Sequence[Column], size: int) -> tuple[Array, list[Feature]]:
    """The columns' codes and features, narrowed to the categories that occur."""
    codes = np.array([column.values for column in columns], dtype=np.int32).reshape(len(columns), size)
    starts = [0, *accumulate(len(column.categories or ()) + 1 for column in columns)]
    marks = np.zeros(starts[-1], dtype=bool)
    if columns:
        _mark.sized(codes.size)(codes, np.array(starts), marks)
    features: list[Feature] = []
    marked = marks.tolist()
    for i, column in enumerate(columns):
        occurs = marked[starts[i] + 1 : starts[i + 1]]
        features.append(column.feature.narrowed(compress(column.categories or (), occurs)))
        if not all(occurs):
            codes[i] = np.append(np.cumsum(occurs) - 1, -1)[codes[i]]
    return codes, features


@Kernel
@no_alloc
def _mark(codes: Array, starts: Ints, marks: Array) -> None:
    """A column's range of `marks` has a place for missing values, then one for each category."""
    for column in range(len(codes)):
        own = marks[starts[column] :]
        for code in codes[column]:
            own[code + 1] = True
