"""The benchmark's numeric data, and the check that we grow scikit-learn's tree on it."""

import numpy as np
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier

import dichotome

SCIKIT_LEARN_NAMES = {"information_gain": "entropy", "gini": "gini"}


def synthetic(rows: int, classes: int) -> tuple[np.ndarray, np.ndarray]:
    """20 columns, 10 of them informative. The values fit float32, so that every learner sees the same ones."""
    features, labels = make_classification(rows, 20, n_informative=10, n_classes=classes, random_state=0)
    return features.astype(np.float32).astype(np.float64), labels


def as_columns(features: np.ndarray, labels: np.ndarray) -> dict[str, np.ndarray]:
    return {f"x{j}": column for j, column in enumerate(features.T)} | {"y": labels}


def compare_with_scikit_learn(features: np.ndarray, labels: np.ndarray, criterion: str) -> tuple[int, int]:
    """Walk both trees from the root, and count the splits that are the same and those that tie.

    scikit-learn settles ties at random, so the walk stops at each. A split that is worse in either tree fails.
    """
    ours = dichotome.fit(as_columns(features, labels), criterion=criterion)
    theirs = DecisionTreeClassifier(criterion=SCIKIT_LEARN_NAMES[criterion], random_state=0).fit(features, labels).tree_
    counts = np.rint(theirs.value[:, 0] * theirs.n_node_samples[:, None])
    score = dichotome.find(dichotome.Criterion, criterion)
    same, tied, pairs = 0, 0, [(0, 0)]
    while pairs:
        number, other = pairs.pop()
        node, children = ours.nodes[number], [theirs.children_left[other], theirs.children_right[other]]
        assert (node.split is None) == (children[0] < 0), "one tree has a leaf where the other splits"
        if node.split is None:
            continue
        table = ours.flat.counts[list(node.children)]
        if node.split.feature == theirs.feature[other] and (table == counts[children]).all():
            same += 1
            pairs += zip(node.children, children, strict=True)
        else:
            assert abs(score(table) - score(counts[children])) < 1e-9, "one tree has a worse split"
            tied += 1
    return same, tied
