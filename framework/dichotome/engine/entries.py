"""A row, as the engine sees it in one column: its rank there, its class and its number, in one integer.

A node is a range of each column's sorted list of entries, so the search reads memory in order,
and a split moves one word per row and column.
"""

from typing import TypeVar

from dichotome.data.arrays import Ints
from dichotome.native import inline

Entry = TypeVar("Entry", int, Ints)

_ROW_BITS, _LABEL_BITS = 26, 11
RANK_SHIFT = _ROW_BITS + _LABEL_BITS

MAX_ROWS = 50_000_000
MAX_CLASSES = 2_000

MISSING_RANK = (1 << 26) - 1
"""Above every real rank, so rows with no value come last."""


def unranked(rows: Ints, labels: Ints) -> Ints:
    return labels << _ROW_BITS | rows


@inline
def row_of(entry: Entry) -> Entry:
    return entry & ((1 << _ROW_BITS) - 1)


@inline
def label_of(entry: int) -> int:
    return (entry >> _ROW_BITS) & ((1 << _LABEL_BITS) - 1)


@inline
def rank_of(entry: Entry) -> Entry:
    return entry >> RANK_SHIFT


@inline
def with_rank(entry: int, rank: int) -> int:
    return rank << RANK_SHIFT | entry & ((1 << RANK_SHIFT) - 1)


@inline
def is_constant(entries: Ints) -> bool:
    """Whether the sorted entries have one value, or none has any."""
    return bool(rank_of(entries[0]) == rank_of(entries[-1]))


@inline
def count_known(entries: Ints) -> int:
    """How many entries have a value. They come first."""
    size = len(entries)
    while size and rank_of(entries[size - 1]) == MISSING_RANK:
        size -= 1
    return size
