"""What the search, the selection and the builder share. Kernels allocate nothing, so arrays are made beforehand."""

from typing import Any, NamedTuple

from dichotome.data.arrays import Array, Floats, Ints
from dichotome.engine.entries import Entry
from dichotome.engine.weights import RowWeights
from dichotome.native import inline

UNDECIDED = -1
"""The branch of a row that no test has placed."""

ROUNDING = 1e-12
"""This share of a sum of weights may be rounding error."""

MOST_BYTE_CODES = 127


class GrowthParams(NamedTuple):
    """The settings, the selection rule's terms and the criterion's declared properties, as plain numbers."""

    selection: int  # a position in `settings.SELECTIONS`
    binary: bool
    missing: int
    max_depth: int
    min_leaf: float
    min_branch: float  # for every branch of a multiway split; `min_leaf` is asked of two
    min_split: float
    min_gain: float
    min_errors: float  # a node with fewer counts as pure
    lightest: float  # the least weight of a row, which counts as one row
    shuffle: bool
    max_features: int  # the columns to draw at each node; 0 to search them all
    random_cuts: bool
    max_exhaustive: int
    traced: bool  # whether a node's lists are read after it has been split
    convex: bool
    by_impurity: bool  # whether cuts are ruled out by the impurity that the criterion is a drop in
    ordered_subsets: bool
    counts_cuts: bool  # whether the criterion asks for their number
    scale_by_known: bool
    weight_tolerance: float  # this and the rest: see `SelectionRule`
    cut_tolerance: float
    min_side_share: float
    min_side_cap: float
    every_column: bool
    measures_information: bool


class EncodedColumns(NamedTuple):
    """The sample. A feature is either numeric, with a sorted list, or categorical, with codes.

    Ordered categories count as numeric, and a binned column as categorical.
    """

    slot: Ints  # per feature: its row in `NodeRows.lists` and `values`, or in `codes`
    n_categories: Ints  # per feature: 0 if it is numeric
    first_category: Ints  # per feature: where its part of an array over all categories starts
    blank_code: Ints  # per feature: the last code, if it stands for missing values that are learnt from; else -1
    min_gap: Floats  # per feature: no cut divides values that are this close
    cost: Floats  # per feature
    binned: Array  # per feature: whether its categories are a numeric column's values: see `binning`
    bin_rows: Ints  # per category of such a feature: a row that has its value
    values: Floats  # [slot, row]; for a large sample, empty unless the selection rule or random cuts need them
    codes: Array  # [slot, row]; where missing, `blank_code`. Bytes, so that they stay in the cache
    wide_codes: Array  # in place of `codes`, if a byte cannot hold them all
    has_missing_codes: bool  # whether any is -1
    class_factors: Floats  # see `ClassWeighting.factors`
    total_weight: float


class NodeRows(NamedTuple):
    """The node being grown. Its rows are the range from `start` to `end` of each list."""

    lists: Ints  # [slot, position]: sorted entries. The last is in no order, and serves categories: see `pack_weights`
    start: int
    end: int
    entries: Ints  # its range of the last list
    weights: RowWeights
    counts: Floats  # per class
    depth: int
    seed: int


@inline
def code_of(data: EncodedColumns, slot: int, row: Entry) -> Any:
    return data.codes[slot, row] if data.codes.size else data.wide_codes[slot, row]


@inline
def slack(params: GrowthParams, weight: float) -> float:
    """Parts of this weight that differ by less are equal."""
    return max(params.weight_tolerance, ROUNDING * weight)


@inline
def least_part(params: GrowthParams, limit: float, weight: float) -> float:
    """What a part of `weight` needs to meet a size limit. Even without one, it must not be lost in rounding."""
    return max(limit - slack(params, weight), 2 * slack(params, weight))
