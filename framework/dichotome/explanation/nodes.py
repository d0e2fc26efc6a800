"""Each node's section: its rows, its candidates, and what was decided."""

import math
from collections.abc import Iterator, Sequence

import attrs
import numpy as np

from dichotome.data.arrays import Floats
from dichotome.engine import Candidate, Search, trace_searches
from dichotome.engine.weighting import separate
from dichotome.errors import listing
from dichotome.explanation.candidates import CandidateWriter, has_unknown, ranked, ranking_score
from dichotome.explanation.conditions import Conditions
from dichotome.explanation.counts import CountsWriter
from dichotome.explanation.cuts import CutWriter
from dichotome.explanation.formatter import Formatter
from dichotome.explanation.labels import label_reasons
from dichotome.explanation.pruning import PruningRecord
from dichotome.explanation.sums import GroupsWriter, SquaresWriter, SumsWriter
from dichotome.fitting.learner import Learner, Trace
from dichotome.model import BLEND, STOP, Tree
from dichotome.model.flat import MULTIWAY
from dichotome.model.formatting import answer_text, class_names
from dichotome.model.tree_top import TreeTop, children_of, split_of
from dichotome.render.blocks import Block, Cards, Equation, Equations, Paragraph, Section, TextTable

MOST_CALCULATED = 10
"""The most candidates whose calculations are written out at one node."""

_MOST_RANKED = 25


