"""Scoring each row by the trees that did not draw it."""

from collections.abc import Sequence
from functools import partial

import attrs
import numpy as np

from dichotome.data.arrays import Array, Floats, Ints
from dichotome.data.sample import Sample
from dichotome.model import Tree
from dichotome.model.flat import side_by_side
from dichotome.model.inputs import Inputs
from dichotome.model.walk import Walks
from dichotome.native import Kernel, no_alloc
from dichotome.native.threads import run_on_threads

_ANSWERS_PER_BATCH = 100_000
"""Small trees are walked several at a time, which shares the cost of the Python around them."""


def out_of_bag(
    sample: Sample, positions: Ints, trees: Sequence[Tree], drawn: Sequence[Array], threads: int
) -> dict[str, float]:
    """Scores by metric, over the rows that some tree did not see. Empty if there are none.

    `drawn` has a bit for each of the training rows, which lie at `positions`. No tree saw the sample's other rows.
    """
    if trees[0].task != sample.task:
        return {}
    if len(positions) < len(sample):  # the others that have any weight go last, where the bits are padded with 0
        others = np.setdiff1d(np.flatnonzero(sample.weights), positions, assume_unique=True)
        sample = sample.take(np.append(positions, others))
    totals, votes = _votes(sample, trees, drawn, threads)
    if not (scored := votes > 0).any():
        return {}
    answers, weights = totals[scored] / votes[scored, None], sample.weights[scored]
    if sample.targets is None:
        right = trees[0].decide(answers) == sample.labels[scored]
        return {"accuracy": float(np.average(right, weights=weights))}
    truth = sample.targets[scored]
    error = float(np.average((truth - answers[:, 0]) ** 2, weights=weights))
    variance = float(np.average((truth - np.average(truth, weights=weights)) ** 2, weights=weights))
    return {"rmse": error**0.5} | ({"r2": 1 - error / variance} if np.ptp(truth) and variance else {})


def _votes(sample: Sample, trees: Sequence[Tree], drawn: Sequence[Array], threads: int) -> tuple[Floats, Floats]:
    """Each row's sum of answers, and their number. They are added in the trees' order, since sums round."""
    features = trees[0].features
    rows = next(Inputs.read(sample.table, features, range(len(features))).chunks(len(sample)))
    totals, votes = np.zeros((len(sample), len(sample.classes) or 1)), np.zeros(len(sample))
    size, n_walks = max(_ANSWERS_PER_BATCH // totals.size, 1), len(trees) * len(sample) // 3
    jobs = [
        partial(_answers, trees[first : first + size], drawn[first : first + size], rows, n_walks)
        for first in range(0, len(trees), size)
    ]
    for first in range(0, len(jobs), threads):
        for chosen, answers in run_on_threads(jobs[first : first + threads]) if threads > 1 else [jobs[first]()]:
            _add_rows.sized(answers.size)(answers, chosen, totals, votes)
    return totals, votes


def _answers(trees: Sequence[Tree], drawn: Sequence[Array], rows: Floats, n_walks: int) -> tuple[Ints, Floats]:
    """Each tree's unseen rows, and its answers. A copy is walked, so that the trees keep nothing that a walk caches."""
    owners, chosen = np.divmod(np.flatnonzero(np.unpackbits(drawn, axis=1, count=len(rows)) == 0), len(rows))
    if not len(chosen):
        return chosen, np.empty((0, 1))
    flat, roots = side_by_side([tree.flat for tree in trees])
    counted = all(tree.values is None for tree in trees)
    values = None if counted else np.concatenate([attrs.evolve(tree).node_values for tree in trees])
    whole = attrs.evolve(trees[0], flat=flat, values=values)
    return chosen, whole._answers(rows, n_walks, Walks(chosen, roots.astype(np.int64)[owners]))


@Kernel
@no_alloc
def _add_rows(answers: Floats, rows: Ints, totals: Floats, votes: Floats) -> None:
    for i in range(len(rows)):
        votes[rows[i]] += 1
        for k in range(totals.shape[1]):
            totals[rows[i], k] += answers[i, k]
