"""Why a tree predicts what it does for one row."""

from collections.abc import Iterator
from functools import cached_property
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np

from dichotome.errors import DataError, OptionError, did_you_mean, listing, plural
from dichotome.markup.words import branch_names, class_names
from dichotome.model.report import json_label
from dichotome.table import Label, Table, as_column, as_table, label_text
from dichotome.table.column import MISSING, UNSEEN
from dichotome.tree import Multiway, Tree
from dichotome.tree.fold import children_of, heaviest, split_of
from dichotome.tree.text import printable
from dichotome.tree.tree import LABEL_TOLERANCE
from dichotome.working.blocks import Block, Equation, Equations, Paragraph, Section, Steps
from dichotome.working.document import Document
from dichotome.working.measures import added
from dichotome.working.path import Visit, follow
from dichotome.working.style import Style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_STEPS, _MOST_TERMS, _MOST_CLASSES, _DEEPEST_INDENT = 200, 12, 8, 6


class RowExplanation(Document):
    """One prediction, step by step. Make one with `explain_row`."""

    def __init__(self, tree: Tree, row: Table, style: Style, name: str = "this row") -> None:
        self.tree, self._style, self._name = tree, style, name
        self._row = tree.encode(row)[0]
        self._visits = follow(tree, self._row)
        self._classes = [style.short(name, 60) for name in class_names(tree.classes)]
        columns = row.select(tree.features[j].name for j in tree.used_features)
        self._values = {j: column.to_list()[0] for j, column in zip(tree.used_features, columns, strict=True)}
        self._answer = int(tree.predict_codes(row)[0])
        self.probabilities = tree.predict_proba(row)[0]
        """In the order of the tree's classes."""

    @property
    def label(self) -> Label:
        return self.tree.classes[self._answer]

    def plot(self, ax: "Axes | None" = None) -> "Figure":
        """Draw the tree with the row's path standing out."""
        from dichotome.plot import plot_tree

        return plot_tree(self.tree, ax, path=[visit.node for visit in self._visits])

    def html(self) -> str:
        from dichotome.working.page import row_page

        return row_page(self._document(typeset=True), self.plot())

    def to_dict(self) -> dict[str, Any]:
        tree = self.tree
        steps = [
            {
                "node": visit.node,
                "fraction": visit.fraction,
                "counts": tree.flat.counts[visit.node].tolist(),
                "move": visit.move,
                "branch": visit.branch,
                "text": self._step(visit, typeset=False),
            }
            for visit in self._visits
        ]
        return {
            "values": {tree.features[j].name: json_label(value) for j, value in self._values.items()},
            "classes": [json_label(label) for label in tree.classes],
            "label": json_label(self.label),
            "probabilities": self.probabilities.tolist(),
            "steps": steps,
        }

    def _document(self, typeset: bool) -> Section:
        answer, style = self._classes[self._answer], self._style
        shown = self._visits if style.full else self._visits[:_MOST_STEPS]
        steps = [(min(visit.level, _DEEPEST_INDENT), self._step(visit, typeset)) for visit in shown]
        start = (
            f"Start at the root, with {style.census(self.tree.flat.counts[0], self._classes)} from training."
        )
        blocks: list[Block] = [Paragraph(start), Steps(steps)]
        if hidden := len(self._visits) - len(shown):
            blocks.append(Paragraph(f"{plural(hidden, 'more step')} follow; --full shows them.", "note"))
        best = self.probabilities[self._answer]
        verdict = f"Prediction: {answer}, with probability {style.summary(best)}."
        if np.count_nonzero(self.probabilities >= best - LABEL_TOLERANCE) > 1:
            verdict += " The likeliest classes tie, and the first in sorted order is taken."
        blocks += [Equations(list(self._probabilities())), Paragraph(verdict, "verdict")]
        return Section(f"Why the tree predicts {answer} for {self._name}", blocks)

    def _step(self, visit: Visit, typeset: bool) -> str:
        tree, style, node = self.tree, self._style, visit.node
        parent, lead = int(tree.parents[node]), ""
        if node and not self._taken[parent]:
            siblings = children_of(tree, parent)
            share = f"{style.count(tree.node_weights[node])}/{style.count(tree.node_weights[siblings].sum())}"
            lead = f"{share} of it takes {self._condition(parent, siblings.tolist().index(node), typeset)}. "
        here = style.census(tree.flat.counts[node], self._classes)
        if visit.move == "leaf":
            empty = f"{lead}No training row reached this leaf, so it answers as the node above it."
            return f"{lead}This is a leaf, with {here}." if tree.node_weights[node] else empty
        own = int(tree.flat.feature[tree.flat.first_test[node]])
        lead += self._value(own, decided=visit.move == "test")
        if visit.branch is None:
            divided = "so the row is divided among the branches, as the training rows were."
            return (
                f"{lead}, {divided}"
                if visit.move == "blend"
                else f"{lead}, so the row stops here, with {here}."
            )
        taken = self._condition(node, visit.branch, typeset)
        if visit.move == "surrogate" and visit.test is not None:
            stand_in = self._value(int(tree.flat.feature[visit.test]), decided=True)
            return f"{lead}. A surrogate stands in: {stand_in}, which points to the branch {taken}."
        if visit.move == "default":
            tried = " and no surrogate can place the row" * bool(tree.flat.n_tests[node] > 1)
            return f"{lead}{tried}, so take the default branch, {taken}."
        return f"{lead}, so take the branch {taken}."

    @cached_property
    def _taken(self) -> dict[int, bool]:
        """For each node on the path, whether the row took a single branch there."""
        return {visit.node: visit.branch is not None for visit in self._visits}

    def _condition(self, node: int, branch: int, typeset: bool) -> str:
        split = split_of(self.tree, node)
        assert split is not None
        one = Multiway(split.feature, [split.categories[branch]]) if isinstance(split, Multiway) else split
        labels = branch_names(one, self.tree.features, named=True, typeset=typeset)
        return self._style.short(labels[branch if one is split else 0], 120)

    def _value(self, j: int, decided: bool) -> str:
        feature, value = self.tree.features[j], self._values[j]
        name = printable(feature.name)
        if value is None or np.isnan(self._row[j]) or (feature.categories and self._row[j] == MISSING):
            return f"{name} is missing"
        text = f"{name} is {self._style.short(printable(label_text(value)), 120)}"
        if decided:
            return text
        return f"{text}, which no training row {'had' if self._row[j] == UNSEEN else 'at this node had'}"

    def _probabilities(self) -> Iterator[Equation]:
        tree, style = self.tree, self._style
        ends = [visit for visit in self._visits if visit.ends]
        possible = np.flatnonzero(self.probabilities)
        for k in possible[heaviest(self.probabilities[possible], style.most(_MOST_CLASSES))]:
            terms = []
            for visit in ends if style.full else ends[:_MOST_TERMS]:
                node = visit.node
                while not tree.node_weights[node]:
                    node = int(tree.parents[node])
                share = style.fraction(tree.flat.counts[node, k], tree.node_weights[node])
                terms.append(share if len(ends) == 1 else rf"{style.number(visit.fraction)} \times {share}")
            terms += [r"\cdots"] * (len(terms) < len(ends))
            yield Equation(f"P({self._classes[k]})", [added(terms), [style.number(self.probabilities[k])]])


