"""Counting categories with packed weights (see `weights`), for codes of one byte.

Counters and marks are 0 between searches. A category's place among them is its code plus one, after the missing value.
"""

from typing import NamedTuple

import numpy as np

from dichotome.data.arrays import Array, Floats, Ints
from dichotome.engine.entries import row_of
from dichotome.engine.state import MOST_BYTE_CODES
from dichotome.engine.weights import RowWeights, counter_of, unpack
from dichotome.native import hot_loop, inline, trailing_zeros

_PLACES = MOST_BYTE_CODES + 1
_MARKS_PER_WORD = 32


class PackedRows(NamedTuple):
    """The node's rows, read once for all the columns that it searches."""

    rows: Array
    weights: Ints  # of those rows, in the same order
    counters: Ints  # four sets, each with a counter per place
    marks: Ints  # a bit per place: whether it has any rows


def allocate_packed(n_rows: int) -> PackedRows:
    counters, marks = np.zeros(4 * _PLACES, np.int64), np.zeros(_PLACES // _MARKS_PER_WORD, np.int64)
    return PackedRows(np.empty(n_rows, np.int32), np.empty(n_rows, np.int64), counters, marks)


@hot_loop
def pack_rows(entries: Ints, weights: RowWeights, packed: PackedRows) -> int:
    """Returns the sum of their packed weights."""
    counters = 0
    for i, entry in enumerate(entries):
        counter = counter_of(entry, weights)
        packed.rows[i], packed.weights[i], counters = row_of(entry), counter, counters + counter
    return counters


@hot_loop
def add_by_category(codes: Array, n_rows: int, n_categories: int, packed: PackedRows) -> None:
    """Most rows often share a category. So that each need not wait for the last, they take turns among the sets."""
    rows, weights, counters, marks, i = packed.rows, packed.weights, packed.counters, packed.marks, 0
    if n_rows > 2 * n_categories + 16:
        second, third, fourth = counters[_PLACES:], counters[2 * _PLACES :], counters[3 * _PLACES :]
        while i + 4 <= n_rows:
            counters[int(codes[rows[i]]) + 1] += weights[i]
            second[int(codes[rows[i + 1]]) + 1] += weights[i + 1]
            third[int(codes[rows[i + 2]]) + 1] += weights[i + 2]
            fourth[int(codes[rows[i + 3]]) + 1] += weights[i + 3]
            i += 4
        for place in range(n_categories + 1):
            counters[place] += second[place] + third[place] + fourth[place]
            second[place] = third[place] = fourth[place] = 0
            marks[place // _MARKS_PER_WORD] |= int(counters[place] > 0) << place % _MARKS_PER_WORD
    while i < n_rows:
        place = int(codes[rows[i]]) + 1
        counters[place] += weights[i]
        marks[place // _MARKS_PER_WORD] |= 1 << place % _MARKS_PER_WORD
        i += 1


@inline
def take_counts(
    n_categories: int, packed: PackedRows, weights: RowWeights, counts: Floats, sizes: Floats, present: Ints
) -> int:
    """Empty the counters into `counts` and `sizes`, list the categories that have rows, and return their number."""
    counters, marks, n_present = packed.counters, packed.marks, 0
    counters[0], marks[0] = 0, marks[0] & ~1
    for word in range(n_categories // _MARKS_PER_WORD + 1):
        bits, marks[word] = marks[word], 0
        while bits:
            code = present[n_present] = word * _MARKS_PER_WORD + trailing_zeros(bits) - 1
            sizes[code], counters[code + 1] = unpack(counters[code + 1], weights, counts[code]), 0
            bits, n_present = bits & (bits - 1), n_present + 1
    return n_present
