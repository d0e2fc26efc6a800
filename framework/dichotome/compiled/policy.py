"""When compiling is worth the wait."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

PATIENCE = 1.5
"""Seconds of plain Python that cost about as much as loading numba and its cache."""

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
    """Adds up the time that one function would take uncompiled, so that many small jobs count as a big one."""

    def __init__(self) -> None:
        self.seconds = 0.0

    def worth_compiling(self, seconds: float, patience: float = PATIENCE) -> bool:
        forced = _forced.get()
        if forced is not None:
            return forced
        self.seconds += seconds
        return self.seconds > patience
