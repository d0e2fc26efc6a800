"""The options of every command that reads a data file."""

import functools
from collections.abc import Callable
from typing import Any

from dichotome.model.reading import read_table


def reading(function: Callable[..., Any]) -> Callable[..., Any]:
    """Give a command the options for files. It receives `read`: `read_table` with those options filled in."""

    @functools.wraps(function)
    def resolved(**given: Any) -> Any:
        return function(read=lambda path, ignore=(), **more: read_table(path, **more), **given)

    return resolved
