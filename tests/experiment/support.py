"""Small studies for tests."""

import csv
import sqlite3
from contextlib import closing

import numpy as np

from dichotome.experiment import Study, run_study

LEARNERS = '[learners.gain]\ncriterion = "information_gain"\n[learners.gini]\ncriterion = "gini"\n'

PLUGIN = """
from dichotome import Criterion, entropy, hookimpl, impurity_drop

def mine(counts):
    return SIGN * impurity_drop(counts, entropy)

SIGN = 1

@hookimpl
def dichotome_criteria():
    return [Criterion("mine", mine)]
"""


def noisy(seed=0, rows=24):
    random = np.random.default_rng(seed)
    x, z = random.integers(0, 8, (2, rows))
    y = np.where(x + random.integers(0, 5, rows) > 5, "yes", "no")
    return {"x": x.tolist(), "z": z.tolist(), "c": random.choice(list("uvw"), rows).tolist(), "y": y.tolist()}


def write_csv(path, columns):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
    return path


def write_study(folder, keys="folds = 3\ntie_seeds = 0", learners=LEARNERS, datasets='["a.csv"]'):
    if not (folder / "a.csv").exists():
        write_csv(folder / "a.csv", noisy())
    (folder / "study.toml").write_text(f"datasets = {datasets}\n{keys}\n{learners}", encoding="utf-8")
    return folder / "study.toml"


def run_small(folder, **keys):
    given = {"datasets": {"a": noisy()}, "learners": {"gain": {}}, "folds": 3, "tie_seeds": 0} | keys
    return run_study(Study(**given), folder, jobs=1)


def read_rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def scores_in(folder):
    """results.csv without the times."""
    return [row | {"seconds": None} for row in read_rows(folder / "results.csv")]


def stored(folder):
    try:
        with closing(sqlite3.connect(f"{(folder / 'runs.sqlite').as_uri()}?mode=ro", uri=True)) as store:
            return store.execute("SELECT count(*) FROM runs").fetchone()[0]
    except sqlite3.OperationalError:
        return 0
