"""Growing a whole tree: in short steps, so that Ctrl-C is heard, and on several threads when that pays."""

import math
import os
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from dichotome.grow.assembly import assemble
from dichotome.grow.categories import MAX_EXHAUSTIVE
from dichotome.grow.encoding import Encoded, encode
from dichotome.grow.grower import Grower, root_task, rules_for
from dichotome.grow.scorer import Scorer
from dichotome.grow.settings import Settings
from dichotome.grow.state import END, START
from dichotome.sample import Sample
from dichotome.tree import Tree

_PLAIN_SECONDS_PER_CELL = 1e-5
_CELLS_PER_PLAIN_STEP = 5_000
_CELLS_PER_STEP = 1_000_000
_CELLS_WORTH_A_THREAD = 20_000


def grow(sample: Sample, settings: Settings) -> Tree:
    """The unpruned tree. Every row must have a weight above 0."""
    cells = len(sample) * len(sample.table.columns)
    threads = max(min(settings.threads or _cores(), cells // (4 * _CELLS_WORTH_A_THREAD)), 1)
    if threads == 1:
        encoded = encode(sample, settings)
    else:
        with ThreadPoolExecutor(threads) as pool:
            encoded = encode(sample, settings, pool.map)
    first = start(encoded, settings)
    growers = [first]
    while len(first.waiting):
        first.compile_if_worthwhile()  # a tree can turn out far deeper than its size suggested
        if first.scorer.callback:
            # Ctrl-C would be lost inside a callback, so leave the main thread free to hear it.
            _grow_on_threads(growers, 1)
        elif first.compiled and threads > 1:
            _grow_on_threads(growers, threads)
        else:
            first.step(_rows(first, _CELLS_PER_STEP if first.compiled else _CELLS_PER_PLAIN_STEP))
    return assemble(encoded, growers)


def start(encoded: Encoded, settings: Settings, every_best: bool = False) -> Grower:
    """A grower at the root, compiled if the job looks worth it."""
    sample, data = encoded.sample, encoded.data
    scorer, rules = Scorer(settings.criterion), rules_for(settings, every_best)
    task = root_task(len(sample), settings.seed)
    grower = Grower(scorer, rules, data, len(sample.classes), encoded.lists, encoded.weights, task)
    cells = len(sample) * len(data.slot)
    if rules.binary and len(sample.classes) > 2:
        cells += sum(2 ** min(count, MAX_EXHAUSTIVE) for count in data.n_categories.tolist())
    levels = min(math.log2(len(sample)) / 2, rules.max_depth)
    grower.compile_if_worthwhile(cells * levels * _PLAIN_SECONDS_PER_CELL)
    return grower


def _grow_on_threads(growers: list[Grower], threads: int) -> None:
    pool = ThreadPoolExecutor(threads)
    ready, running = list(growers), dict[Future[None], Grower]()
    try:
        while ready or running:
            for grower in ready:  # this also visits the forks that it appends
                if len(ready) + len(running) < threads and (fork := _fork(grower, len(growers))):
                    growers.append(fork)
                    ready.append(fork)
            # While a thread is idle, come back soon to find it work.
            cells = _CELLS_PER_STEP if len(ready) + len(running) == threads else 4 * _CELLS_WORTH_A_THREAD
            running |= {pool.submit(grower.step, _rows(grower, cells)): grower for grower in ready}
            ready = []
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                future.result()
                grower = running.pop(future)
                if len(grower.waiting):
                    ready.append(grower)
                else:
                    grower.release()
    finally:
        growers[0].scorer.cancelled = True
        pool.shutdown()


def _fork(grower: Grower, number: int) -> Grower | None:
    """A new grower for the largest waiting subtree, if that is worth a thread and is not the only one."""
    sizes = grower.waiting[:, END] - grower.waiting[:, START]
    if len(sizes) > 1 and sizes.max() >= _rows(grower, _CELLS_WORTH_A_THREAD):
        return grower.fork(int(sizes.argmax()), number)
    return None


def _rows(grower: Grower, cells: int) -> int:
    return cells // max(len(grower.data.slot), 1) + 1


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
