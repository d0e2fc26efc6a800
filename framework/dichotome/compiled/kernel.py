"""A loop that is compiled once it has enough to do."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Generic, TypeVar, cast

from dichotome.compiled.policy import Meter

F = TypeVar("F", bound=Callable[..., Any])

STEP_SECONDS = 1e-6
"""About what one turn of a simple loop over arrays takes in plain Python."""


class Kernel(Generic[F]):
    """A function in numba's subset of Python. Its compiled form is cached on disk."""

    def __init__(self, function: F) -> None:
        self.plain = function
        self._meter = Meter()

    def sized(self, steps: float) -> F:
        """The form of the function that suits a job of about so many loop turns."""
        if "compiled" in vars(self):
            steps = float("inf")
        return self.compiled if self._meter.worth_compiling(steps * STEP_SECONDS) else self.plain

    @cached_property
    def compiled(self) -> F:
        from dichotome.compiled.jit import jit

        return cast(F, jit(self.plain, cache=True))
