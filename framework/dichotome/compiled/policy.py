"""When compiling is worth the wait."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_forced: ContextVar[bool | None] = ContextVar("compiling", default=None)


@contextmanager
def compiling(always: bool) -> Iterator[None]:
    """Within the block, compile everything (True) or nothing (False), whatever the size of the job."""
    token = _forced.set(always)
    try:
        yield
    finally:
        _forced.reset(token)


class Meter:
    """The time that one function has spent uncompiled, so that many small jobs add up to a big one."""

    def __init__(self, patience_with_numba: float) -> None:
        self.seconds = 0.0
        self._patience_with_numba = patience_with_numba

    def worth_compiling(self, expected_seconds: float) -> bool:
        forced = _forced.get()
        if forced is not None:
            return forced
        # Importing numba and loading its cache takes about a second.
        patience = self._patience_with_numba if "dichotome.compiled.jit" in sys.modules else 1.0
        if self.seconds + expected_seconds > patience:
            self.seconds = float("inf")
        return self.seconds > patience
