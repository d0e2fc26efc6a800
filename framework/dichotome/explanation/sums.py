"""The calculations on counts by group, on sums of statistics, and on a numeric target's sums of squares."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from dichotome.data.arrays import Floats
from dichotome.engine import Candidate, Search, Settings
from dichotome.explanation.candidates import LONGEST_HEADER, MOST_COLUMNS, CandidateWriter, fraction_of, has_unknown
from dichotome.explanation.formatter import Formatter
from dichotome.explanation.impurities import added
from dichotome.model import Tree, printable
from dichotome.model.formatting import answer_text, commonest
from dichotome.plugin.criterion import Criterion
from dichotome.render.blocks import Block, Equation, Equations, Paragraph, TextTable

_MOST_GROUPS = 6


class SumsWriter(CandidateWriter):
    """For a criterion whose working is not known: its table, and its score."""

    def definitions(self) -> tuple[str, list[Equation]]:
        formula = self.criterion.formula
        return self._table_meaning(), [Equation(self.heading, [[formula]])] if formula else []

    def _table_meaning(self) -> str:
        text = "Each row contributes some statistics, and a table has their sums for each branch."
        if self.criterion.statistics and (centred := self.criterion.statistics.centred):
            text += f" Sum {centred} is of the differences from the node's mean."
        return text

    def method(self, criterion: str) -> Iterator[str]:
        yield f"A column's {self.label} comes from its table, by the criterion {criterion}"

    def node_blocks(self, node: int, totals: Floats, rows: str, pure: bool) -> Iterator[Block]:
        tree = self.tree
        value = "" if tree.classes else f", with {printable(tree.value_name or 'value')} {answer_text(tree, node)}"
        yield Paragraph(f"{rows}{value}.")

    def record(self, candidate: Candidate) -> dict[str, Any]:
        assert candidate.table is not None
        fields = {"sums" if self.criterion.takes_sums else "counts": candidate.table.tolist()}
        if candidate.moments is not None:
            for name, column in zip(("means", "sums_of_squares"), candidate.moments.T, strict=True):
                fields[name] = np.where(self.sizes(candidate.table) > 0, column, np.array(None)).tolist()
        return fields

    def _working(self, candidate: Candidate, labels: Sequence[str]) -> tuple[list[Block], list[Equation], list[str]]:
        assert candidate.table is not None
        table, fmt, rows = candidate.table, self.fmt, []
        shown = range(1, int(min(table.shape[1] - 1, fmt.most(MOST_COLUMNS))) + 1)
        for label, own in self.lines(table, labels):
            sums = table[own].sum(axis=0)
            rows.append([label, fmt.count(sums[0]), *(fmt.number(sums[k]) for k in shown)])
        blocks: list[Block] = [TextTable(["Branch", self.size_header, *(f"Sum {k}" for k in shown)], rows)]
        if len(shown) < table.shape[1] - 1:
            blocks.append(Paragraph(f"There are {table.shape[1] - 1:,} sums; {fmt.full_option} shows all.", "note"))
        return blocks, [], []


class GroupsWriter(SumsWriter):
    def __init__(
        self, tree: Tree, classes: Sequence[str], settings: Settings, fmt: Formatter, groups: Sequence[str]
    ) -> None:
        super().__init__(tree, classes, settings, fmt)
        self._groups = [fmt.short(printable(group), LONGEST_HEADER) for group in groups]

    def _table_meaning(self) -> str:
        return f"A table has each branch's {self.size_header.lower()} by group and class."

    def node_blocks(self, node: int, totals: Floats, rows: str, pure: bool) -> Iterator[Block]:
        yield from super().node_blocks(node, totals, rows, pure)
        header, *lines = self._cells(totals[None], [""])
        yield TextTable(header[1:], [line[1:] for line in lines])

    def _working(self, candidate: Candidate, labels: Sequence[str]) -> tuple[list[Block], list[Equation], list[str]]:
        assert candidate.table is not None
        lines = self.lines(candidate.table, labels)
        table = np.array([candidate.table[own].sum(axis=0) for _, own in lines])
        header, *rows = self._cells(table, [label for label, _ in lines])
        return [TextTable(header, rows, (0, 1))], [], []

    def _cells(self, table: Floats, labels: Sequence[str]) -> list[list[str]]:
        """The header, then a row for each branch and group. The lightest of many groups share one."""
        sizes = table.sum(axis=(0, 2))
        own = commonest(sizes, self.fmt.most(_MOST_GROUPS))
        groups, counts = [self._groups[g] for g in own], table[:, own]
        if others := np.count_nonzero(sizes) - len(own):
            groups.append(f"{others:,} others")
            counts = np.concatenate([counts, np.delete(table, own, axis=1).sum(axis=1, keepdims=True)], axis=1)
        header, cells = self.class_columns(counts.reshape(-1, table.shape[2]))
        names = [("" if g else label, group) for label in labels for g, group in enumerate(groups)]
        rows = [[*name, *map(self.fmt.count, [*line, line.sum()])] for name, line in zip(names, cells, strict=True)]
        return [["Branch", "Group", *header, self.size_header], *rows]


class SquaresWriter(SumsWriter):
    """For a criterion whose score is the drop in variance."""

    @staticmethod
    def suits(criterion: Criterion, searches: Iterable[Search]) -> bool:
        """Whether the criterion declares a drop in variance, and the equations would add up to its scores."""
        own = criterion.statistics
        if not criterion.variance_drop or own is None or own.task != "regression" or own.answer or own.loss or own.risk:
            return False
        for candidate in (candidate for search in searches for candidate in search.candidates):
            if candidate.table is None or candidate.moments is None or candidate.raw_score is None:
                continue
            sizes, (means, squares) = candidate.table[:, 0], candidate.moments.T
            between = _between(sizes, means)
            rounding = 1e-14 * np.abs(means).max() * np.sqrt(between * sizes.sum())
            if abs(candidate.raw_score * sizes.sum() - between) > 1e-9 * (between + squares.sum()) + rounding:
                return False
        return True

    def definitions(self) -> tuple[str, list[Equation]]:
        n, weight = ("total weight", "w ") if self.fmt.weighted else ("number", "")
        symbols = f"S is the set of rows at a node, n their {n}, y a row's target and m their mean."
        symbols += " A row has the weight w." if self.fmt.weighted else ""
        return f"{symbols} Branch i gets the rows S_i.", [
            Equation("Sum of squares SS(S)", [[rf"\sum {weight}(y - m)^2"]]),
            Equation(self.heading, [[r"(\mathrm{SS}(S) - \sum_i \mathrm{SS}(S_i)) / n"]]),
        ]

    def method(self, criterion: str) -> Iterator[str]:
        yield "A split leaves each branch with a sum of squares around its own mean."
        yield f"A column's {self.label} is what that takes off the node's sum of squares, divided by n."

    def node_blocks(self, node: int, totals: Floats, rows: str, pure: bool) -> Iterator[Block]:
        fmt, squares = self.fmt, float(self.tree.node_losses[node])
        yield Paragraph(f"{rows}, with mean {answer_text(self.tree, node)}.")
        if not pure:
            variance = [[fraction_of(fmt.number(squares), fmt.count(totals[0]))], [fmt.number(squares / totals[0])]]
            yield Equations([Equation("SS(S)", [[fmt.number(squares)]]), Equation("Variance", variance)])

    def _working(self, candidate: Candidate, labels: Sequence[str]) -> tuple[list[Block], list[Equation], list[str]]:
        assert candidate.table is not None and candidate.moments is not None
        fmt, sizes, (means, squares) = self.fmt, candidate.table[:, 0], candidate.moments.T
        lines, rows = self.lines(candidate.table, labels), []
        for label, own in lines:
            size = sizes[own].sum()
            cells = map(fmt.number, (sizes[own] @ means[own] / size, squares[own].sum())) if size else ("", "")
            rows.append([label, fmt.count(size), *cells])
        blocks: list[Block] = [TextTable(["Branch", self.size_header, "Mean", "Sum of squares"], rows)]
        if len(lines[-1][1]) > 1:
            note = f"The other branches' own sums of squares are added up. {fmt.full_option} lists them all."
            blocks.append(Paragraph(note, "note"))
        before, after = fmt.number(squares.sum() + _between(sizes, means)), fmt.number(squares.sum())
        equations = [Equation("SS(branches)", [added(row[-1] for row in rows if row[-1]), [after]])]
        if has_unknown(candidate):
            equations.append(Equation("SS(known)", [[before]]))
        drop = fmt.number(_between(sizes, means))
        equations.append(Equation("Drop in SS", [[before, f"- {after}"], [drop]]))
        return blocks, equations, [fraction_of(drop, fmt.count(sizes.sum()))]


def _between(sizes: Floats, means: Floats) -> float:
    """The sum of squares between the branches."""
    steps = means - means[sizes.argmax()]
    return float(sizes @ (steps - np.average(steps, weights=sizes)) ** 2)
