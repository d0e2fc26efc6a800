"""A split criterion."""

from collections.abc import Callable, Iterable
from typing import ClassVar

import attrs

from dichotome.contracts.offer import Offer
from dichotome.errors import PluginError, did_you_mean, listing

__all__ = ["PROPERTIES", "Criterion"]

PROPERTIES = {
    "non_negative": "No table scores below 0.",
    "convex": "With two branches and the class totals fixed, the score is convex in the first branch's counts.",
}
"""What a criterion may declare. The engine relies on `convex` alone, to skip cuts that cannot win."""


@attrs.frozen
class Criterion(Offer):
    """`function(counts, **parameters)` scores `counts[branch, class]`, in float64. Larger is better."""

    kind: ClassVar[str] = "criterion"

    properties: Iterable[str] | Callable[..., Iterable[str]] = attrs.field(default=(), hash=False)
    """Names from PROPERTIES, or a function of the parameters that gives them."""
    max_branches: int | None = attrs.field(default=None, kw_only=True)
    max_classes: int | None = attrs.field(default=None, kw_only=True)
    instead: str = attrs.field(default="information_gain", kw_only=True)
    """The criterion to suggest for a table outside this one's shape."""
    citation: str = attrs.field(default="", kw_only=True)

    def __attrs_post_init__(self) -> None:
        if not callable(self.properties):
            _ = self.declared

    @property
    def declared(self) -> frozenset[str]:
        """The properties that are claimed at the present parameters."""
        names = frozenset(
            self.properties(**self.parameters) if callable(self.properties) else self.properties
        )
        for name in sorted(names - PROPERTIES.keys()):
            raise PluginError(
                f"{self.title} declares the unknown property {name!r}.{did_you_mean(name, PROPERTIES)} "
                f"Known: {listing(PROPERTIES)}."
            )
        return names
