"""Every cut of a numeric column at a node. The search skips those that cannot win, so they are scored again here."""

import math
from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

import attrs
import numpy as np

from dichotome.data.arrays import Array, Floats, Ints
from dichotome.data.sample import Sample
from dichotome.engine import Candidate, Settings
from dichotome.engine.build.grower import growth_params
from dichotome.engine.build.thresholds import thresholds_between
from dichotome.engine.encoding import EncodedSample, as_numbers, encode
from dichotome.engine.search.columns import min_side
from dichotome.engine.state import GrowthParams
from dichotome.explanation.candidates import CandidateWriter, has_unknown
from dichotome.model import Subset, Threshold, printable
from dichotome.model.text import threshold_text
from dichotome.model.visits import visits
from dichotome.render.blocks import Block, LinePlot, Paragraph, TextTable

_MOST_LISTED, _MOST_LISTED_IN_FULL, _MOST_PLOTTED = 25, 500, 100
_MOST_ROWS_LISTED, _MOST_CLASSES, _MOST_PLOTTED_CELLS = 5_000, 4, 3_000


@attrs.frozen(eq=False)
class Cuts:
    """Some or all of a column's cuts, from the lowest."""

    total: int
    thresholds: Floats
    sides: Floats
    """[cut, side, ...]: the criterion's table for the rows that have a value."""
    scores: Floats
    allowed: Array
    """Whether both sides meet the size limits."""
    missing_sides: Ints | None
    """If a side is learnt for the rows without a value: the better one."""
    best: int | None


