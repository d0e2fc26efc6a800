"""The rows' weights, and adding them up by class.

Small whole weights are added as integers, with every class's counter in its own bits of one word. That takes one
addition for each row, which need not wait for the last one's result to pass through memory.
"""

from typing import NamedTuple

import numpy as np

from dichotome.data.arrays import Array, Floats, Ints
from dichotome.engine.entries import label_of, rank_of, row_of, with_rank
from dichotome.native import hot_loop, inline, no_alloc

WORD_BITS = 64

_FEWEST_PACKED_ROWS = 12


class RowWeights(NamedTuple):
    """With neither array, every row weighs 1."""

    values: Floats  # per row
    repeats: Array  # in place of `values`, for small whole numbers: a byte per row, so that it stays in the cache
    bits: int  # of each class's counter
    most_rows: int  # that can be added before a counter overflows; 0 if they must be added as floats


def row_weights(weights: Array, n_classes: int) -> RowWeights:
    """From floats, or from bytes. No byte may later be set above the greatest of these."""
    bits = min(63 // n_classes, 31)
    values, repeats = (np.empty(0), weights) if weights.dtype == np.uint8 else (weights, np.empty(0, np.uint8))
    most_rows = 0 if len(values) else ((1 << bits) - 1) // int(repeats.max(initial=1))
    return RowWeights(values, repeats, bits, most_rows if most_rows >= _FEWEST_PACKED_ROWS else 0)


@inline
def weight_of(entry: int, weights: RowWeights) -> float:
    if len(weights.repeats):
        return float(weights.repeats[row_of(entry)])
    return weights.values[row_of(entry)] if len(weights.values) else 1.0


@no_alloc
def pack_weights(entries: Ints, weights: RowWeights) -> None:
    """The last list needs no ranks. In their place, put each row's weight and the first bit of its class's counter."""
    for i, entry in enumerate(entries):
        entries[i] = with_rank(entry, int(weight_of(entry, weights)) * WORD_BITS + weights.bits * label_of(entry))


@inline
def packed_weight(entry: int) -> int:
    """The weight of a row of the last list, in the counter of its class."""
    return rank_of(entry) // WORD_BITS << rank_of(entry) % WORD_BITS


@hot_loop
def sum_packed(entries: Ints) -> int:
    counters = 0
    for i in range(len(entries)):
        counters += packed_weight(entries[i])
    return counters


@inline
def _count_in(counters: int, label: int, weights: RowWeights) -> int:
    return (counters >> (weights.bits * label)) & ((1 << weights.bits) - 1)


@inline
def unpack(counters: int, weights: RowWeights, counts: Floats) -> int:
    """Fill in `counts[class]`, and return their sum."""
    total = 0
    for k in range(len(counts)):
        count = counts[k] = _count_in(counters, k, weights)
        total += count
    return total


@inline
def add_counts(entries: Ints, weights: RowWeights, counts: Floats) -> None:
    """Add the entries' weights to `counts[class]`."""
    if weights.most_rows and len(entries) >= _FEWEST_PACKED_ROWS:
        _add_packed(entries, weights, counts)
    elif len(counts) == 2:  # the sums stay in registers
        first, second = counts[0], counts[1]
        for entry in entries:
            first += weight_of(entry, weights) * (1 - label_of(entry))
            second += weight_of(entry, weights) * label_of(entry)
        counts[0], counts[1] = first, second
    else:
        for entry in entries:
            counts[label_of(entry)] += weight_of(entry, weights)


@inline
def _add_packed(entries: Ints, weights: RowWeights, counts: Floats) -> None:
    start = 0
    while start < len(entries):
        end, counters = min(start + weights.most_rows, len(entries)), 0
        if len(weights.repeats):
            while start < end:
                counters += int(weights.repeats[row_of(entries[start])]) << (weights.bits * label_of(entries[start]))
                start += 1
        else:
            start, counters = end, _count_labels(entries[start:end], weights.bits)
        for k in range(len(counts)):
            counts[k] += _count_in(counters, k, weights)


@hot_loop
def _count_labels(entries: Ints, bits: int) -> int:
    counters = 0
    for i in range(len(entries)):
        counters += 1 << (bits * label_of(entries[i]))
    return counters
