"""Several trees over the same inputs, whose answers are averaged."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import product
from typing import Any, ClassVar, Self, TypeAlias

import attrs
import numpy as np

from dichotome.data import Feature, Label, LabelType
from dichotome.data.arrays import Floats, as_tuple
from dichotome.errors import DichotomeError, OptionError, listing, plural
from dichotome.model.base import BaseModel
from dichotome.model.text import printable
from dichotome.model.tree import Tree
from dichotome.native.threads import abandoned, interruptible

_SHARED = ("features", "classes", "class_type", "target", "costs")
_MANY_ROWS = 10_000
_CELLS_PER_BLOCK = 1 << 18
"""A block of rows stays in the cache while a group of trees answers it."""
_TREES_PER_GROUP = 10


@attrs.frozen(eq=False, repr=False, slots=False)
class Forest(BaseModel):
    """A fitted forest. Its answer is the mean of its trees' answers, and its label is chosen once, from that mean.

    Each of `trees` is a whole model too, with the forest's features, classes, target and costs.
    """

    kind: ClassVar[str] = "forest"
    _chunk_cells: ClassVar[int] = 1 << 21  # for each piece of rows, every tree's shortcuts may be made again

    trees: tuple[Tree, ...] = attrs.field(converter=as_tuple)
    features: tuple[Feature, ...]
    classes: tuple[Label, ...]
    class_type: LabelType = "string"
    target: str | None = None
    metadata: Mapping[str, Any] = attrs.field(factory=dict)
    """How the forest was made. `out_of_bag` holds scores, by metric. It never changes a prediction."""
    costs: Floats | None = attrs.field(default=None, kw_only=True)

    def __attrs_post_init__(self) -> None:
        shared = {name: getattr(self, name) for name in _SHARED}
        # A file keeps no metadata for each tree, but a regression tree's display and importances need this much.
        shared["metadata"] = {
            key: self.metadata[key]
            for key in ("value_name", "value_meaning", "sums_of_squares")
            if key in self.metadata
        }
        object.__setattr__(self, "trees", tuple(attrs.evolve(tree, **shared) for tree in self.trees))

    @classmethod
    def from_trees(cls, trees: Iterable[Tree], metadata: Mapping[str, Any] | None = None) -> Self:
        """A forest of trees that have the same features, classes and costs. It takes the first one's target."""
        trees = tuple(trees)
        if not trees or not all(isinstance(tree, Tree) for tree in trees):
            raise OptionError("A forest is made of one or more trees. Give a list of them.")
        first = trees[0]
        for number, tree in enumerate(trees):
            same = {
                "features": tree.features == first.features,
                "classes": (tree.classes, tree.class_type) == (first.classes, first.class_type),
                "costs": np.array_equal(np.asarray(tree.costs), np.asarray(first.costs)),
            }
            if different := [name for name, equal in same.items() if not equal]:
                raise OptionError(
                    f"Tree {number} has other {different[0]} than tree 0, and a forest's trees must share them. "
                    "Grow them all on the same columns, categories and classes."
                )
        return cls(trees, metadata=metadata or {}, **{name: getattr(first, name) for name in _SHARED})

    @property
    def depth(self) -> int:
        """That of the deepest tree."""
        return max(tree.depth for tree in self.trees)

    @property
    def n_leaves(self) -> int:
        """Those of all the trees."""
        return sum(tree.n_leaves for tree in self.trees)

    @cached_property
    def used_features(self) -> list[int]:
        """The positions of the features that any tree tests."""
        return sorted({j for tree in self.trees for j in tree.used_features})

    @property
    def importances(self) -> dict[str, float]:
        """Each column's mean share, over the trees that gain anything."""
        totals = np.sum([list(tree.importances.values()) for tree in self.trees], axis=0)
        shares = totals / (totals.sum() or 1)
        return {feature.name: share for feature, share in zip(self.features, shares.tolist(), strict=True)}

    def _answers(self, rows: Floats, n_walks: int) -> Floats:
        return interruptible(self._mean, rows, n_walks)  # one thread for all the trees, so that the cache stays warm

    def _mean(self, rows: Floats, n_walks: int) -> Floats:
        totals = np.zeros((len(rows), len(self.classes) or 1))
        size = max(_CELLS_PER_BLOCK // max(rows.shape[1], 1), _MANY_ROWS)
        for first in range(0, len(self.trees), _TREES_PER_GROUP):
            # For many rows, a tree's shortcuts cost less to make again than to keep, so a copy makes them.
            trees = [
                attrs.evolve(tree) if len(rows) > len(tree.flat.counts) + _MANY_ROWS else tree
                for tree in self.trees[first : first + _TREES_PER_GROUP]
            ]
            for start, tree in product(range(0, len(rows), size), trees):
                if abandoned():
                    return totals
                totals[start : start + size] += tree._answers(rows[start : start + size], n_walks * len(self.trees))
        return totals / len(self.trees)

    def text(self) -> str:
        """A summary: the size, the out-of-bag scores if there are any, and the columns that matter most."""
        lines = [self._title, *self.value_notes]
        scores = self.metadata.get("out_of_bag")  # from a file, it may be anything
        if isinstance(scores, Mapping):
            shown = [f"{name} {score:.4g}" for name, score in scores.items() if isinstance(score, float)]
            if shown:
                lines.append(printable(f"Out of bag: {', '.join(shown)}"))
        ranked = sorted(self.importances.items(), key=lambda pair: -pair[1])
        if columns := [f"{printable(name)} ({share:.0%})" for name, share in ranked if share]:
            lines.append(f"Columns by importance: {listing(columns, 5)}")
        return "\n".join(lines)

    @property
    def _title(self) -> str:
        size = f"{plural(len(self.trees), 'tree')}, {plural(self.n_leaves, 'leaf', 'leaves')} in all"
        return f"{self._heading}: {size}, depth up to {self.depth}"

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<{self._title}>"

    def __eq__(self, other: object) -> bool:
        return self.trees == other.trees if isinstance(other, Forest) else NotImplemented

    def __hash__(self) -> int:
        return hash((self.public_features, self.classes, len(self.trees)))


Model: TypeAlias = Tree | Forest


def single_tree(model: Model, what: str, error: type[DichotomeError] = OptionError) -> Tree:
    """The model, if it is a tree. A forest is refused, in the name of something that takes only one."""
    if isinstance(model, Forest):
        raise error(
            f"{what} takes one tree, and this is a forest of {len(model.trees):,}. "
            "Pick one, counting from 0: forest.trees[N] in Python, or --tree N on the command line."
        )
    return model
