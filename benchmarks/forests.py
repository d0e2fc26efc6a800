"""Random forests: time against scikit-learn, YDF and ranger, two threads against one, and peak memory."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from benchmarks.in_process import ROWS, external, one_hot, ours, read
from benchmarks.peers import Ranger
from benchmarks.processes import python
from benchmarks.same_tree import as_columns, synthetic
from benchmarks.timing import Runner, compare, one_core, print_row, timed
from dichotome import Forest, fit, prepare

TREES = 10

# Linux gives both figures in kB. The idle process has grown a small forest, so its code is loaded.
MEMORY_SCRIPT = """
import sys, numpy
def memory(field):
    return int(open("/proc/self/status").read().split(field)[1].split()[0]) * 1024
def fit(data):
    if sys.argv[2] == "ours":
        import dichotome
        with dichotome.compiling(True):
            return dichotome.fit(data, preset="forest", threads=1)
    from sklearn.ensemble import RandomForestClassifier
    return RandomForestClassifier(random_state=0).fit(data[:, :-1], data[:, -1])
fit(numpy.array(numpy.load(sys.argv[1], mmap_mode="r")[:50]))
idle = memory("VmRSS:")
fit(numpy.load(sys.argv[1]))
print(memory("VmHWM:") - idle)
"""


def scikit_learn(features: object, labels: object, trees: int, **options: object) -> Runner:
    model = RandomForestClassifier(trees, random_state=0, **options)
    return timed(partial(model.fit, features, labels), lambda fitted: sum(tree.get_n_leaves() for tree in fitted))


def ydf_forest(table: dict[str, np.ndarray]) -> Runner:
    import ydf

    learner = ydf.RandomForestLearner(
        label="y", num_trees=TREES, min_examples=1, max_depth=-1, num_candidate_attributes=4, num_threads=1
    )
    return timed(lambda: learner.train(table, verbose=0), lambda model: (model.num_nodes() + TREES) // 2)


def forests(rounds: int) -> None:
    with Ranger() as ranger:
        for classes in (2, 7):
            features, labels = synthetic(ROWS, classes)
            table = as_columns(features, labels)
            peers = {
                "scikit-learn": scikit_learn(features, labels, TREES),
                "ranger": external(ranger, prepare(table), str(TREES)),
            }
            work, own = f"Forest of {TREES}, {classes} classes", partial(ours, table, preset="forest", trees=TREES)
            compare(f"{work}, gini", own(), peers, rounds, 0.05)
            peers = {"YDF": ydf_forest(table)}  # it has no Gini, and its trees are about a tenth smaller
            compare(f"{work}, information_gain", own(criterion="information_gain"), peers, rounds, 0.15)


def forest_threads(rounds: int) -> None:
    for classes in (2, 7):
        table = as_columns(*synthetic(ROWS, classes))
        one, two = (ours(table, threads, preset="forest", trees=2 * TREES) for threads in (1, 2))
        compare(f"Forest of {2 * TREES}, two threads, {classes} classes", two, {"our one thread": one}, 2 * rounds, 0)


def public_forests(folder: Path, rounds: int) -> None:
    for name, repeats in (("adult", rounds), ("credit-g", 3 * rounds)):
        frame = read(folder, name)
        peers = {
            "scikit-learn, one-hot": scikit_learn(*one_hot(frame), 100),
            "the same, with its out-of-bag score": scikit_learn(*one_hot(frame), 100, oob_score=True),
        }
        with one_core():
            compare(f"Forest of 100 on {name}", ours(frame, preset="forest"), peers, repeats, None)


def forest_prediction(rounds: int) -> None:
    """Each round predicts with a copy of the forest, so nothing is kept from an earlier call."""
    features, labels = synthetic(ROWS + ROWS // 4, 2)
    new, training, labels = features[:ROWS], features[ROWS:], labels[ROWS:]
    forest = fit(as_columns(training, labels), preset="forest")
    model = RandomForestClassifier(random_state=0).fit(training, labels)
    own = timed(lambda: Forest.from_trees(forest.trees).predict(new), lambda _: forest.n_leaves)
    peer = timed(lambda: model.predict(new), lambda _: sum(tree.get_n_leaves() for tree in model))
    with one_core():
        compare("Predict 100,000 rows with 100 trees", own, {"scikit-learn": peer}, 3 * rounds, 0.05)


def forest_memory(rounds: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        np.save(path := f"{scratch}/data.npy", np.column_stack(synthetic(ROWS, 2)))
        own, theirs = (float(python("-c", MEMORY_SCRIPT, path, who)) / 1e6 for who in ("ours", "theirs"))
    work = "Forest of 100, 2 classes: peak memory, data included"
    print_row(work, "scikit-learn", f"{own:.0f} MB", f"{theirs:.0f} MB", f"**{theirs / own:.2f}**")
