"""A serializer."""

from collections.abc import Callable
from typing import ClassVar

import attrs

from dichotome.contracts.offer import Offer
from dichotome.tree import Tree

__all__ = ["Serializer"]


@attrs.frozen
class Serializer(Offer):
    """`function(tree, **parameters)` gives a file's content, as text or bytes."""

    kind: ClassVar[str] = "serializer"

    suffixes: tuple[str, ...] = attrs.field(default=(), converter=tuple, kw_only=True)
    """File endings that choose this serializer, such as '.json'."""
    load: Callable[[bytes], Tree] | None = attrs.field(default=None, kw_only=True)
    """The inverse, for a format that holds the whole tree."""
