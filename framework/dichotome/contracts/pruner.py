"""A pruner."""

from collections.abc import Callable
from typing import ClassVar

import attrs

from dichotome.contracts.offer import Offer
from dichotome.sample import Sample
from dichotome.tree import Tree


@attrs.frozen
class Training:
    """What a pruner works with. It does the growing itself, so that it can hold rows back."""

    sample: Sample
    grow: Callable[[Sample], Tree]
    """Grows an unpruned tree. The first tree that a pruner grows must be the one that it prunes."""
    seed: int
    missing: str
    """The rule for missing values that trees are grown with."""


@attrs.frozen
class Pruner(Offer):
    """`function(training, **parameters)` gives the pruned tree."""

    kind: ClassVar[str] = "pruner"
