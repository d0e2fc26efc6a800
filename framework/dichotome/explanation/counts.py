"""The calculations on class counts: each branch's impurity, and the drop."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import attrs
import numpy as np

from dichotome.data.arrays import Counts, Floats
from dichotome.data.json_values import json_value
from dichotome.engine import Candidate, Settings
from dichotome.explanation.candidates import CandidateWriter, capitalised, fraction_of, has_unknown
from dichotome.explanation.formatter import Formatter
from dichotome.explanation.impurities import added, entropy_in_steps, impurity_equation, with_parameters
from dichotome.model import Tree
from dichotome.plugin.criterion import ENTROPY, Impurity
from dichotome.render.blocks import Block, Equation, Equations, Paragraph, TextTable

_FEW_BRANCHES = 4
_TABLE_SYMBOLS = (
    " Branch i gets the rows S_i, of which n_ij have class j. The totals are r_i for a branch, c_j for a class and "
    "N for all; e_ij is r_i c_j / N, and df is the table's degrees of freedom."
)


@attrs.frozen
class BranchRow:
    """A row of a count table: one branch, or the lightest branches pooled."""

    label: str
    counts: Floats
    impurity: float
    """For several branches, their weighted mean."""
    pooled: bool = False


class CountsWriter(CandidateWriter):
    def __init__(self, tree: Tree, classes: Sequence[str], settings: Settings, fmt: Formatter) -> None:
        super().__init__(tree, classes, settings, fmt)
        criterion = settings.criterion
        self.own_impurity = with_parameters(criterion.impurity, criterion)
        """The impurity whose drop is the score, if there is one."""
        self.denominator = with_parameters(criterion.denominator, criterion)
        self.impurity = self.own_impurity or with_parameters(criterion.numerator, criterion) or ENTROPY
        """The impurity that is shown for each branch."""

    def definitions(self) -> tuple[str, list[Equation]]:
        symbols = "S is the set of rows at a node, and p is each class's share of "
        symbols += "their weight." if self.fmt.weighted else "them."
        impurities = {ENTROPY.name: ENTROPY, self.impurity.name: self.impurity}.values()
        formulas = [Equation(f"{capitalised(m.name)} {m.symbol}(S)", [[m.formula]]) for m in impurities if m.formula]
        if self.criterion.formula:
            formulas.append(Equation(self.heading, [[self.criterion.formula]]))
            symbols += " Branch i gets the rows S_i." if self.own_impurity or self.denominator else _TABLE_SYMBOLS
        return symbols, formulas

    def method(self, criterion: str) -> Iterator[str]:
        impurity = self.impurity
        if self.own_impurity is None:
            yield f"A column's {self.label} comes from its table of counts, by the criterion {criterion}"
            if self.denominator is None:
                yield "The entropies are there for comparison; the score is not worked out from them here."
        else:
            if not impurity.terms or self.criterion.parameters:
                yield f"{impurity.symbol} is the impurity of the criterion {criterion}"
            yield f"A column's {self.label} is {impurity.symbol}(S) less the mean {impurity.name} of its branches,"
            yield f"each weighted by its share of the {'weight' if self.fmt.weighted else 'rows'}."

    def node_blocks(self, node: int, totals: Floats, rows: str, pure: bool) -> Iterator[Block]:
        fmt, impurities = self.fmt, [ENTROPY] if self.impurity.name == ENTROPY.name else [ENTROPY, self.impurity]
        values = " and ".join(f"{m.name} {fmt.summary(m(totals))}" for m in impurities)
        yield Paragraph(f"{rows}, with {values}.")
        if not pure:
            own = [impurity_equation(other, f"{other.symbol}(S)", totals, fmt) for other in impurities[1:]]
            yield Equations([entropy_in_steps("H(S)", totals, fmt), *own])

    def record(self, candidate: Candidate) -> dict[str, Any]:
        assert candidate.table is not None
        table, impurity = candidate.table, self.own_impurity
        entropies, sizes = _branch_impurities(table, ENTROPY), self.sizes(table)
        return {
            "counts": table.tolist(),
            "entropies": entropies.tolist(),
            "weighted_entropy": float(entropies @ sizes / sizes.sum()),
            "impurities": list(map(json_value, _branch_impurities(table, impurity))) if impurity else None,
        }

    def _working(self, candidate: Candidate, labels: Sequence[str]) -> tuple[list[Block], list[Equation], list[str]]:
        assert candidate.table is not None
        table, fmt, lines = candidate.table, self.fmt, []
        sizes, impurities = self.sizes(table), _branch_impurities(table, self.impurity)
        for label, own in self.lines(table, labels):
            mean = np.average(impurities[own], weights=sizes[own]) if len(own) > 1 else impurities[own[0]]
            lines.append(BranchRow(label, table[own].sum(axis=0), float(mean), pooled=len(own) > 1))
        blocks: list[Block] = [self._count_table(lines)]
        if lines[-1].pooled:
            note = f"The {self.impurity.name} of the other branches is their weighted mean."
            blocks.append(Paragraph(f"{note} {fmt.full_option} lists them all.", "note"))
        least = 1 if len(lines) <= _FEW_BRANCHES else 2  # a long table's pure branches need no equation each
        equations = [
            impurity_equation(self.impurity, f"{self.impurity.symbol}({line.label})", line.counts, fmt)
            for line in lines
            if np.count_nonzero(line.counts) >= least and not line.pooled and self.impurity.terms
        ]
        steps, terms = self._score(candidate, table, lines)
        return blocks, equations + steps, terms

    def _count_table(self, lines: Sequence[BranchRow]) -> TextTable:
        header, columns = self.class_columns(np.array([line.counts for line in lines]))
        rows = [
            [
                line.label,
                *map(self.fmt.count, [*cells, line.counts.sum()]),
                self.fmt.number(line.impurity) if line.counts.any() else "",
            ]
            for line, cells in zip(lines, columns, strict=True)
        ]
        return TextTable(["Branch", *header, self.size_header, capitalised(self.impurity.name)], rows)

    def _score(self, candidate: Candidate, table: Counts, lines: list[BranchRow]) -> tuple[list[Equation], list[str]]:
        """From the branches' impurities to the terms of the criterion's value."""
        assert candidate.raw_score is not None
        fmt, impurity, known = self.fmt, self.impurity, table.sum(axis=0)
        before = impurity(known)
        after = sum(line.counts.sum() * line.impurity for line in lines) / known.sum()
        terms = [
            rf"{fmt.fraction(line.counts.sum(), known.sum())} \times {fmt.operand(line.impurity)}"
            for line in lines
            if line.counts.any()
        ]
        equations = [Equation(f"Weighted {impurity.symbol}", [added(terms), [fmt.number(after)]])]
        drop = [fmt.number(before), f"- {fmt.operand(after)}"]
        if has_unknown(candidate) and (self.own_impurity or self.denominator):
            equations.append(impurity_equation(impurity, f"{impurity.symbol}(known)", known, fmt))

        # What a criterion declares is written out only where it does give the engine's score.
        raw, sizes = [], table.sum(axis=1)
        if self.own_impurity and math.isclose(before - after, candidate.raw_score, abs_tol=1e-9):
            raw = drop
        elif self.denominator:
            divisor = self.denominator(sizes)
            if divisor and math.isclose(before - after, candidate.raw_score * divisor, abs_tol=1e-9):
                equations.append(Equation("Gain", [drop, [fmt.number(before - after)]]))
                equations.append(impurity_equation(self.denominator, "Split info", sizes, fmt))
                raw = [fraction_of(fmt.number(before - after), fmt.number(divisor))]
        return equations, raw


def _branch_impurities(table: Counts, impurity: Impurity) -> Floats:
    """Each branch's impurity, and 0 for a branch without rows."""
    return np.array([impurity(counts) if counts.any() else 0.0 for counts in table])
