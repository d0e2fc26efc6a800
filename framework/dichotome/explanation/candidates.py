"""The calculations for one candidate split: what they have in common, whatever the criterion's table holds."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from dichotome.data.arrays import Counts, Floats, Ints
from dichotome.engine import Candidate, Search, Settings
from dichotome.errors import listing, plural
from dichotome.explanation.formatter import Formatter
from dichotome.explanation.impurities import impurity_equation
from dichotome.model import IsMissing, Multiway, Subset, Threshold, Tree, printable
from dichotome.model.formatting import branch_names, commonest, shorten
from dichotome.model.text import threshold_text
from dichotome.model.tree_top import heaviest
from dichotome.plugin.criterion import ENTROPY
from dichotome.render.blocks import Block, Equation, Equations, Paragraph, Section, TextTable

_MOST_BRANCHES, MOST_COLUMNS = 12, 6
_LONGEST_LABEL, LONGEST_HEADER, _LONGEST_GROUP = 32, 18, 400


class CandidateWriter(ABC):
    """Writes out the candidates of one tree. A subclass knows one kind of table. `classes` are the target's."""

    def __init__(self, tree: Tree, classes: Sequence[str], settings: Settings, fmt: Formatter) -> None:
        criterion, self.random_cuts = settings.criterion, settings.random_cuts
        self.tree, self.features, self.classes, self.criterion, self.fmt = tree, tree.features, classes, criterion, fmt
        self.label = criterion.label or ("drop" if criterion.impurity else "score")
        self.heading = capitalised(self.label)

    @abstractmethod
    def definitions(self) -> tuple[str, list[Equation]]:
        """What the symbols mean, and the formulas."""

    @abstractmethod
    def method(self, criterion: str) -> Iterator[str]:
        """How a column's score comes about. `criterion` ends a sentence by naming it."""

    @abstractmethod
    def node_blocks(self, node: int, totals: Floats, rows: str, pure: bool) -> Iterator[Block]:
        """The start of a node's section. `totals` is its row of the criterion's table, and `rows` counts its rows."""

    @abstractmethod
    def record(self, candidate: Candidate) -> dict[str, Any]:
        """The JSON fields that depend on the kind of table."""

    @abstractmethod
    def _working(self, candidate: Candidate, labels: Sequence[str]) -> tuple[list[Block], list[Equation], list[str]]:
        """The table, the steps towards the criterion's value, and the terms of that value, if they are known."""

    def sizes(self, table: Floats) -> Floats:
        """Each branch's weight."""
        return table[:, 0] if self.criterion.takes_sums else np.asarray(table.reshape(len(table), -1).sum(axis=1))

    @property
    def size_header(self) -> str:
        return "Weight" if self.fmt.weighted else "Rows"

    def lines(self, table: Floats, labels: Sequence[str]) -> list[tuple[str, Ints]]:
        """The label and the branches of each line of a table. The lightest of many branches share the last."""
        sizes = self.sizes(table)
        own = heaviest(sizes, self.fmt.most(_MOST_BRANCHES))
        lines = [(self.fmt.short(labels[b], _LONGEST_LABEL), np.array([b])) for b in own]
        if len(others := np.setdiff1d(np.flatnonzero(sizes), own)):
            lines.append((plural(len(others), "other branch", "other branches"), others))
        return lines

    def class_columns(self, counts: Floats) -> tuple[list[str], Floats]:
        """The headers and cells for `counts[line, class]`. The rarest of many classes share the last column."""
        own = commonest(counts.sum(axis=0), self.fmt.most(MOST_COLUMNS))
        header, columns = [self.fmt.short(self.classes[k], LONGEST_HEADER) for k in own], counts[:, own]
        if others := np.count_nonzero(counts.any(axis=0)) - len(own):
            header.append(f"{others:,} others")
            columns = np.column_stack([columns, np.delete(counts, own, axis=1).sum(axis=1)])
        return header, columns

    def name(self, feature: int) -> str:
        return self.fmt.short(printable(self.features[feature].name), 60)

    def section(self, candidate: Candidate, totals: Floats) -> Section:
        """The calculations for a candidate that has a split, at a node with this row of the criterion's table."""
        assert candidate.split is not None and candidate.table is not None and candidate.raw_score is not None
        split, table, fmt = candidate.split, candidate.table, self.fmt
        labels = branch_names(split, self.features, named=False, typeset=fmt.typeset)
        title, blocks, feature = self.name(candidate.feature), list[Block](), self.features[split.feature]
        found = "random" if self.random_cuts else "best"
        if isinstance(split, Threshold):
            title += f", {found} cut at {threshold_text(split.threshold, feature)}"
        elif isinstance(split, Subset) and feature.ordered:
            title += f", {found} cut after {fmt.short(printable(split.groups[0][-1]), _LONGEST_LABEL)}"
        elif isinstance(split, Subset) and sum(map(len, split.groups)) > 2:
            title += ", two random groups" if self.random_cuts else ", best two groups"
            if max(map(len, labels)) > _LONGEST_LABEL:
                groups = branch_names(
                    split, self.features, named=False, typeset=False, max_length=fmt.most(_LONGEST_GROUP)
                )
                blocks.append(Paragraph(f"Group 1 is {groups[0]}. Group 2 is {groups[1]}."))
                labels = ["group 1", "group 2"]

        shown, equations, terms = self._working(candidate, labels)
        blocks += shown
        weight, column = float(self.sizes(totals[None])[0]), shorten(self.name(candidate.feature), _LONGEST_LABEL)
        if has_unknown(candidate):
            blocks.append(
                Paragraph(f"Not counted: {fmt.size(weight - self.sizes(table).sum())} with no value.", "note")
            )
        if candidate.blanks is not None:
            blocks += self._placements(candidate, candidate.blanks, labels)
        if candidate.facts:
            facts = listing(f"{name} = {value:.12g}" for name, value in candidate.facts.items())
            blocks.append(Paragraph(f"The criterion also gets {facts}.", "note"))
        final = f"{self.heading}({column})"
        adjusted = self._adjusted(candidate, table, weight, final)
        stage = "known" if self._is_scaled(candidate) else "before penalty"
        sides = [side for side in (terms, [fmt.number(candidate.raw_score)]) if side]
        equations += [Equation(f"{self.heading}({stage})" if adjusted else final, sides), *adjusted]
        return Section(title, [*blocks, Equations([*equations, *self._ratio(candidate, table, weight, column)])])

    def _is_scaled(self, candidate: Candidate) -> bool:
        return has_unknown(candidate) and self.criterion.scale_by_known

    def _placements(self, candidate: Candidate, blanks: Floats, labels: Sequence[str]) -> list[Block]:
        """Where the rows without a value were tried, and what each place scores."""
        split, table, fmt = candidate.split, candidate.table, self.fmt
        assert split is not None and split.missing_branch is not None and table is not None
        start = f"With no value: {fmt.size(self.sizes(blanks[None])[0])}."
        if isinstance(split, Multiway):
            return [Paragraph(f"{start} They get a branch of their own.", "note")]
        if self.random_cuts:
            branch = fmt.short(labels[split.missing_branch], _LONGEST_LABEL)
            return [Paragraph(f"{start} They are counted in the branch {branch}.", "note")]
        if isinstance(split, IsMissing):
            text = f"{start} Alone, they score at least as well as in either branch of any split of the values."
            return [Paragraph(text, "note")]
        known = table.copy()
        known[split.missing_branch] -= blanks
        if not self.criterion.takes_sums:  # rounding must not leave a count below 0
            known = np.maximum(known, 0)
        tables = [known + np.multiply.outer(np.arange(2) == branch, blanks) for branch in range(2)]
        scores = [
            float(self.criterion(own, **candidate.facts)) for own in (*tables, np.array([known.sum(axis=0), blanks]))
        ]
        places = [f"with {fmt.short(label.removesuffix(' or missing'), _LONGEST_LABEL)}" for label in labels]
        best, rows, margin = scores[split.missing_branch], [], 1e-9 * fmt.unit
        for i, (place, score) in enumerate(zip([*places, "alone"], scores, strict=True)):
            # The search keeps the highest score, so it can have passed over a higher one only for a size limit.
            result = "a branch is too small" if score > best + margin else "tied" if score > best - margin else ""
            rows.append(
                [
                    place,
                    "vetoed" if score == -math.inf else fmt.number(score),
                    "best" if i == split.missing_branch else result,
                ]
            )
        return [
            Paragraph(f"{start} Each place was tried with every split of the values; here, with this one.", "note"),
            TextTable(["Missing values", self.heading, ""], rows, (0, 2)),
        ]

    def _adjusted(self, candidate: Candidate, table: Counts, weight: float, name: str) -> list[Equation]:
        """The steps from the criterion's value to the score, if they differ: known share, then penalty."""
        assert candidate.raw_score is not None and candidate.score is not None
        fmt, equations = self.fmt, []
        terms = [fmt.number(candidate.raw_score)]
        if self._is_scaled(candidate):
            # A negative score is divided, so that missing values never improve a score.
            sign = r"\times" if candidate.raw_score >= 0 else r"\div"
            terms.append(f"{sign} {fmt.fraction(self.sizes(table).sum(), weight)}")
        if candidate.penalty:
            sides = [[fmt.number(candidate.penalty)]]
            if candidate.penalty * weight < 30:  # the penalty is log2(cuts) / weight
                cuts = 2 ** (candidate.penalty * weight)
                if math.isclose(cuts, round(cuts), rel_tol=1e-12):
                    sides.insert(0, [fraction_of(rf"\log_2 {round(cuts)}", fmt.count(weight))])
            equations.append(Equation("Penalty", sides))
            terms.append(f"- {fmt.number(candidate.penalty)}")
        return [*equations, Equation(name, [terms, [fmt.number(candidate.score)]])] if terms[1:] else []

    def _ratio(self, candidate: Candidate, table: Counts, weight: float, column: str) -> list[Equation]:
        if candidate.ratio is None or candidate.outcome == "below_penalty":
            return []
        assert candidate.score is not None and candidate.split_information is not None
        fmt, unknown = self.fmt, (weight - self.sizes(table).sum()) * has_unknown(candidate)
        quotient = fraction_of(fmt.number(candidate.score), fmt.number(candidate.split_information))
        return [
            impurity_equation(ENTROPY, "Split info", np.append(self.sizes(table), unknown), fmt),
            Equation(f"Ratio({column})", [[quotient], [fmt.number(candidate.ratio)]]),
        ]


def ranking_score(candidate: Candidate) -> float:
    value = candidate.score if candidate.ratio is None else candidate.ratio
    return -math.inf if value is None else value


def ranked(search: Search) -> list[Candidate]:
    """The candidates that have a split: the winner, then those that could have won, then the rest."""
    order = {"chosen": 0, "tied": 1, "lost": 2, "below_average": 3, "below_penalty": 4}
    offered = [candidate for candidate in search.candidates if candidate.outcome in order]
    return sorted(offered, key=lambda candidate: (order[candidate.outcome], -round(ranking_score(candidate), 12)))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def has_unknown(candidate: Candidate) -> bool:
    return candidate.known_share is not None and candidate.known_share < 1 - 1e-12


def fraction_of(above: str, below: str) -> str:
    return rf"\frac{{{above}}}{{{below}}}"
