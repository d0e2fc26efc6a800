"""Giving a numeric column of few values a code for each, in place of its sorted list.

Every split regroups every list, but a node of a forest searches only a few columns. Codes cost nothing until their
column is drawn, and it is then searched as categories are, in one fixed order. No two values share a code, so the
tree is the same.
"""

import attrs
import numpy as np

from dichotome.engine.encoding import EncodedSample
from dichotome.engine.entries import rank_of, row_of
from dichotome.engine.settings import Settings
from dichotome.engine.state import MOST_BYTE_CODES

_MOST_COUNTS = 256
"""Of a column's values times the classes. With more, a sorted list is quicker, since most of its cuts are skipped."""


def bin_few_values(encoded: EncodedSample, settings: Settings) -> EncodedSample:
    data, lists, size = encoded.data, encoded.lists, len(encoded.sample)
    numeric, n_values = np.flatnonzero(data.n_categories == 0), rank_of(lists[:-1, size - 1]) + 1
    # A missing value has the highest rank of all, so its column keeps its list.
    few = n_values <= min(_MOST_COUNTS // len(data.class_factors), MOST_BYTE_CODES)
    if not few.any() or _needs_lists(encoded, settings):
        return encoded
    slot, n_categories, binned = data.slot.copy(), data.n_categories.copy(), data.binned.copy()
    slot[numeric] = np.where(few, len(data.codes) + few.cumsum(), (~few).cumsum()) - 1
    n_categories[numeric[few]], binned[numeric[few]] = n_values[few], True
    first_category, bin_rows = n_categories.cumsum() - n_categories, np.zeros(n_categories.sum(), np.int64)
    codes = np.concatenate([data.codes, np.empty((few.sum(), size), np.int8)])
    for feature in numeric[few]:
        entries = lists[data.slot[feature], :size]
        rows, ranks = row_of(entries), rank_of(entries)
        codes[slot[feature], rows], bin_rows[first_category[feature] + ranks] = ranks, rows
    data = data._replace(slot=slot, n_categories=n_categories, first_category=first_category)
    data = data._replace(codes=codes, binned=binned, bin_rows=bin_rows, values=data.values[~few, :0])
    return attrs.evolve(encoded, data=data, lists=lists[np.append(~few, True)])


def _needs_lists(encoded: EncodedSample, settings: Settings) -> bool:
    """Whether a search uses more of a column than exact counts, or would not gain from codes."""
    rule, criterion = encoded.rule, settings.criterion
    reads_values = settings.random_cuts or rule.min_gap or settings.missing == "surrogate"
    describes_cuts = rule.measures_information or criterion.facts
    rounds = encoded.weights.size and not encoded.has_whole_counts  # in another order, sums might round otherwise
    return bool(reads_values or describes_cuts or rounds or encoded.sums or encoded.data.wide_codes.size)
