"""What the tests share: the reference data, and a way to run the command line."""

import csv
import json
from functools import cache
from pathlib import Path

import attrs
import numpy as np
import pytest
from click.testing import CliRunner

from dichotome.cli import main

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
NO_REFERENCE_DATA = "the reference data is absent (see docs/benchmarks.md)"
WEATHER = ROOT / "examples/data/weather.csv"

DATASETS = [
    *("play-tennis", "contact-lenses", "car", "tic-tac-toe", "nursery", "mushroom", "vote", "soybean"),
    *("breast-cancer", "iris", "diabetes", "glass", "credit-g", "labor", "hypothyroid", "penguins", "adult"),
]


def shared(name):
    """A file of the reference data, which lies beside the checkout. The test skips where it is absent."""
    path = SHARED / name
    if not path.exists():
        pytest.skip(NO_REFERENCE_DATA)
    return path


def shared_json(name):
    return json.loads(shared(name).read_text(encoding="utf-8"))


@cache
def dataset(name):
    """A reference dataset as a dict of columns, with the class last. Read without our own readers."""
    numeric = shared_json("datasets/columns.json")[name]["numeric"]
    with shared(f"datasets/{name}.csv").open(newline="", encoding="utf-8") as file:
        columns = zip(*csv.reader(file), strict=True)
        return {
            header: [(float(cell) if header in numeric else cell) if cell else None for cell in cells]
            for header, *cells in columns
        }


def run(*arguments, input=None):
    """Run the command line in this process. The result has `exit_code`, `stdout` and `stderr`."""
    return CliRunner().invoke(main, [str(argument) for argument in arguments], input=input, catch_exceptions=False)


def drawn_rows(rows, seed, number):
    """The bootstrap sample of a forest's tree, as docs/forests.md defines it."""
    return np.sort((np.random.default_rng(seed).random((number + 1, rows))[number] * rows).astype(int))


def assert_same_splits(tree, other):
    """The trees are the same, but for rounding in their counts."""
    assert [attrs.evolve(node, counts=()) for node in tree.nodes] == [
        attrs.evolve(node, counts=()) for node in other.nodes
    ]
    assert tree.flat.counts == pytest.approx(other.flat.counts, abs=1e-9)
