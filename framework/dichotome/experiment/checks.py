"""Checks of a study's keys and values, with messages that say where the fault lies."""

import math
import numbers
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from typing import Any

import attrs

from dichotome.errors import DichotomeError, OptionError, did_you_mean, listing


@contextmanager
def within(place: str) -> Iterator[None]:
    """Put the place before the message of any error that the block raises."""
    try:
        yield
    except DichotomeError as error:
        raise type(error)(placed(place, str(error))) from error


def placed(place: str, message: str) -> str:
    """A message that may have been written for the command line, with its place in the study."""
    if (flag := re.search(r" --([a-z-]+)", message)) and "In a study" not in message:
        message += f" In a study, --{flag[1]} is the key {flag[1].replace('-', '_')!r}."
    return f"{place}: {message}"


def check_keys(given: Mapping[str, Any], known: Collection[str]) -> None:
    for key in given:
        if key not in known:
            raise OptionError(f"There is no key {key!r}.{did_you_mean(str(key), known)} Keys: {listing(known, 60)}.")


@attrs.frozen
class Kind:
    """What a value must be. It also serves as an attrs validator."""

    wanted: str
    accepts: Callable[[Any], bool]

    def check(self, key: str, value: Any) -> Any:
        if not self.accepts(value):
            raise OptionError(f"{key} must be {self.wanted}, not {value!r:.80}.")
        return value

    def __call__(self, record: object, field: "attrs.Attribute[Any]", value: object) -> None:
        if value is not None or field.default is not None:
            self.check(field.name, value)


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool) and math.isfinite(value)


def whole(least: int, most: int) -> Kind:
    return Kind(
        f"a whole number from {least} to {most:,}",
        lambda value: _is_number(value) and isinstance(value, numbers.Integral) and least <= int(value) <= most,
    )


def list_of(wanted: str, accepts: Callable[[Any], bool], least: int = 0) -> Kind:
    return Kind(
        f"a list of {wanted}",
        lambda value: isinstance(value, list | tuple) and len(value) >= least and all(map(accepts, value)),
    )


TEXT = Kind("text in quotes", lambda value: isinstance(value, str))
NAME = Kind("a name", lambda value: isinstance(value, str) and value.isprintable() and bool(value.strip()))
PATH = Kind("a file's path", lambda value: isinstance(value, str | PathLike))
FLAG = Kind("true or false", lambda value: isinstance(value, bool))
TABLE = Kind("a table of keys and values", lambda value: isinstance(value, Mapping))
SHARE = Kind("a number between 0 and 1", lambda value: _is_number(value) and 0 < value < 1)
WIDTH = Kind("a number, 0 or more", lambda value: _is_number(value) and value >= 0)
