"""Checks of the options that several jobs take."""

from numbers import Integral

from dichotome.errors import OptionError


def check_whole(name: str, value: object, least: int, most: int | None = None) -> None:
    if not (isinstance(value, Integral) and least <= int(value) and (most is None or int(value) <= most)):
        span = f", {least} or more" if most is None else f" from {least} to {most:,}"
        raise OptionError(f"{name} must be a whole number{span}, not {value!r}.")
