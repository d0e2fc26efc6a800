"""Counting categories with packed weights (see `weights`), for codes of one byte.

A category's place among the counters is its code plus one, after the missing value.
"""

import numpy as np

from dichotome.data.arrays import Array, Floats, Ints
from dichotome.engine.entries import row_of
from dichotome.engine.state import MOST_BYTE_CODES
from dichotome.engine.weights import WORD_BITS, RowWeights, packed_weight, unpack
from dichotome.native import hot_loop, inline, trailing_zeros

_PLACES = MOST_BYTE_CODES + 1

Marks = tuple[int, int]
"""A bit for each place that has rows. Two words, so that they stay in registers."""


def allocate_counters() -> Ints:
    """Four sets, each with a counter per place. They are 0 between searches."""
    return np.zeros(4 * _PLACES, np.int64)


@hot_loop
def add_by_category(entries: Ints, codes: Array, n_categories: int, counters: Ints) -> Marks:
    """Most rows often share a category. So that each need not wait for the last, they take turns among the sets."""
    marks, i = (0, 0), 0
    if len(entries) > 2 * n_categories + 16:
        second, third, fourth = counters[_PLACES:], counters[2 * _PLACES :], counters[3 * _PLACES :]
        while i + 4 <= len(entries):
            _add(entries[i], codes, counters)
            _add(entries[i + 1], codes, second)
            _add(entries[i + 2], codes, third)
            _add(entries[i + 3], codes, fourth)
            i += 4
        for place in range(n_categories + 1):
            counters[place] += second[place] + third[place] + fourth[place]
            second[place] = third[place] = fourth[place] = 0
            marks = _marked(marks, place, counters[place] > 0)
    while i < len(entries):
        marks, i = _marked(marks, _add(entries[i], codes, counters), True), i + 1
    return marks


@inline
def _add(entry: int, codes: Array, counters: Ints) -> int:
    """Returns the row's place."""
    place = int(codes[row_of(entry)]) + 1
    counters[place] += packed_weight(entry)
    return place


@inline
def _marked(marks: Marks, place: int, has_rows: bool) -> Marks:
    bit = int(has_rows) << place % WORD_BITS
    return marks[0] | (bit if place < WORD_BITS else 0), marks[1] | (0 if place < WORD_BITS else bit)


@inline
def take_counts(marks: Marks, counters: Ints, weights: RowWeights, counts: Floats, sizes: Floats, present: Ints) -> int:
    """Empty the counters into `counts` and `sizes`, list the categories that have rows, and return their number."""
    bits, later_bits, first, n_present = marks[0] & ~1, marks[1], 0, 0
    counters[0] = 0
    while True:
        while bits:
            code = present[n_present] = first + trailing_zeros(bits) - 1
            sizes[code], counters[code + 1] = unpack(counters[code + 1], weights, counts[code]), 0
            bits, n_present = bits & (bits - 1), n_present + 1
        if not later_bits:
            return n_present
        bits, later_bits, first = later_bits, 0, WORD_BITS
