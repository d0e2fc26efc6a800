"""The search at each node, read off the engine as it grows the same tree again one node at a time."""

import math

import attrs
import numpy as np

from dichotome.data.arrays import Floats, Ints
from dichotome.data.sample import Sample
from dichotome.engine.build.assembly import as_groups
from dichotome.engine.build.builder import STOPS
from dichotome.engine.build.driver import start_at_root
from dichotome.engine.build.grower import Grower
from dichotome.engine.build.output import MAX_EMPTY_BRANCHES
from dichotome.engine.build.thresholds import thresholds_between
from dichotome.engine.encoding import EncodedSample, encode
from dichotome.engine.entries import MISSING_RANK, rank_of, row_of
from dichotome.engine.scorer import CriterionScorer
from dichotome.engine.search.columns import MOST_COUNTED
from dichotome.engine.search.scores import NO_SCORE
from dichotome.engine.settings import Settings
from dichotome.engine.slots import SCALE
from dichotome.engine.state import code_of
from dichotome.engine.trace_records import Candidate, Outcome, Search, Stop
from dichotome.model import IsMissing, Multiway, Split, Subset, Threshold, Tree


def trace_searches(sample: Sample, settings: Settings, grown: Tree, depth: int | None) -> dict[int, Search]:
    """The searches of `grown`, which this sample and these settings gave, by node, down to a depth."""
    encoded = encode(sample, settings)
    grower = start_at_root(encoded, settings, CriterionScorer(settings.criterion))
    grower.params = grower.params._replace(every_column=True, traced=True)
    deepest = math.inf if depth is None else depth
    empty = np.flatnonzero((grown.node_weights == 0) & (grown.depths <= deepest))
    searches = dict.fromkeys(empty.tolist(), Search(stop="empty"))
    numbers: dict[int, int] = {}
    while len(grower.pending):
        task = grower.pending[-1]
        if task.depth > deepest:
            grower.stack.top.height -= 1
            continue
        node = int(grown.flat.children[grown.flat.first_child[numbers[task.parent]] + task.branch]) if task.depth else 0
        numbers[grower.out.used.nodes] = node
        rows = slice(task.start, task.end + task.blended_end - task.blended_start)
        grower.compile_if_worthwhile()
        stop = STOPS[grower.step(1)]
        if stop in ("pure", "max_depth", "too_small"):
            searches[node] = Search(stop=stop, totals=_totals(encoded, grower))
            continue
        chosen = None if stop else int(grown.flat.feature[grown.flat.first_test[node]])
        search = _search(encoded, grower, grower.stack.lists[:, rows], chosen, stop, settings, int(grown.depths[node]))
        searches[node] = attrs.evolve(search, totals=_totals(encoded, grower))
    return dict(sorted(searches.items()))


def _search(
    encoded: EncodedSample,
    grower: Grower,
    lists: Ints,
    chosen: int | None,
    stop: Stop | None,
    settings: Settings,
    depth: int,
) -> Search:
    candidates, scale = [], grower.search.halves.criterion.parameters[SCALE]
    for feature, own in enumerate(grower.search.best.columns):
        if own.score == NO_SCORE:
            candidates.append(Candidate(feature, "no_split"))
            continue
        outcome: Outcome = "chosen" if feature == chosen else "lost"
        split, rows, branches = _split_and_rows(encoded, grower, lists, feature)
        table = _table(encoded, grower, rows, branches, split.n_branches)
        scores = float(own.raw_score / scale), float(own.known_share), float(own.score / scale)
        blanks = moments = None
        if split.missing_branch is not None:
            blank = rows[encoded.sample.table.columns[feature].missing[rows]]
            blanks = _table(encoded, grower, blank, np.zeros_like(blank), 1)[0]
        if encoded.sample.targets is not None:
            moments = _moments(encoded.sample.targets[rows], _weights(grower, rows), branches, split.n_branches)
        known = _facts(encoded, grower, feature, rows) | {"depth": depth} if settings.criterion.facts else {}
        facts = {name: known[name] for name in settings.criterion.facts}
        candidates.append(
            Candidate(feature, outcome, split, table, *scores, blanks=blanks, facts=facts, moments=moments)
        )
    if stop == "no_split" and any(candidate.outcome != "no_split" for candidate in candidates):
        stop = "no_gain"
    search = encoded.rule.annotate(Search(tuple(candidates), stop), encoded.data, grower.search.best, chosen)
    drawn = grower.search.best.columns["drawn"]
    return attrs.evolve(search, candidates=tuple(own for own in search.candidates if drawn[own.feature]))


