"""A metric."""

from typing import ClassVar

import attrs

from dichotome.contracts.offer import Offer

__all__ = ["Metric"]


@attrs.frozen
class Metric(Offer):
    """`function(matrix, **parameters)` scores a ConfusionMatrix, and gives NaN where it is undefined."""

    kind: ClassVar[str] = "metric"

    range: tuple[float, float] = attrs.field(default=(0.0, 1.0), kw_only=True)
    greater_is_better: bool = attrs.field(default=True, kw_only=True)
