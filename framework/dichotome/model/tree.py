"""The one tree type."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import attrs
import numpy as np

from dichotome.data import Feature, Label, LabelType
from dichotome.data.arrays import Array, Floats, Ints
from dichotome.errors import plural
from dichotome.model.base import BaseModel
from dichotome.model.checks import check_costs, check_tree
from dichotome.model.decision import first_best
from dichotome.model.flat import BLEND, STOP, FlatTree, flatten, restructure, runs, unflatten
from dichotome.model.importance import feature_shares, information_gains, loss_gains
from dichotome.model.nodes import Node
from dichotome.model.text import branch_lines, class_name, counts_summary, value_summary, value_text
from dichotome.model.walk import (
    FROM_THE_ROOT,
    NO_JUMPS,
    Jumps,
    Walks,
    add_upwards,
    find_end_nodes,
    jumps_of,
    propagate_fractions,
)

_ROUNDING = 1e-12


@attrs.frozen(eq=False, repr=False, slots=False)
class Tree(BaseModel):
    """A fitted tree. Node 0 is the root, and a child's number is above its parent's.

    A regression tree has no classes, and what is [node, class] in a classification tree is [node, 1].
    """

    kind: ClassVar[str] = "tree"

    flat: FlatTree
    features: tuple[Feature, ...]
    classes: tuple[Label, ...]
    class_type: LabelType = "string"
    target: str | None = None
    """The name of the column that the tree predicts."""
    metadata: Mapping[str, Any] = attrs.field(factory=dict)
    """How the tree was made. It never changes a prediction."""
    costs: Floats | None = attrs.field(default=None, kw_only=True)
    """[true class, label]. With costs, the label is the class of least expected cost."""
    values: Floats | None = attrs.field(default=None, kw_only=True)
    """Each node's answer, [node, class], where that is not the shares of its counts. Regression needs it."""
    rows: Floats | None = attrs.field(default=None, kw_only=True)
    """Where training used weights: the number of rows, [node, class]."""
    risks: Floats | None = attrs.field(default=None, kw_only=True)
    """For regression: each node's training loss as a leaf, such as its sum of squares, [node]."""

    @classmethod
    def from_nodes(
        cls,
        nodes: Sequence[Node],
        features: Sequence[Feature],
        classes: Sequence[Label] = (),
        class_type: LabelType = "string",
        target: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        *,
        costs: Sequence[Sequence[float]] | None = None,
    ) -> Self:
        """A tree from records; without classes, a regression tree. A FormatError names a faulty node."""
        check_tree(nodes, features, classes)
        if costs is not None:
            check_costs(costs, len(classes))
        return cls(
            flatten(nodes, features),
            tuple(features),
            tuple(classes),
            class_type,
            target,
            metadata or {},
            costs=None if costs is None else np.array(costs, dtype=np.float64),
            values=None if nodes[0].value is None else np.array([node.value for node in nodes], dtype=np.float64),
            rows=None if nodes[0].rows is None else np.array([node.rows for node in nodes], dtype=np.float64),
            risks=None if nodes[0].risk is None else np.array([node.risk for node in nodes], dtype=np.float64),
        )

    @property
    def trees(self) -> tuple["Tree", ...]:
        """The tree itself, so that code can treat it as a forest of one."""
        return (self,)

    # Structure

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        return unflatten(self.flat, self.features, self.values, self.rows, self.risks)

    def node(self, number: int) -> Node:
        """`nodes[number]`, without making the other records."""
        per_node = {name: getattr(self.flat, name)[number : number + 1] for name in FlatTree._fields[:6]}
        answers = (None if own is None else own[number : number + 1] for own in (self.values, self.rows, self.risks))
        return unflatten(self.flat._replace(**per_node), self.features, *answers)[0]

    @cached_property
    def parents(self) -> Ints:
        """Each node's parent, and -1 for the root."""
        parents = np.full(len(self.flat.counts), -1)
        parents[self.flat.children] = np.repeat(np.arange(len(parents)), self.flat.n_children)
        return parents

    @cached_property
    def depths(self) -> Ints:
        """Each node's distance from the root."""
        above = np.maximum(self.parents, 0)
        depths = (self.parents >= 0).astype(np.int64)
        while above.any():  # each round doubles the stretch that `above` spans
            depths, above = depths + depths[above], above[above]
        return depths

    @property
    def depth(self) -> int:
        return int(self.depths.max())

    @property
    def n_leaves(self) -> int:
        """The leaves that training rows reached. The branch of a category with no rows is not counted."""
        return int(np.count_nonzero((self.flat.n_children == 0) & (self.node_weights > 0)))

    @cached_property
    def used_features(self) -> list[int]:
        """The positions of the features that a split or a surrogate tests."""
        tested = self.flat.feature
        if self.flat.n_tests.sum() < len(tested):  # pruning leaves tests behind
            tested = tested[runs(self.flat.first_test, self.flat.n_tests)[1]]
        return [int(j) for j in np.bincount(tested).nonzero()[0]]

    @property
    def importances(self) -> dict[str, float]:
        """Each column's share of the information that the splits gain on the training rows.

        The measure is the same under every criterion, so that their trees can be compared.
        For regression, it is the share of the loss that they save.
        """
        if self.classes:
            gains = information_gains(self.flat.counts, self.parents)
        else:
            gains = loss_gains(self.node_losses - self.ending_losses, self.node_losses, self.parents)
        shares = feature_shares(self.flat, gains, len(self.features))
        return {feature.name: share for feature, share in zip(self.features, shares.tolist(), strict=True)}

    @property
    def node_rows(self) -> Floats:
        """The training rows at each node, [node, class], whatever their weights."""
        return self.flat.counts if self.rows is None else self.rows

    @cached_property
    def stopped_rows(self) -> dict[int, Floats]:
        """The training rows, by class, that stay at an inner node because they lack its value."""
        rows = self.node_rows
        staying = self.ending(rows) * (self.flat.on_missing == STOP)[:, None]
        nodes = np.flatnonzero((self.flat.n_children > 0) & (staying.sum(axis=1) > 1e-9 * rows.sum(axis=1)))
        return {node: staying[node] for node in nodes.tolist()}

    @cached_property
    def stopped_weights(self) -> dict[int, float]:
        """The weight of those rows."""
        staying = self.ending(self.flat.counts).sum(axis=1)
        return {node: float(staying[node]) for node in self.stopped_rows}

    @property
    def blank_rows(self) -> Floats:
        """The training rows, by class, that are in no node: surrogates do not learn from a row without any value."""
        rows = self.metadata.get("blank_rows")  # from a file, it may be anything
        width = self.flat.counts.shape[1]
        if isinstance(rows, list) and [type(n) is int and 0 <= n < 2**53 for n in rows] == [True] * width:
            return np.array(rows, dtype=np.float64)
        return np.zeros(width)

    @cached_property
    def node_weights(self) -> Floats:
        """The training weight at each node."""
        return self.flat.counts @ np.ones(self.flat.counts.shape[1])

    @cached_property
    def node_values(self) -> Floats:
        """Each node's answer: probabilities, [node, class], or for regression a number, [node, 1].

        Without `values`, a node with no rows answers as its nearest ancestor with some.
        """
        if self.values is not None:
            return self.values
        if self.node_weights.all():
            return self.flat.counts / self.node_weights[:, None]
        return self.flat.counts[self.answering_nodes] / self.node_weights[self.answering_nodes, None]

    @property
    def node_probabilities(self) -> Floats:
        """The `node_values` of a classification tree."""
        self.require_classes("node_probabilities")
        return self.node_values

    @cached_property
    def answering_nodes(self) -> Ints:
        """Each node itself or, if it has no rows, its nearest ancestor with some."""
        source = np.arange(len(self.node_weights))
        while not (weights := self.node_weights[source]).all():
            source = np.where(weights > 0, source, self.parents[source])
        return source

    @cached_property
    def node_labels(self) -> Ints:
        """The position in `classes` of each node's answer."""
        self.require_classes("node_labels")
        return self.decide(self.node_values)

    @cached_property
    def branch_shares(self) -> Floats:
        """Each node's share of its own and its siblings' weight: what a blended row gives it."""
        family = self.parents + 1
        totals = np.bincount(family, self.node_weights)[family]
        return np.divide(self.node_weights, totals, out=np.zeros(len(totals)), where=totals > 0)

    def ending(self, counts: Floats) -> Floats:
        """Of `counts[node, class]` that pass through each node, those that go on to no child."""
        passed_on = np.zeros_like(counts)
        if len(counts) > 1:
            inner = np.flatnonzero(self.flat.n_children)
            passed_on[inner] = np.add.reduceat(counts[self.flat.children], self.flat.first_child[inner])
        return np.where(counts - passed_on > _ROUNDING * counts, counts - passed_on, 0.0)

    def errors(self, counts: Floats) -> Floats:
        """For each node, how much of `counts[node, class]` its own label gets wrong. With costs: what that costs."""
        self.require_classes("Counting errors")
        if self.costs is not None:
            return np.asarray((counts * self.costs.T[self.node_labels]).sum(axis=1))
        wrong = counts.copy()  # subtracting from the total would lose light errors beside a heavy majority
        wrong[np.arange(len(counts)), self.node_labels] = 0
        return np.asarray(wrong @ np.ones(len(self.classes)))

    def subtree_sums(self, values: Floats) -> Floats:
        """Each node's value plus those of all the nodes below it."""
        sums = values.copy()
        add_upwards.sized(len(sums))(self.parents, sums)
        return sums

    @cached_property
    def node_losses(self) -> Floats:
        """Each node's training loss as a leaf: its errors, their cost, or for regression its risk.

        Without `risks` it is the sum of squares between the nodes below, which leaves out only what no pruning changes.
        """
        if self.classes:
            return self.errors(self.flat.counts)
        if self.risks is not None:
            return self.risks
        between = self.node_weights[1:] * self._steps**2
        return self.subtree_sums(np.bincount(self.parents[1:], between, len(self.parents)).astype(np.float64))

    @cached_property
    def ending_losses(self) -> Floats:
        """The training loss of the rows that end at each node: all of a leaf's, and those that stop at an inner node.

        For regression, the rows that stop bear their share, by weight, of the node's loss, unless the metadata says
        that the values are means and the risks their sums of squares. Then they have what the branches leave.
        """
        ending = self.ending(self.flat.counts)
        if self.classes:
            return self.errors(ending)
        losses = np.asarray(self.node_losses * (ending[:, 0] / np.where(self.node_weights > 0, self.node_weights, 1.0)))
        if self.metadata.get("sums_of_squares") is True and (nodes := list(self.stopped_rows)):
            around_parent = self.node_losses[1:] + self.node_weights[1:] * self._steps**2
            left = self.node_losses - np.bincount(self.parents[1:], around_parent, len(losses))
            losses[nodes] = np.maximum(left[nodes], 0)
        return losses

    @property
    def subtree_errors(self) -> Floats:
        """The training loss at and below each node."""
        return self.subtree_sums(self.ending_losses)

    @property
    def _steps(self) -> Floats:
        """For regression: each node's value less its parent's, from node 1 on."""
        return np.asarray(self.node_values[1:, 0] - self.node_values[self.parents[1:], 0])

    def pruned(self, leaves: Array | Sequence[int]) -> "Tree":
        """The tree in which these nodes, given by number or as a mask, are leaves."""
        replacement = np.arange(len(self.flat.counts))
        replacement[leaves if isinstance(leaves, np.ndarray) else list(leaves)] = -1
        flat, kept = restructure(self.flat, replacement, self.flat.counts)
        values, rows, risks = (None if own is None else own[kept] for own in (self.values, self.rows, self.risks))
        return attrs.evolve(self, flat=flat, values=values, rows=rows, risks=risks)

    def restructured(self, replacement: Ints, counts: Floats) -> "Tree":
        """The tree in which node i has `counts[i]` and the split and children of node `replacement[i]` (-1: none)."""
        self.require_classes("Restructuring by counts")
        return attrs.evolve(self, flat=restructure(self.flat, replacement, counts)[0], values=None, rows=None)

    # Prediction

    def predict_codes(self, data: Any, *, quiet: bool = False) -> Ints:
        """The position in `classes` of each row's class."""
        self.require_classes("predict_codes")
        parts = []
        for rows, ends in self._traverse(data, quiet):
            codes = self.node_labels[ends]
            if (blended := self._blended(ends)).size:
                codes[blended] = self.decide(self._blend(rows[blended], ends[blended]))
            parts.append(codes)
        return np.concatenate(parts)

    def apply(self, data: Any) -> Ints:
        """The node that each row ends in: a leaf, or the inner node at which it stops or is first blended."""
        return np.concatenate([ends for _, ends in self._traverse(data, quiet=True)])

    def tally(self, data: Any, labels: Ints, weights: Floats) -> Floats:
        """The weight of each class that passes through each node, [node, class], for other rows.

        For regression, every label is 0.
        """
        counts, blended_counts, start = np.zeros_like(self.flat.counts), np.zeros_like(self.flat.counts), 0
        for rows, ends in self._traverse(data, quiet=True):
            own = slice(start, start + len(rows))
            start, whole = own.stop, weights[own].astype(np.float64)
            if (blended := self._blended(ends)).size:
                by_class = np.zeros((len(blended), counts.shape[1]))
                by_class[np.arange(len(blended)), labels[own][blended]], whole[blended] = whole[blended], 0
                kernel = propagate_fractions.sized(100 * len(blended))
                kernel(
                    self.flat, self.branch_shares, rows[blended], np.zeros_like(blended), by_class, blended_counts, True
                )
            np.add.at(counts, (ends, labels[own]), whole)
        return np.column_stack([self.subtree_sums(column) for column in counts.T]) + blended_counts

    def _traverse(self, data: Any, quiet: bool) -> Iterator[tuple[Floats, Ints]]:
        """The encoded rows and their end nodes, piece by piece."""
        for rows, n_rows in self._chunks(data, quiet):
            yield rows, self._end_nodes(rows, n_rows)

    def _end_nodes(self, rows: Floats, n_walks: int, walks: Walks = FROM_THE_ROOT) -> Ints:
        """`n_walks` is the size of the whole job, in rows times trees."""
        size = len(self.flat.counts)
        ends = walks.starts.copy() if len(walks.rows) else np.zeros(len(rows), dtype=np.int64)
        # Making the shortcuts pays only when there are many rows.
        jumps = self._jumps if len(self.flat.children) and len(ends) > min(size // 16, 2000) + 150 else NO_JUMPS
        kernel = find_end_nodes.sized(n_walks * 3 * size.bit_length(), calls=max(n_walks / max(len(ends), 1), 1))
        kernel(self.flat, jumps, rows, walks.rows, ends)
        return ends

    @cached_property
    def _jumps(self) -> Jumps:
        return jumps_of(self.flat)

    def _answers(self, rows: Floats, n_walks: int, walks: Walks = FROM_THE_ROOT) -> Floats:
        ends = self._end_nodes(rows, n_walks, walks)
        values = self.node_values.take(ends, axis=0)
        if (blended := self._blended(ends)).size:
            values[blended] = self._blend(rows[walks.rows[blended] if len(walks.rows) else blended], ends[blended])
        return values

    @cached_property
    def _blends(self) -> bool:
        return bool((self.flat.on_missing == BLEND).any())

    def _blended(self, ends: Ints) -> Ints:
        return np.flatnonzero(self.flat.on_missing[ends] == BLEND) if self._blends else ends[:0]

    def _blend(self, rows: Floats, starts: Ints) -> Floats:
        values = np.zeros((len(rows), self.node_values.shape[1]))
        kernel = propagate_fractions.sized(len(rows) * len(self.flat.counts))
        kernel(self.flat, self.branch_shares, rows, starts, self.node_values, values, False)
        return values

    # Display

    def text(self, max_depth: int | None = None) -> str:
        """The tree as indented text, down to a depth."""
        size = f"{plural(self.n_leaves, 'leaf', 'leaves')}, depth {self.depth}"
        stopped = {node: self.node_summary(node, stopped=True) for node in self.stopped_rows}
        node = self.nodes.__getitem__ if max_depth is None else self.node
        lines = branch_lines(node, self.features, self.node_summary, stopped, max_depth)
        return "\n".join([f"{self._heading}: {size}", *lines, *self.notes])

    def value_text(self, value: float) -> str:
        """A regression tree's number, with enough digits to tell its nodes apart."""
        return value_text(float(value), self._typical_step)

    @cached_property
    def _typical_step(self) -> float:
        with np.errstate(over="ignore"):
            steps = np.abs(self._steps)
        steps = np.sort(steps[steps > 0])
        return float(steps[len(steps) // 2]) if len(steps) else 0.0

    def node_summary(self, node: int, stopped: bool = False) -> str:
        """A node's class and (rows), or (rows/rows of other classes): 'Yes (14/5)'. Its weight follows, if any.

        For regression: '22.53 (14 rows)'. With `stopped`, only the rows that stay at an inner node are counted.
        """
        rows, weight = self.node_rows[node], self.node_weights[node]
        if stopped:
            rows = self.stopped_rows.get(node, 0 * rows)
            weight = self.stopped_weights[node] if rows.any() else 0.0
        shown_weight = None if self.rows is None else weight
        if not self.classes:
            return value_summary(self.value_text(self.node_values[node, 0]), rows[0], shown_weight)
        return counts_summary(rows.tolist(), self.node_labels[node], self.classes, shown_weight)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What a display of the nodes does not tell: rows left out, and why a label is not the commonest class."""
        notes = self.value_notes
        if (blank := self.blank_rows).any():
            note = f"Left out of training, {plural(int(blank.sum()), 'row')} with no value at all"
            by_class = [f"{class_name(label)} ({n:.0f})" for label, n in zip(self.classes, blank, strict=False) if n]
            notes.append(f"{note}: {', '.join(by_class)}" if by_class else f"{note}.")
        if not self.classes:
            return tuple(notes)
        leaves = np.flatnonzero((self.flat.n_children == 0) & (self.node_weights > 0))

        def overruled(scores: Floats, labels: Ints) -> bool:
            own = scores[leaves]
            return bool((own[np.arange(len(own)), labels[leaves]] < own.max(axis=1) * (1 - 1e-9)).any())

        if self.rows is not None and overruled(self.rows, self.flat.counts.argmax(axis=1)):
            notes.append("Labels follow the weights, so some are not the class with the most rows.")
        if self.values is not None and overruled(self.flat.counts, first_best(self.values)):
            notes.append(f"Labels follow {self.value_source}, so some are not the commonest class.")
        if self.costs is not None and overruled(self.node_probabilities, self.node_labels):
            notes.append("Labels have the least expected cost, so some are not the commonest class.")
        return tuple(notes)

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<{self.text(0).splitlines()[0]}>"

    def __eq__(self, other: object) -> bool:
        """Trees are equal when they hold the same nodes over the same columns, however they were made."""
        if not isinstance(other, Tree):
            return NotImplemented
        mine, theirs = ((t.public_features, t.classes, t.class_type, t.target, t.nodes) for t in (self, other))
        return mine == theirs and np.array_equal(np.asarray(self.costs), np.asarray(other.costs))

    def __hash__(self) -> int:
        return hash((self.public_features, self.classes))
