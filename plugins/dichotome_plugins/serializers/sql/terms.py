"""The conditions of a node, over the row `i` of inputs that have been read."""

from dichotome import IsMissing, Node, Surrogate, Threshold, Tree
from dichotome.plugin import node_tests
from dichotome_plugins.serializers.sql.dialect import Dialect
from dichotome_plugins.serializers.sql.inputs import input_name

UNDECIDED = -1
"""The branch number of a row that no test decides."""


class Terms:
    def __init__(self, tree: Tree, dialect: Dialect) -> None:
        self.dialect, self._tree = dialect, tree

    def conditions(self, node: Node, default: int) -> dict[int, str]:
        """The condition of each branch. An undecided row takes `default`, which may be UNDECIDED."""
        test, *surrogates = node_tests(self._tree, node)
        if surrogates:
            branches = dict.fromkeys([*range(len(node.children)), default])
            return {branch: f"{self.branch(node, default)} = {branch}" for branch in branches}
        options: dict[int, list[str]] = {}
        for branch, condition in [*self._arms(test), (default, self._undecided(test))]:
            options.setdefault(branch, []).append(condition)
        return {branch: " OR ".join(own) for branch, own in options.items()}

    def branch(self, node: Node, otherwise: int = UNDECIDED, threshold: str = "") -> str:
        """The number of the branch that the node's split, or else a surrogate, chooses.

        `threshold` is an expression to write in place of the split's own.
        """
        test, *surrogates = node_tests(self._tree, node)
        arms = [*self._arms(test, threshold), *(arm for own in surrogates for arm in self._arms(own))]
        return f"CASE {' '.join(f'WHEN {condition} THEN {branch}' for branch, condition in arms)} ELSE {otherwise} END"

    def _arms(self, test: Surrogate, threshold: str = "") -> list[tuple[int, str]]:
        """Branches and their conditions, none of which holds for a missing value."""
        value, split = self._value(test), test.split
        assert not isinstance(split, IsMissing)  # node_tests gives none
        if isinstance(split, Threshold):
            if len(set(test.branches)) == 1:
                return [(test.branches[0], f"{value} IS NOT NULL")]
            cut = threshold or self.dialect.number(split.threshold)
            return list(zip(test.branches, [f"{value} <= {cut}", f"{value} > {cut}"], strict=True))
        groups: dict[int, list[str]] = {}
        for branch, group in zip(test.branches, split.groups, strict=True):
            groups.setdefault(branch, []).extend(group)
        return [(branch, self.dialect.among(value, group)) for branch, group in groups.items()]

    def _undecided(self, test: Surrogate) -> str:
        value, split = self._value(test), test.split
        assert not isinstance(split, IsMissing)  # node_tests gives none
        if isinstance(split, Threshold):
            return f"{value} IS NULL"
        listed = ", ".join(self.dialect.text(category) for group in split.groups for category in group)
        return f"{value} IS NULL OR {value} NOT IN ({listed})"

    def _value(self, test: Surrogate) -> str:
        return f"i.{input_name(self._tree.features[test.split.feature])}"
