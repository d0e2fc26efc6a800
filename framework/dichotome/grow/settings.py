"""The parts that make up one run of the engine."""

import math
import numbers
from collections.abc import Callable
from typing import Any

import attrs

from dichotome.contracts.criterion import Criterion
from dichotome.errors import OptionError, did_you_mean, listing

SPLITS = ("multiway", "binary")
SELECTIONS = ("best", "c45")
MISSING_RULES = ("stop", "blend", "default", "surrogate")
TIES = ("first", "random")

Validator = Callable[[Any, "attrs.Attribute[Any]", Any], None]


def _one_of(choices: tuple[object, ...]) -> Validator:
    def check(settings: object, field: "attrs.Attribute[Any]", value: Any) -> None:
        if value not in choices:
            hint = did_you_mean(str(value), map(str, choices))
            raise OptionError(f"{field.name} cannot be {value!r}.{hint} Choose from: {listing(choices)}.")

    return check


def _number(least: float | None = None, *, whole: bool = False, optional: bool = False) -> Validator:
    def check(settings: object, field: "attrs.Attribute[Any]", value: Any) -> None:
        if value is None and optional:
            return
        kind = numbers.Integral if whole else numbers.Real
        fits = isinstance(value, kind) and not isinstance(value, bool) and math.isfinite(value)
        if not fits or (least is not None and value < least):
            wanted = ("a whole number" if whole else "a finite number") + (
                "" if least is None else f", {least} or more"
            )
            raise OptionError(f"{field.name} must be {wanted}, not {value!r}.")

    return check


@attrs.frozen(kw_only=True)
class Settings:
    criterion: Criterion
    splits: str = attrs.field(default="multiway", validator=_one_of(SPLITS))
    selection: str = attrs.field(default="best", validator=_one_of(SELECTIONS))
    missing: str = attrs.field(default="stop", validator=_one_of(MISSING_RULES))
    max_depth: int | None = attrs.field(default=None, validator=_number(0, whole=True, optional=True))
    min_leaf: float = attrs.field(default=1, validator=_number(0))
    min_split: float = attrs.field(default=0, validator=_number(0))
    min_gain: float | None = attrs.field(default=None, validator=_number(optional=True))
    collapse: bool = attrs.field(default=False, validator=_one_of((False, True)))
    ties: str = attrs.field(default="first", validator=_one_of(TIES))
    seed: int = attrs.field(default=0, validator=_number(0, whole=True))
    threads: int | None = attrs.field(default=None, validator=_number(1, whole=True, optional=True))

    def __attrs_post_init__(self) -> None:
        if self.missing == "surrogate" and self.splits != "binary":
            raise OptionError(
                "A surrogate stands in for a two-way split, so missing=surrogate needs splits=binary. "
                "Set that too, or choose missing=blend, default or stop."
            )
        if self.missing == "blend" and not self.min_leaf:
            raise OptionError("With missing=blend, rows are divided without end unless min_leaf is above 0.")