class NodeWriter:
    """Writes out the `shown` nodes of a tree as it was grown, from the engine's searches."""

    def __init__(self, learner: Learner, trace: Trace, pruning: PruningRecord, shown: TreeTop, fmt: Formatter) -> None:
        self.learner, self.trace, self.pruning, self.shown = learner, trace, pruning, shown
        sample, weighting = separate(trace.sample)
        totals = np.bincount(sample.labels, sample.weights, len(sample.classes)).astype(float)
        self.cost_factors = weighting.factors(totals) / weighting.class_weights
        """What the costs multiply each class by, in the criterion's tables."""
        self.fmt = fmt = attrs.evolve(fmt, weighted=trace.grown.rows is not None or trace.grown.costs is not None)
        self._limit = fmt.rows if np.allclose(sample.weights, 1) else fmt.weight  # class weights move no size limit
        self.tree = attrs.evolve(trace.grown, metadata=trace.tree.metadata)  # which names a regression tree's number
        self.omitted = len(self.tree.depths) - len(shown.nodes)
        self.searches = trace_searches(trace.sample, learner.settings, self.tree, shown.depth)
        self.classes = [fmt.short(name, 60) for name in class_names(self.tree.classes)]
        if sample.targets is not None and (variance := float(np.var(sample.targets))) > 1e-200:
            self.fmt = attrs.evolve(fmt, extra_decimals=max(-math.floor(math.log10(variance)) - 1, 0))
        self.columns_drawn = learner.settings.columns_drawn(len(self.tree.features))
        self.candidates = self._candidate_writer()
        self.conditions = Conditions(self.tree, self.fmt)
        self.cuts = CutWriter(trace.sample, learner.settings, self.candidates, self.searches)

    def _candidate_writer(self) -> CandidateWriter:
        settings, criterion, sample = self.learner.settings, self.learner.settings.criterion, self.trace.sample
        given = self.tree, [self.fmt.short(name, 60) for name in class_names(sample.classes)], settings, self.fmt
        if criterion.groups:
            return GroupsWriter(*given, sample.side["group"].categories or ())
        if SquaresWriter.suits(criterion, self.searches.values()):
            return SquaresWriter(*given)
        return SumsWriter(*given) if criterion.takes_sums else CountsWriter(*given)

    def totals(self, node: int) -> Floats:
        """A node's rows as the criterion saw them: one row of its table."""
        totals = self.searches[node].totals
        return np.asarray(self.tree.flat.counts[node] * self.cost_factors) if totals is None else totals

    def answer(self, tree: Tree, node: int) -> str:
        return self.fmt.short(answer_text(tree, node), 60)

    @property
    def loss_name(self) -> str:
        """What a regression tree's pruning lowers."""
        own = self.learner.settings.criterion.statistics
        if own and (own.loss or own.risk):
            return "the criterion's own"
        return "the sum of squares" + (" between the nodes' values" if self.tree.risks is None else "")

    def result(self, candidate: Candidate) -> str:
        """What became of a candidate, unless it simply lost."""
        name = self.candidates.label
        words = {"lost": "", "below_average": f"{name} below average", "below_penalty": f"no {name} after penalty"}
        return words.get(candidate.outcome, candidate.outcome)

    def section(self, node: int) -> Section:
        """In the order of a calculation by hand, which ends with its verdict."""
        search, calculated, blocks = self.searches[node], self.calculated(node), list(self.rows(node))
        if calculated:
            in_order = sorted(calculated, key=lambda candidate: candidate.feature)
            cards = [self.card(node, candidate, plots=False) for candidate in in_order]
            blocks.append(Cards(cards, None if search.stop else in_order.index(calculated[0])))
        blocks += [*self.ranking(node), *self.left_out(node, len(calculated)), Paragraph(self.verdict(node), "verdict")]
        if notes := [*self.notes(node), *self.pruning_notes(node), *self._hidden_branches(node)]:
            blocks.append(Paragraph(" ".join(notes)))
        return Section(f"Node {node}: {self.conditions.path(node)}", blocks)

    def outcome(self, node: int) -> str:
        split = split_of(self.tree, node)
        return f"split on {self.candidates.name(split.feature)}" if split else f"leaf: {self.answer(self.tree, node)}"

    def rows(self, node: int) -> Iterator[Block]:
        if (stop := self.searches[node].stop) != "empty":
            weights = self.tree.flat.counts[node] * (self.cost_factors if self.tree.classes else 1)
            if self.learner.wrapper and self.tree.classes:  # the weight is not that of the training rows
                real = self.fmt.class_counts(self.tree.node_rows[node], self.classes)
                rows = (
                    f"{real}. The wrapper's rows have {self.fmt.class_counts(weights, self.classes, self.fmt.weight)}"
                )
            else:
                rows = self.fmt.node_counts(self.tree.node_rows[node], weights, self.classes)
            yield from self.candidates.node_blocks(node, self.totals(node), rows, stop == "pure")

    def calculated(self, node: int) -> list[Candidate]:
        """The candidates that are worked out, the best first."""
        return ranked(self.searches[node])[: None if self.fmt.full else MOST_CALCULATED]

    def card(self, node: int, candidate: Candidate, plots: bool) -> Section:
        card = self.candidates.section(candidate, self.totals(node))
        return attrs.evolve(card, blocks=[*card.blocks, *self.cuts.blocks(node, candidate, plots)])

    def ranking(self, node: int, most: int = _MOST_RANKED) -> Iterator[Block]:
        search = self.searches[node]
        order = ranked(search)
        if search.average is not None:
            yield from self._average(order, search.average)
        if order:
            yield self.ranking_table(order, most)

    def left_out(self, node: int, calculated: int = 0) -> Iterator[Block]:
        """The columns that have no split, or no calculations."""
        notes, offered = list(self._without_split(node, self.searches[node])), len(ranked(self.searches[node]))
        if calculated < offered:
            best = f"the best {calculated} of {offered:,} columns"
            notes.insert(0, f"The calculations are for {best}; {self.fmt.full_option} shows all.")
        if notes:
            yield Paragraph(" ".join(notes), "note")

    def _average(self, order: Sequence[Candidate], average: float) -> Iterator[Block]:
        fmt, name = self.fmt, self.candidates.label
        scores = [candidate.score or 0.0 for candidate in order if candidate.outcome != "below_penalty"]
        sides = [[fmt.number(average)]]
        complete = math.isclose(np.mean(scores), average, abs_tol=1e-12)
        if complete and len(scores) > 1:
            sides.insert(0, [rf"\frac{{{fmt.number(sum(scores))}}}{{{len(scores)}}}"])
        yield Equations([Equation(f"Average {name}", sides)])
        if not complete:
            yield Paragraph("A column with very many categories is left out of the average.", "note")

    def ranking_table(self, order: Sequence[Candidate], most: int = _MOST_RANKED) -> TextTable:
        listed = order if self.fmt.full else order[:most]
        values, by_ratio = [ranking_score(candidate) for candidate in listed], order[0].ratio is not None
        rows, rivals = [], _rivals(order)
        for candidate, value in zip(listed, values, strict=True):
            cells = [self.fmt.summary(value, rivals)]
            if by_ratio:
                parts = [self.fmt.summary(part or 0.0) for part in (candidate.score, candidate.split_information)]
                cells = [parts[0], "", ""] if candidate.outcome == "below_penalty" else [*parts, *cells]
            rows.append([self.candidates.name(candidate.feature), *cells, self.result(candidate)])
        header = ["Column", self.candidates.heading, *(["Split info", "Ratio"] if by_ratio else []), ""]
        low = 0.0 if by_ratio else min(0.0, *values)
        bars = [max(value - low, 0) / ((max(values) - low) or 1) for value in values]
        return TextTable(header, rows, (0, len(header) - 1), "", 0 if order[0].outcome == "chosen" else None, bars)

    def _without_split(self, node: int, search: Search) -> Iterator[str]:
        unsplit = [candidate.feature for candidate in search.candidates if candidate.outcome == "no_split"]
        used = set()
        while unsplit and (node := int(self.tree.parents[node])) >= 0:
            if self.tree.flat.kind[test := self.tree.flat.first_test[node]] == MULTIWAY:
                used.add(int(self.tree.flat.feature[test]))
        if names := [self.candidates.name(feature) for feature in unsplit if feature in used]:
            yield f"Already used above: {listing(names, 12)}."
        if names := [self.candidates.name(feature) for feature in unsplit if feature not in used]:
            causes = "or too few rows for two branches"
            if self.learner.settings.criterion.vetoes:
                causes = "too few rows for two branches, or only splits that the criterion vetoes"
            yield f"With one value here, {causes}: {listing(names, 12)}."

    def verdict(self, node: int, answer: str = "") -> str:
        """`answer` stands for a leaf's own, if a later step changed that."""
        if (search := self.searches[node]).stop is None:
            return self._choice(search)
        return f"Leaf: {answer or self.answer(self.tree, node)}. {self._stop(search)}"

    def notes(self, node: int) -> Iterator[str]:
        """Where a split sends rows without a value, or what decided a leaf's label."""
        if (search := self.searches[node]).stop is None:
            yield from self._missing(node, ranked(search)[0])
        elif self.classes:
            yield from label_reasons(self.tree, node, self.classes, self.fmt)

    def _hidden_branches(self, node: int) -> Iterator[str]:
        shown, branches = self.shown.branches.get(node), self.tree.flat.n_children[node]
        if shown is None and branches:
            yield f"Its {branches:,} branches are below the depth that is shown."
        elif shown and len(shown) < branches:
            yield f"The heaviest {len(shown)} of its {branches:,} branches follow; {self.fmt.full_option} shows all."

    def _choice(self, search: Search) -> str:
        order, settings = ranked(search), self.learner.settings
        winner, name = order[0], self.candidates.label
        value = self.fmt.summary(ranking_score(winner), _rivals(order))
        text = f"Split on {self.candidates.name(winner.feature)}: "
        if len(order) == 1:
            text += f"it is the only candidate. Its {name if winner.ratio is None else 'ratio'} is {value}."
        elif winner.ratio is None:
            text += f"it has the highest {name}, {value}."
        else:
            text += f"of the columns whose {name} reaches the average, it has the highest ratio, {value}."
        if tied := [self.candidates.name(candidate.feature) for candidate in order if candidate.outcome == "tied"]:
            rule = "the first column wins" if settings.ties == "first" else f"it was drawn with seed {settings.seed}"
            if self.columns_drawn < len(self.tree.features):
                rule = "the column that was drawn first wins"
            text += f" It ties with {listing(tied, 12)}; {rule}."
        if settings.criterion.impurity and abs(winner.score or 0.0) < 1e-12:
            text += " Nothing is gained yet, but growth goes on because a later split may gain."
        return text

    def _stop(self, search: Search) -> str:
        settings, name = self.learner.settings, self.candidates.label
        option, rows = self.fmt.option, self._limit
        match search.stop:
            case "empty":
                return "No training row takes this branch, so it predicts as its parent does."
            case "pure":
                if settings.criterion.takes_sums:
                    alike = "value" if self.learner.task == "regression" else "class, or the same statistics"
                    return f"Every row has the same {alike}."
                return f"Every row has {'this' if self.classes else 'the same'} class."
            case "max_depth":
                return f"Growth stops at {option('max_depth', settings.max_depth)}."
            case "too_small" if settings.min_split >= 2 * settings.min_leaf:
                return f"A split needs {rows(settings.min_split)} ({option('min_split')})."
            case "too_small":
                return f"A split needs two branches of {rows(settings.min_leaf)} ({option('min_leaf')})."
            case "min_gain":
                return f"The best split's {name} is not above {option('min_gain', settings.min_gain)}."
            case "no_gain":
                return f"No column has both a {name} that reaches the average and a ratio above 0."
        least = f" into branches of {rows(settings.min_leaf)} ({option('min_leaf')})" if settings.min_leaf > 1 else ""
        return f"No column can divide these rows{least}{' without a veto' if settings.criterion.vetoes else ''}."

    def _missing(self, node: int, winner: Candidate) -> Iterator[str]:
        flat, name = self.tree.flat, self.candidates.name(winner.feature)
        if winner.split is not None and (learnt := winner.split.missing_branch) is not None:
            branch = self.conditions.last(int(children_of(self.tree, node)[learnt]))
            yield f"Rows with no value for {name} take the branch that was learnt for them, {branch}."
        if not has_unknown(winner):
            return
        tests = range(flat.first_test[node] + 1, flat.first_test[node] + flat.n_tests[node])
        surrogates = [self.candidates.name(int(flat.feature[test])) for test in tests]
        rule = int(flat.on_missing[node])
        if rule == BLEND:
            routing = "are divided among the branches, in proportion to the known rows"
        elif rule == STOP:
            routing = "stay at this node"
        else:
            routing = f"take the heaviest branch, {self.conditions.last(int(children_of(self.tree, node)[rule]))}"
        if surrogates:
            routing = f"follow the first surrogate that can place them ({listing(surrogates)}), or else {routing}"
        yield f"Rows with no value for {name} {routing}."
        if (stopped := self.tree.stopped_rows.get(node)) is not None:
            answer = self.answer(self.tree, node)
            rows = self.fmt.class_counts(stopped, self.classes)
            yield f"Staying here, with the node's {'label' if self.classes else 'value'} {answer}: {rows}."

    def pruning_notes(self, node: int) -> Iterator[str]:
        pruning = self.pruning
        change = pruning.changes.get(node)
        if change is not None:
            answer = self.answer(self.trace.tree, pruning.kept[node])
            yield {
                "collapsed": f"Later collapsed to the leaf {answer}: its subtree saves no training error.",
                "pruned": f"Later pruned to the leaf {answer}.",
                "raised": f"Pruning later raised the split of node {change.donor} into its place.",
                "replaced": "Pruning later gave it another split.",
            }[change.action]
        elif node in pruning.raised:
            yield f"Pruning later raised this split to node {pruning.raised[node]}."
        elif node not in pruning.kept:
            yield "This node is not in the final tree."
        elif self.classes and (label := self.trace.tree.node_labels[pruning.kept[node]]) != self.tree.node_labels[node]:
            cause = "after pruning" if self.trace.tree.values is None else f"by {self.trace.tree.value_source}"
            yield f"In the final tree, {cause}, its label is {self.classes[label]}."


def _rivals(order: Sequence[Candidate]) -> list[float]:
    """The scores that the decimals must tell apart: those of the candidates that could have won, or else all."""
    eligible = [candidate for candidate in order if candidate.outcome in ("chosen", "tied", "lost")]
    return [ranking_score(candidate) for candidate in eligible or order]
