"""A reader."""

from typing import ClassVar

import attrs

from dichotome.contracts.offer import Offer

__all__ = ["Reader"]


@attrs.frozen
class Reader(Offer):
    """Turns a file's bytes into cells."""

    kind: ClassVar[str] = "reader"

    suffixes: tuple[str, ...] = attrs.field(default=(), converter=tuple, kw_only=True)
