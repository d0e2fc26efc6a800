"""Timing Dichotome and its peers in turn, and printing the ratios."""

import gc
import os
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple


class Run(NamedTuple):
    seconds: float
    leaves: float | None = None


Runner = Callable[[], Run]


def timed(work: Callable[[], object], leaves: Callable[[object], float] | None = None) -> Runner:
    def run() -> Run:
        gc.collect()
        start = time.perf_counter()
        result = work()
        return Run(time.perf_counter() - start, leaves and leaves(result))

    return run


@contextmanager
def one_core() -> Iterator[None]:
    """Give both sides the same core. We work on a new thread, which Linux would put on another, and cores differ."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def print_header() -> None:
    print("| Work | Against | Ours | Theirs | Ratio (least to greatest) | Leaves, ours and theirs |")
    print("|---|---|--:|--:|--:|--:|")


def print_row(work: str, peer: str, ours: str, theirs: str, ratio: str, leaves: str = "") -> None:
    print(f"| {work} | {peer} | {ours} | {theirs} | {ratio} | {leaves} |", flush=True)


def spread(ratios: Sequence[float]) -> str:
    median = statistics.median(ratios)
    form = ".2f" if median < 2 else ".1f"
    return f"**{median:{form}}** ({min(ratios):{form}} to {max(ratios):{form}})"


def compare(work: str, ours: Runner, peers: dict[str, Runner], rounds: int, same_size: float | None = 0.02) -> None:
    """Run ours and each peer in turn, `rounds` times, and print each peer's time over ours.

    Our first run is not timed, since it may compile. Leaf counts must agree within `same_size`, a fraction.
    """
    ours()
    results = [[run() for run in (ours, *peers.values())] for _ in range(rounds)]
    own, *others = zip(*results, strict=True)
    for peer, runs in zip(peers, others, strict=True):
        ratios = [theirs.seconds / mine.seconds for mine, theirs in zip(own, runs, strict=True)]
        sizes = own[0].leaves, runs[0].leaves
        if None not in sizes and same_size is not None and abs(sizes[0] / sizes[1] - 1) > same_size:
            raise SystemExit(f"{work}: we grew {sizes[0]} leaves and {peer} {sizes[1]}, so the times do not compare.")
        times = (duration(statistics.median(run.seconds for run in side)) for side in (own, runs))
        leaves = "" if None in sizes else f"{sizes[0]:,.0f}; {sizes[1]:,.0f}"
        print_row(work, peer, *times, spread(ratios), leaves)


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"
