"""A serializer, which is a file format for trees, and helpers for writing one."""

from collections.abc import Callable
from typing import Any, ClassVar

import attrs

from dichotome.data.arrays import as_tuple
from dichotome.errors import ExportError, PluginError
from dichotome.model import IsMissing, Model, Multiway, Node, Surrogate, Task, Threshold, Tree, single_tree
from dichotome.plugin.component import Component
from dichotome.plugin.tasks import as_tasks, check_tasks, require_task


@attrs.frozen
class Serializer(Component):
    """`function(tree, **parameters)` gives a file's content, as text or bytes.

    It raises ExportError for a tree that the format cannot hold exactly.
    """

    kind: ClassVar[str] = "serializer"
    _passed_on: ClassVar = (*Component._passed_on, UnicodeEncodeError)  # the tree's text is at fault

    suffixes: tuple[str, ...] = attrs.field(default=(), converter=as_tuple, kw_only=True)
    """File extensions that choose this serializer, such as '.json'."""
    load: Callable[[bytes], Model] | None = attrs.field(default=None, kw_only=True)
    """The inverse, for a format that holds the whole tree. It raises FormatError for a damaged file."""
    tasks: tuple[Task, ...] = attrs.field(
        default=("classification",), converter=as_tasks, validator=check_tasks, kw_only=True
    )
    """The kinds of tree that it writes. It is never given another."""
    forests: bool = attrs.field(default=False, kw_only=True)
    """Whether it takes a Forest too. A tree's `trees` is the tree itself, so one loop serves both."""
    raw_inputs: bool = attrs.field(default=False, kw_only=True)
    """Whether the file predicts from raw values, by the features' input rules. `dichotome export` then prints those."""

    def __attrs_post_init__(self) -> None:
        if not all(isinstance(end, str) and end.startswith(".") and len(end) > 1 for end in self.suffixes):
            raise PluginError(f"The suffixes of serializer {self.name!r} must be a list such as ['.json'].")

    def __call__(self, *inputs: Any) -> Any:
        require_task(self, self.tasks, inputs[0].task, ExportError)
        if not self.forests:
            single_tree(inputs[0], self.title, ExportError)
        return super().__call__(*inputs)

    def details(self) -> list[str]:
        extensions = [f"files: {' '.join(self.suffixes)}"] if self.suffixes else []
        abilities = {"takes forests": self.forests, "can be loaded again": self.load}
        return [*extensions, *(text for text, able in abilities.items() if able)]


def node_tests(tree: Tree, node: Node) -> list[Surrogate]:
    """The node's split and then its surrogates, all in the form of a surrogate. A leaf has none.

    Each is a Threshold, a Multiway or a Subset, with no branch for missing values: those take the default branch.
    So an IsMissing split becomes a test that sends every value to branch 0.
    """
    if node.split is None:
        return []
    if isinstance(node.split, IsMissing):
        feature = node.split.feature
        categories = tree.features[feature].categories
        test = Threshold(feature, 0.0) if categories is None else Multiway(feature, categories)
        return [Surrogate(test, [0] * test.n_branches)]
    split = node.split if node.split.missing_branch is None else attrs.evolve(node.split, missing_branch=None)
    return [Surrogate(split, range(split.n_branches)), *node.surrogates]


def fallback_shares(tree: Tree, node: Node) -> dict[int, float]:
    """The share that each branch gets of a row which no test decides. Empty if the row stops at the node."""
    if node.default_branch is not None:
        return {node.default_branch: 1.0}
    if node.on_missing == "stop":
        return {}
    shares = (float(tree.branch_shares[child]) for child in node.children)
    return {branch: share for branch, share in enumerate(shares) if share > 0}