def _split_and_rows(encoded: EncodedSample, grower: Grower, lists: Ints, feature: int) -> tuple[Split, Ints, Ints]:
    """The split that the search found for a feature, the rows that it was scored on, and their branches."""
    data = encoded.data
    if not data.n_categories[feature]:
        return _numeric_split(encoded, grower, feature, lists[data.slot[feature]])
    rows = row_of(lists[-1])
    rows = rows[code_of(data, data.slot[feature], rows) >= 0]
    split, branches = _nominal_split(encoded, grower, feature, code_of(data, data.slot[feature], rows))
    return split, rows, branches


def _table(encoded: EncodedSample, grower: Grower, rows: Ints, branches: Ints, n_branches: int) -> Floats:
    """The criterion's table for these rows."""
    if grower.sums is not None:
        table = np.zeros((n_branches, len(grower.sums.signed)))
        np.add.at(table, branches, grower.sums.weighted[rows, : table.shape[1]])
        return table.reshape(len(table), encoded.n_groups, -1) if encoded.n_groups else table
    table = np.zeros((n_branches, len(encoded.sample.classes)))
    np.add.at(table, (branches, encoded.sample.labels[rows]), _weights(grower, rows))
    return table * encoded.data.class_factors


def _weights(grower: Grower, rows: Ints) -> Floats:
    values = grower.stack.weights.values
    return values[rows] if len(values) else np.ones(len(rows))


def _totals(encoded: EncodedSample, grower: Grower) -> Floats | None:
    if grower.sums is None:
        return None
    totals = grower.sums.node[: len(grower.sums.signed)].copy()
    return totals.reshape(encoded.n_groups, -1) if encoded.n_groups else totals


def _moments(targets: Floats, weights: Floats, branches: Ints, n_branches: int) -> Floats:
    steps, sizes = targets - targets[0], np.bincount(branches, weights, n_branches)
    means = np.bincount(branches, weights * steps, n_branches) / np.where(sizes > 0, sizes, 1)
    squares = np.bincount(branches, weights * (steps - means[branches]) ** 2, n_branches)
    return np.column_stack([targets[0] + means, squares])


def _facts(encoded: EncodedSample, grower: Grower, feature: int, rows: Ints) -> dict[str, float]:
    data, found = encoded.data, grower.search.best.columns[feature]
    categories, cuts = 0, int(found.n_cuts)
    if data.n_categories[feature]:
        categories = len(np.unique(code_of(data, data.slot[feature], rows)))
        cuts = (
            2 ** (min(categories, MOST_COUNTED) - 1) - 1
            if grower.params.binary and not grower.params.random_cuts
            else 1
        )
    cost, share = float(data.cost[feature]), float(found.known_share)
    return {"column": feature, "cost": cost, "cuts": cuts, "categories": categories, "known_share": share}


def _numeric_split(encoded: EncodedSample, grower: Grower, feature: int, entries: Ints) -> tuple[Split, Ints, Ints]:
    """The split, the rows that were scored, and their branches."""
    entries, found = np.sort(entries), grower.search.best.columns[feature]  # the node's own split has regrouped them
    rows, blank = row_of(entries), rank_of(entries) == MISSING_RANK
    branches = np.where(blank, found.missing_branch, np.arange(len(rows)) >= found.cut)
    split: Split = IsMissing(feature)
    if not blank[found.cut]:
        around = rows[found.cut - 1 : found.cut + 1, None]
        threshold = thresholds_between(encoded, np.array([feature]), around, np.array([found.position]))
        learnt = int(found.missing_branch) if found.missing_branch >= 0 else None
        split = as_groups(Threshold(feature, float(threshold[0]), learnt), encoded.features)
    return split, rows[branches >= 0], branches[branches >= 0]


def _nominal_split(encoded: EncodedSample, grower: Grower, feature: int, codes: Ints) -> tuple[Split, Ints]:
    categories, blank = encoded.features[feature].categories or (), encoded.data.blank_code[feature]
    present, has_blanks = np.unique(codes[codes != blank]), blank in codes
    if grower.params.binary:
        group = grower.search.best.group[encoded.data.first_category[feature] :]
        groups = [[categories[code] for code in present if group[code] == side] for side in (0, 1)]
        learnt = int(group[blank]) if has_blanks else None
        return Subset(feature, groups, learnt) if groups[1] else IsMissing(feature), group[codes]
    listed = np.arange(len(categories)) if len(categories) <= MAX_EMPTY_BRANCHES else present
    split = Multiway(feature, [categories[code] for code in listed], len(listed) if has_blanks else None)
    return split if len(listed) > 1 else IsMissing(feature), np.searchsorted(listed, codes)
