"""Growing many trees from one encoded sample. A tree depends on the seed and its number, and on nothing else."""

import threading
from collections.abc import Callable
from functools import partial

import attrs
import numpy as np

from dichotome.data.arrays import Array, Floats, Ints
from dichotome.data.sample import Sample
from dichotome.engine.binning import bin_few_values
from dichotome.engine.build.assembly import assemble
from dichotome.engine.build.driver import encode_on_threads, start_at_root, thread_count
from dichotome.engine.build.grower import Grower
from dichotome.engine.build.output import used_part
from dichotome.engine.encoding import EncodedSample
from dichotome.engine.entries import row_of
from dichotome.engine.scorer import CriterionScorer
from dichotome.engine.seeds import root_seed
from dichotome.engine.settings import Settings
from dichotome.model import Tree
from dichotome.native import Kernel, no_alloc
from dichotome.native.threads import abandoned, run_on_threads

_CELLS_PER_BATCH = 1_000_000
"""Small trees are grown and assembled several at a time, which shares the cost of the Python around them."""


@attrs.frozen(eq=False)
class BaggedTree:
    number: int
    tree: Tree
    """Unpruned. Its features have the categories of the whole sample."""
    draws: Array
    """How often each row was drawn."""


def grow_trees(sample: Sample, settings: Settings, scorer: CriterionScorer, take: Callable[[BaggedTree], None]) -> int:
    """Give each of `settings.trees` trees to `take`, in any order, on the thread that grew it.

    Returns the number of threads that the job was worth.
    """
    assert settings.trees
    encoded = encode_on_threads(sample, settings)
    first = start_at_root(bin_few_values(encoded, settings), settings, scorer, trees=settings.trees)
    unbinned = attrs.evolve(encoded, lists=np.empty(0, np.int64))
    cells = len(sample) * len(sample.table.columns)
    threads = min(thread_count(settings, cells * settings.trees), settings.trees)
    size = max(_CELLS_PER_BATCH // max(cells, len(sample)), 1) if first.compiled else 1
    size = min(size, -(-settings.trees // threads))
    waiting = iter([range(start, min(start + size, settings.trees)) for start in range(0, settings.trees, size)])
    lock = threading.Lock()

    def next_batch() -> range | None:
        with lock:
            return None if abandoned() else next(waiting, None)

    def work(grower: Grower, until_compiled: bool = False) -> None:
        while not (until_compiled and grower.compiled) and (numbers := next_batch()):
            for bagged in _grow_batch(grower, settings, numbers, unbinned):
                take(bagged)

    length = encoded.lists.shape[1] * size + 1
    grower = first.idle_copy(length)
    del first, encoded
    work(grower, until_compiled=True)
    if grower.compiled:
        others = [grower.idle_copy(length) for _ in range(0 if scorer.uncompiled else threads - 1)]
        run_on_threads([partial(work, own) for own in (grower, *others)])
    return threads


def _grow_batch(grower: Grower, settings: Settings, numbers: range, unbinned: EncodedSample) -> list[BaggedTree]:
    encoded, seed = grower.encoded, int(settings.seed)
    size, lists = len(encoded.sample), grower.stack.lists
    draws, ends = np.full((len(numbers), size), not settings.bootstrap, np.uint8), np.empty(len(numbers), np.int64)
    if settings.bootstrap:  # each tree has its own stretch of one stream
        random = np.random.Generator(np.random.PCG64(seed).advance(numbers.start * size))
        _count_draws.sized(draws.size)(random.random(draws.shape), draws)
    _keep_drawn.sized(draws.size * len(lists))(encoded.lists, draws, lists, ends)
    grower.begin_trees([root_seed(seed, number) for number in numbers], ends, draws)
    grower.finish()
    trees = assemble(unbinned, used_part(grower.out), settings.criterion, draws)
    return list(map(BaggedTree, numbers, trees, draws))


@Kernel
@no_alloc
def _count_draws(uniform: Floats, draws: Array) -> None:
    for tree in range(len(draws)):
        for i in range(draws.shape[1]):
            draws[tree, int(uniform[tree, i] * draws.shape[1])] += 1


@Kernel
@no_alloc
def _keep_drawn(sorted_lists: Ints, draws: Array, lists: Ints, ends: Ints) -> None:
    """Lay the trees' rows side by side in `lists`, still sorted, and note where each tree's end.

    Branchless, so it needs one spare place.
    """
    for slot in range(len(lists)):
        source, target, place = sorted_lists[slot, : draws.shape[1]], lists[slot], 0
        for tree in range(len(draws)):
            own = draws[tree]
            for i in range(len(source)):
                entry = target[place] = source[i]
                place += int(own[row_of(entry)] > 0)
            ends[tree] = place
