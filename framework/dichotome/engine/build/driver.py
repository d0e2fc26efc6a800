"""Growing a whole tree: in short steps, and on several threads when that pays."""

import math
import os
import threading
from collections.abc import Callable, Iterable
from functools import partial

import attrs
import numpy as np

from dichotome.data.sample import Sample
from dichotome.engine.build.assembly import assemble
from dichotome.engine.build.grower import Grower, growth_params, table_shape
from dichotome.engine.build.output import joined
from dichotome.engine.build.stack import PendingNode
from dichotome.engine.encoding import EncodedSample, encode, is_unordered
from dichotome.engine.scorer import CriterionScorer
from dichotome.engine.seeds import root_seed
from dichotome.engine.settings import Settings
from dichotome.engine.state import GrowthParams
from dichotome.model import Tree
from dichotome.native.threads import abandoned, interruptible, run_on_threads
from dichotome.plugin.criterion import Criterion

_PLAIN_SECONDS_PER_CELL = 1e-5
_CELLS_PER_THREAD_STEP = 300_000
_CELLS_WORTH_A_THREAD = 100_000


def grow(sample: Sample, settings: Settings, scorer: CriterionScorer, negligible: float = 0.0) -> Tree:
    """The unpruned tree. Every row must have a weight above 0.

    A node is not split if it has less than the share `negligible` of the root's errors, or of its sum of squares.
    """
    threads = thread_count(settings, len(sample) * len(sample.table.columns))
    encoded = encode_on_threads(sample, settings)
    first = start_at_root(encoded, settings, scorer, negligible=negligible)
    growers = [first]
    while len(first.pending):
        first.compile_if_worthwhile()  # a tree can turn out far deeper than its size suggested
        if first.compiled and threads > 1 and not scorer.uncompiled:
            growers += [first.spawn_worker(number) for number in range(1, threads)]
            _grow_on_threads(growers)
        elif first.compiled and not first.brief:
            interruptible(first.finish)  # one thread for all the steps, so that the cache stays warm
        else:
            first.step(first.rows_per_step())
    grown, encoded = joined([grower.out for grower in growers]), attrs.evolve(encoded, lists=np.empty(0, np.int64))
    del first, growers  # the lists are as large as the data, and a large tree needs their memory
    return assemble(encoded, grown, settings.criterion)[0]


def thread_count(settings: Settings, cells: int) -> int:
    return max(min(settings.threads or _cores(), cells // _CELLS_WORTH_A_THREAD), 1)


def encode_on_threads(sample: Sample, settings: Settings) -> EncodedSample:
    cells = len(sample) * sum(not is_unordered(column) for column in sample.table.columns)
    if cells < _CELLS_WORTH_A_THREAD:
        return encode(sample, settings)
    return encode(sample, settings, partial(_map_on_threads, thread_count(settings, cells)))


def start_at_root(
    encoded: EncodedSample, settings: Settings, scorer: CriterionScorer, negligible: float = 0, trees: int = 1
) -> Grower:
    """A grower at the root, compiled if the job, of so many trees, looks worth it."""
    sample, data = encoded.sample, encoded.data
    if negligible:
        negligible *= _root_errors(sample, settings.criterion)
    params = growth_params(settings, encoded, negligible)
    grower = Grower(encoded, scorer, _with_tried_shortcuts(params, encoded, scorer))
    root = PendingNode.zeros(1)[0]
    root.end, root.parent, root.seed = len(sample), -1, root_seed(settings.seed, 0)
    grower.begin(root)
    cells = len(sample) * len(data.slot)
    if params.binary and not grower.params.ordered_subsets and (len(sample.classes) > 2 or encoded.sums):
        cells += sum(2 ** min(count, params.max_exhaustive) for count in data.n_categories[~data.binned].tolist())
    levels = min(math.log2(len(sample)) / 2, params.max_depth)
    grower.compile_if_worthwhile(trees * cells * levels * _PLAIN_SECONDS_PER_CELL)
    return grower


def _root_errors(sample: Sample, criterion: Criterion) -> float:
    """0 if the criterion has its own answer or risk, of which the builder knows nothing."""
    own = criterion.statistics
    if own and (own.answer or own.loss or own.risk):
        return 0.0
    if sample.targets is not None:
        return float(sample.weights @ (sample.targets - np.average(sample.targets, weights=sample.weights)) ** 2)
    counts = np.bincount(sample.labels, sample.weights)
    return float(counts.sum() - counts.max())


def _with_tried_shortcuts(params: GrowthParams, encoded: EncodedSample, scorer: CriterionScorer) -> GrowthParams:
    """Keep the declared properties that this sample has a use for, and that survive a trial."""
    coded, shape = encoded.data.n_categories > 0, table_shape(encoded, params)._replace(branches=2)
    sums, nominal = encoded.sums, coded & ~encoded.data.binned
    subsets = params.binary and (shape.classes == 2 if sums is None else sums.order > 0) and bool(nominal.any())
    boxes = sums is None or (sums.statistics.shape[1] == 2 and sums.size_column == 0)
    convex = params.convex and boxes and not coded.all() and scorer.trusts("convex", shape)
    # With two classes, a box has few corners. With few rows, the trial costs more than it saves.
    bounds = convex and sums is None and shape.classes > 2 and shape.digits > 2 and not params.random_cuts
    return params._replace(
        convex=convex,
        by_impurity=bounds and scorer.trusts_impurity(shape),
        ordered_subsets=params.ordered_subsets and subsets and scorer.trusts("ordered_subsets", shape),
    )


def _map_on_threads(threads: int, function: Callable[[int], None], items: Iterable[int]) -> list[None]:
    """Even one thread is of use: it leaves the main one free for Ctrl-C during a long sort."""
    remaining = iter(items)

    def work() -> None:
        for item in remaining:
            if not abandoned():
                function(item)

    return run_on_threads([work] * threads)


def _grow_on_threads(growers: list[Grower]) -> None:
    """Between its steps, a grower gives its largest pending subtree to one that has run out of work."""
    change = threading.Condition()
    idle: list[Grower] = []

    def work(grower: Grower) -> None:
        while not abandoned():
            with change:
                if not len(grower.pending):
                    idle.append(grower)
                    change.notify_all()
                    change.wait_for(lambda: len(grower.pending) or len(idle) == len(growers) or abandoned())
                    if not len(grower.pending):
                        return
                elif idle and len(grower.pending) > 1:
                    grower.give_largest(idle.pop())
                    change.notify_all()
            grower.step(grower.rows_per_step(_CELLS_PER_THREAD_STEP))

    try:
        run_on_threads([partial(work, grower) for grower in growers])
    finally:
        with change:
            change.notify_all()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
