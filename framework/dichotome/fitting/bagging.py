"""Collecting a forest's trees as threads finish them."""

import threading
from collections.abc import Callable

import attrs
import numpy as np

from dichotome.data import Feature
from dichotome.data.arrays import Array
from dichotome.data.sample import Sample
from dichotome.model import Tree
from dichotome.model.flat import flatten

Progress = Callable[[int, int], None]
"""Called with the number of trees that are finished, and the number wanted."""


class TreeCollector:
    """It takes trees in any order."""

    def __init__(self, wanted: int, progress: Progress | None) -> None:
        self._wanted, self._progress, self._lock = wanted, progress, threading.Lock()
        self._finished: dict[int, tuple[Tree, Array]] = {}

    def add(self, number: int, tree: Tree, draws: Array) -> None:
        drawn = np.packbits(draws)
        with self._lock:
            self._finished[number] = tree, drawn
            if self._progress:
                self._progress(len(self._finished), self._wanted)

    def in_order(self) -> tuple[tuple[Tree, ...], tuple[Array, ...]]:
        """The trees and, for each, as bits, the rows that it drew."""
        trees, drawn = zip(*map(self._finished.__getitem__, range(self._wanted)), strict=True)
        return trees, drawn


def drawn_rows(sample: Sample, draws: Array) -> Sample:
    """The rows that were drawn. Repeats become weight, so that a pruner never tests on a copy of a training row."""
    rows = np.flatnonzero(draws)
    return attrs.evolve(sample.take(rows), weights=sample.weights[rows] * draws[rows])


def with_features(tree: Tree, features: tuple[Feature, ...]) -> Tree:
    """The same tree over features that may have more categories."""
    if tree.features == features:
        return tree
    return attrs.evolve(tree, flat=flatten(tree.nodes, features), features=features)