class CutWriter:
    """Writes out the cuts at some `nodes` of the tree that these settings grew from the sample."""

    def __init__(self, sample: Sample, settings: Settings, writer: CandidateWriter, nodes: Collection[int]) -> None:
        self._sample, self._settings, self._writer, self._nodes = sample, settings, writer, list(nodes)

    def blocks(self, node: int, candidate: Candidate, plots: bool) -> list[Block]:
        """A table of a few cuts or, with `plots`, a plot of many."""
        writer, feature = self._writer, self._writer.features[candidate.feature]
        if self._settings.random_cuts or (feature.categories is not None and not feature.ordered):
            return []
        if not plots and writer.tree.node_rows[node].sum() > _MOST_ROWS_LISTED:
            return []
        most = _MOST_LISTED_IN_FULL if writer.fmt.full else _MOST_LISTED
        plotted = min(_MOST_PLOTTED, _MOST_PLOTTED_CELLS // max(len(writer.classes), 1))  # each is scored uncompiled
        cuts = self.cuts(node, candidate, max(most, plotted) if plots else most, sampled=plots)
        if cuts is None or cuts.total < 2:
            return []
        return self._table(cuts, candidate) if cuts.total <= most else self._plot(cuts, candidate)

    def cuts(self, node: int, candidate: Candidate, most: int, sampled: bool) -> Cuts | None:
        """Of more than `most` cuts: none or, if `sampled`, so many evenly spaced ones and the best."""
        encoded, j, (rows, weights) = self._encoded, candidate.feature, self._node_rows[node]
        values = as_numbers(encoded.sample.table.columns[j], rows)
        known = ~np.isnan(values)
        distinct, firsts = np.unique(values[known], return_index=True)
        places = np.flatnonzero(distinct[1:] > distinct[:-1] + encoded.data.min_gap[j])  # the value below each cut
        if not (total := len(places)) or (total > most and not sampled):
            return None
        best = _best_place(candidate, distinct)
        places = places[np.unique(np.linspace(0, total - 1, min(total, most)).round().astype(int))]
        places = places if best is None else np.union1d(places, [best])
        around = rows[known][firsts[np.array([places, places + 1])]]
        thresholds = thresholds_between(encoded, np.full(len(places), j), around, np.full(len(places), 0.5))
        # The rows between two cuts form a bin, and those without a value the last.
        bins = np.where(known, np.searchsorted(distinct[places], values), len(places) + 1)
        sums = self._sums(rows, weights, bins, len(places) + 2)
        sizes = np.bincount(bins, weights, len(sums)).astype(np.float64)
        learns = self._settings.missing == "learn" and not known.all()
        scored_weight = float(sizes.sum() if learns else sizes[:-1].sum())
        least = min_side(self._params, scored_weight, len(encoded.sample.classes) or 1)
        sides, side_sizes, tried = _both_sides(sums[:-1]), _both_sides(sizes[:-1]), []
        for blanks in np.eye(2)[::-1] if learns else np.zeros((1, 2)):  # as in the search, first on the right
            tables = sides + np.multiply.outer(blanks, sums[-1])
            scores = np.array([self._settings.criterion(table, **candidate.facts) for table in tables], dtype=float)
            tried.append((scores, (side_sizes + blanks * sizes[-1]).min(axis=1) >= least))
        (scores, allowed), (other, other_allowed) = tried[0], tried[-1]
        left = (other_allowed > allowed) | ((other_allowed == allowed) & (other > scores + 1e-12))
        return Cuts(
            total,
            thresholds,
            sides,
            np.where(left, other, scores),
            allowed | other_allowed,
            np.where(left, 0, 1) if learns else None,
            None if best is None else int(np.searchsorted(places, best)),
        )

    @cached_property
    def _encoded(self) -> EncodedSample:
        return encode(self._sample, self._settings)

    @cached_property
    def _params(self) -> GrowthParams:
        return growth_params(self._settings, self._encoded, min_errors=0.0)

    @cached_property
    def _node_rows(self) -> dict[int, tuple[Ints, Floats]]:
        """Each node's rows, with their own weights. Growth divided blended rows by those, and not by class weights."""
        sample, tree = self._encoded.sample, self._writer.tree
        if tree.classes:
            counts = tree.flat.counts / self._encoded.weighting.class_weights
            tree = attrs.evolve(tree, flat=tree.flat._replace(counts=counts))
        wanted, parts = np.zeros(len(tree.depths), dtype=bool), defaultdict(list)
        wanted[self._nodes] = True
        for rows, nodes, shares, _ in visits(tree, sample.table):
            kept = np.flatnonzero(wanted[nodes])
            kept = kept[np.argsort(nodes[kept], kind="stable")]
            found, starts = np.unique(nodes[kept], return_index=True)
            for node, own in zip(found.tolist(), np.split(kept, starts)[1:], strict=True):
                parts[node].append((rows[own], sample.weights[rows[own]] * shares[own]))
        return {
            node: (np.concatenate([rows for rows, _ in own]), np.concatenate([weights for _, weights in own]))
            for node, own in parts.items()
        }

    def _sums(self, rows: Ints, weights: Floats, bins: Ints, size: int) -> Floats:
        """A row of the criterion's table for each bin."""
        encoded, labels = self._encoded, self._encoded.sample.labels[rows]
        weights = weights * encoded.data.class_factors[labels]
        if encoded.sums is None:
            width = len(encoded.sample.classes)
            return np.asarray(np.bincount(bins * width + labels, weights, size * width), float).reshape(size, width)
        statistics = encoded.sums.statistics[rows]
        if centred := encoded.sums.centred:
            statistics[:, centred] -= statistics[0, centred]
            statistics[:, centred] -= np.average(statistics[:, centred], weights=weights)
        sums = np.zeros((size, statistics.shape[1]))
        np.add.at(sums, bins, statistics * weights[:, None])
        return sums.reshape(size, encoded.n_groups, -1) if encoded.n_groups else sums

    def _name(self, threshold: float, candidate: Candidate) -> str:
        feature = self._writer.features[candidate.feature]
        if feature.categories is None:
            return threshold_text(threshold, feature)
        return self._writer.fmt.short(printable(feature.categories[int(threshold)]), 24)

    def _subject(self, candidate: Candidate) -> str:
        steps = ["scaling"] if has_unknown(candidate) and self._settings.criterion.scale_by_known else []
        steps += ["the penalty"] if candidate.penalty else []
        return f"The {self._writer.label}" + (f", before {' and '.join(steps)}," if steps else "")

    def _table(self, cuts: Cuts, candidate: Candidate) -> list[Block]:
        writer, fmt = self._writer, self._writer.fmt
        by_class = cuts.sides.ndim == 3 and not writer.criterion.takes_sums and len(writer.classes) <= _MOST_CLASSES
        rows, found = [], "drawn" if writer.random_cuts else "best"
        for i, (threshold, table) in enumerate(zip(cuts.thresholds.tolist(), cuts.sides, strict=True)):
            sides = ["/".join(map(fmt.count, side)) for side in (table if by_class else writer.sizes(table)[:, None])]
            if cuts.missing_sides is not None:
                sides[cuts.missing_sides[i]] += " +?"
            score = "vetoed" if cuts.scores[i] == -math.inf else fmt.number(cuts.scores[i])
            result = found if i == cuts.best else "" if cuts.allowed[i] else "too small"
            rows.append([self._name(threshold, candidate), *sides, score, result])
        counted = "/".join(writer.classes) if by_class else writer.size_header.lower()
        note = f"{self._subject(candidate)} at every cut, with the {counted} on each side."
        if cuts.missing_sides is not None:
            note += " '+?' marks the better side for the rows without a value."
        if not cuts.allowed.all():
            note += " A cut with a side that is too small is no candidate."
        header = ["Cut", "Up to it", "Above", writer.heading, ""]
        return [Paragraph(note, "note"), TextTable(header, rows, (0, 4), highlighted=cuts.best)]

    def _plot(self, cuts: Cuts, candidate: Candidate) -> list[Block]:
        shown = np.flatnonzero(cuts.allowed & np.isfinite(cuts.scores) & np.isfinite(cuts.thresholds)).tolist()
        if len(shown) < 2:
            return []
        thresholds, scores = cuts.thresholds[shown].tolist(), cuts.scores[shown].tolist()
        which = "each" if len(shown) == cuts.total else f"{len(shown):,}"
        caption = f"{self._subject(candidate)} at {which} of the {cuts.total:,} cuts."
        marked = shown.index(cuts.best) if cuts.best is not None and cuts.best in shown else None
        low, high = (self._writer.fmt.summary(score, scores) for score in (min(scores), max(scores)))
        ends = self._name(thresholds[0], candidate), self._name(thresholds[-1], candidate)
        return [LinePlot(list(zip(thresholds, scores, strict=True)), marked, ends, (low, high), caption)]


def _best_place(candidate: Candidate, distinct: Floats) -> int | None:
    """The position, among the node's values, of the one below the cut that the search found."""
    if isinstance(split := candidate.split, Threshold | Subset):
        threshold = split.threshold if isinstance(split, Threshold) else len(split.groups[0]) - 1
        return int(np.searchsorted(distinct, threshold, side="right")) - 1
    return None


def _both_sides(bins: Floats) -> Floats:
    """[cut, side, ...]. Each side is summed from its own end, so that rounding leaves no count below 0."""
    return np.stack([bins.cumsum(axis=0)[:-1], bins[::-1].cumsum(axis=0)[::-1][1:]], axis=1)
