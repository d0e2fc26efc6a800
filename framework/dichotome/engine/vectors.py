"""Short loops over arrays. NumPy's own forms would allocate, or take seconds longer to compile."""

from dichotome.data.arrays import Array, Floats, Ints
from dichotome.native import inline, no_alloc


@inline
def total(values: Floats) -> float:
    result = 0.0
    for i in range(len(values)):
        result += values[i]
    return result


@inline
def dot(values: Floats, factors: Floats) -> float:
    result = 0.0
    for i in range(len(values)):
        result += values[i] * factors[i]
    return result


@inline
def clear(values: Floats) -> None:
    for i in range(len(values)):
        values[i] = 0.0


@inline
def copy(source: Array, target: Array) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@inline
def add(source: Floats, factor: float, target: Floats) -> None:
    for i in range(len(source)):
        target[i] += factor * source[i]


@inline
def first_greatest(values: Floats, tolerance: float) -> int:
    """A later value must be greater by more than `tolerance`."""
    best, greatest = 0, values[0]
    for i in range(1, len(values)):
        greater = values[i] > greatest + tolerance  # branchless, to avoid mispredictions
        best, greatest = max(best, i * greater), values[i] if greater else greatest
    return best


@no_alloc
def sort_by(items: Ints, keys: Floats) -> None:
    """Shell's sort, by `keys[item]` and then by item; with no keys, by item alone."""
    gap = len(items)
    while gap > 1:
        gap = gap * 4 // 11 + 1 if gap > 8 else 1
        for i in range(gap, len(items)):
            item = items[i]
            while i >= gap:
                other = items[i - gap]
                if (keys[other] < keys[item]) if len(keys) and keys[other] != keys[item] else (other < item):
                    break
                items[i] = other
                i -= gap
            items[i] = item
