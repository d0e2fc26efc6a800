"""Hints to the compiler. Uncompiled, they change nothing."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from dichotome.data.arrays import Array, Floats

F = TypeVar("F", bound=Callable[..., Any])


def no_alloc(function: F) -> F:
    """Mark a function that creates no array or list: it is compiled without reference counting.

    It cannot return an array, not even one of its arguments: a caller that counts would free it twice.
    """
    function.__dict__["numba_options"] = {"_nrt": False}
    return function


def inline(function: F) -> F:
    """Mark a `no_alloc` function that is called often, or with many arrays: it is compiled into its callers."""
    function.__dict__["numba_options"] = {"_nrt": False, "forceinline": True}
    return function


def hot_loop(function: F) -> F:
    """Mark a `no_alloc` function of the engine that loops over many rows: it has the registers to itself."""
    function.__dict__["hot_loop"] = True
    return no_alloc(function)


def uncompiled_only(function: F) -> F:
    """Mark a function that checks or converts a user's argument. Compiled code passes the argument on as it is."""
    function.__dict__["compiled_as"] = _unchanged
    return function


def _unchanged(value: Any) -> Any:
    return value


def call(function: Any, table: Floats, parameters: Floats) -> float:
    """`function(table, parameters)`. Compiled, `function` is an address, so one kernel serves every criterion."""
    result: float = function(table, parameters)
    return result


def copy_many(source: Array, target: Array) -> None:
    """Fill the start of `target`. Both are contiguous, and of one type. Compiled, it is C's `memmove`."""
    target[: len(source)] = source


def prefetch(values: Floats, index: int) -> None:
    """Compiled, start to bring `values[index]` into the cache. Any index is safe."""


def trailing_zeros(bits: int) -> int:
    """The position of the lowest bit that is set."""
    return int(bits & -bits).bit_length() - 1


def scratch(size: int) -> Floats:
    """An array of zeros. Compiled, a short one is on the stack, which is far quicker."""
    return np.zeros(size)
