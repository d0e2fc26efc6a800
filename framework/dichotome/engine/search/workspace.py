"""The arrays that one thread's searches work in, and their results."""

from typing import Any, NamedTuple

import numpy as np

from dichotome.data.arrays import Array, Floats, Ints
from dichotome.engine.search.packed_counts import allocate_counters
from dichotome.engine.search.scores import CriterionCall
from dichotome.engine.state import EncodedColumns
from dichotome.native import Struct

MAX_BLOCKS = 512


class ColumnSplit(Struct):
    """One feature's best split at the current node. `Candidate` defines the scores."""

    score: float
    raw_score: float
    known_share: float
    penalty: float
    cut: int  # how many entries lie left of the cut
    position: float  # of the threshold, from 0 at the value below the cut to 1 at the value above
    drawn: int  # 0 if `max_features` left the feature out
    missing_branch: int  # the side of the cut that missing values were scored on, or -1
    n_present: int  # how many categories the node has
    first_size: float  # of a two-way split that places every row: the weight of branch 0; or 0 if that is not known
    constant_below: int  # the depth on the current path below which the feature has one category; else -1
    # Only with `GrowthParams.measures_information`:
    split_information: float
    n_cuts: int  # how many cuts were allowed; 0 for a categorical feature
    bits_gained: float  # the cut's information gain, times the known weight


class BestSplits(NamedTuple):
    columns: Any  # a `ColumnSplit` per feature
    group: Ints  # per category: its branch
    present: Ints  # in each feature's part, as in `group`: the node's categories, in order
    order: Ints  # the features to search and choose among, in the order that breaks ties


class TwoWaySearch(NamedTuple):
    """The criterion, and the totals (class counts, or see `RowSums`) of a search for two branches."""

    criterion: CriterionCall
    known: Floats  # of the rows that are scored
    blanks: Floats  # of the rows without a value that lie left of every cut
    left: Floats
    best_left: Floats
    block_counts: Floats  # [block, class]: left of the end of each block of cuts
    block_ends: Ints
    block_ranges: Floats  # [block, 2]: the least and greatest left sum of a single statistic


class CategoryCounts(NamedTuple):
    counts: Floats  # [category, class]
    size: Floats  # per category: its weight
    seen: Array  # per category; False between searches
    order: Ints
    keys: Floats
    counters: Ints  # see `packed_counts`


class SurrogateSearch(NamedTuple):
    """Each feature's best imitation of the chosen split."""

    agreement: Floats  # the weight that it sends the same way
    cut: Ints  # negative if its left side is branch 1
    group: Ints  # per category: its branch
    categories: CategoryCounts


class SearchWorkspace(NamedTuple):
    halves: TwoWaySearch
    categories: CategoryCounts
    best: BestSplits


def allocate_search(criterion: CriterionCall, data: EncodedColumns, width: int) -> SearchWorkspace:
    """`width` is the length of a total."""
    features, widest = len(data.slot), int(data.n_categories.max(initial=2))
    blocks = min(MAX_BLOCKS, data.codes.shape[1]) + 1
    (known, blanks, left, best_left), order = np.empty((4, width)), np.empty(widest, np.int64)
    in_blocks = np.empty((blocks, width)), np.empty(blocks, np.int64), np.empty((blocks, 2))
    group, listed = np.zeros((2, data.n_categories.sum()), np.int64)
    return SearchWorkspace(
        TwoWaySearch(criterion, known, blanks, left, best_left, *in_blocks),
        CategoryCounts(
            np.empty((widest, width)),
            np.empty(widest),
            np.zeros(widest, bool),
            order,
            np.empty(widest),
            allocate_counters(),
        ),
        BestSplits(ColumnSplit.zeros(features), group, listed, np.arange(features)),
    )
