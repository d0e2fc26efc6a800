"""Random choices at a node. Its seed follows from its path alone, so threads cannot change the tree."""

from dichotome.data.arrays import Ints
from dichotome.native import inline, no_alloc

_MODULUS = 2**31 - 1


@inline
def _natural(number: int) -> int:
    """The number itself. The compiler then knows that it is not negative, and a remainder takes half the steps."""
    return number & (2**62 - 1)


@inline
def next_seed(seed: int, salt: int) -> int:
    """Salts from 0 up number a node's branches or a column's draws, -1 goes on, and lower ones are for columns."""
    # The multiple of the modulus keeps the sum positive.
    mixed = _natural(seed * 48271 + salt * 69621 + 12345 + (_MODULUS << 24)) % _MODULUS
    return _natural((mixed ^ (mixed >> 15)) * 16807) % _MODULUS


def root_seed(seed: int, tree: int) -> int:
    """From the user's seed, which may be of any size."""
    return next_seed(int(seed) % _MODULUS, tree)


@inline
def column_seed(seed: int, feature: int) -> int:
    return next_seed(next_seed(seed, -2 - feature), -1)


@inline
def uniform(seed: int) -> float:
    """From 0 to below 1."""
    return seed / _MODULUS


@no_alloc
def shuffle(order: Ints, seed: int) -> None:
    """Fill `order` with a random permutation."""
    for i in range(len(order)):
        seed = next_seed(seed, -1)
        other = seed % (i + 1)
        order[i] = order[other]
        order[other] = i


@inline
def draw(order: Ints, place: int, seed: int) -> int:
    """Swap one of `order[place:]` into that place, and return the next seed."""
    other = place + (seed * (len(order) - place) >> 31)
    order[place], order[other] = order[other], order[place]
    return next_seed(seed, -1)