def explain_row(
    tree: Tree, data: Any, row: int | None = None, *, digits: int | None = None, full: bool = False
) -> RowExplanation:
    """Why the tree predicts what it does for one row.

    `data` is a table, of which `row` (counted from 0) is meant, or a dict of single values, in which a column
    that is left out is missing.
    """
    if hasattr(data, "items") and all(
        np.ndim(value) == 0 and not hasattr(value, "values") for _, value in data.items()
    ):
        data = _one_row(tree, dict(data.items()))
    table = as_table(data)
    if row is None and len(table) != 1:
        raise OptionError(f"{table.title} has {plural(len(table), 'row')}. Say which one, with row=.")
    if row is not None and not (isinstance(row, Integral) and 0 <= row < len(table)):
        raise OptionError(f"There is no row {row!r}. {table.title} has the rows 0 to {len(table) - 1}.")
    return RowExplanation(tree, table.take(np.array([row or 0])), Style(digits, full))


def _one_row(tree: Tree, values: dict[str, Any]) -> Table:
    names = [feature.name for feature in tree.features]
    absent = [names[j] for j in tree.used_features if names[j] not in values]
    for name in values:
        # Other keys are harmless, unless one of them was meant for a column that would now count as missing.
        if name not in (*names, tree.target) and (hint := did_you_mean(str(name), absent)):
            raise DataError(
                f"The tree has no column called {name!r}.{hint} Its columns are: {listing(names)}."
            )
    return Table([as_column([values.get(name)], name) for name in names], 1)
