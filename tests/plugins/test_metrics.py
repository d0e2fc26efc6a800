import math

import numpy as np
import pycm
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from matplotlib.mathtext import MathTextParser
from sklearn import metrics as sk

from dichotome import ConfusionMatrix, Metric, confusion_matrix, installed


def random_labels(seed, classes):
    """Labels in which the last class is, for some seeds, never predicted."""
    rng = np.random.default_rng(seed)
    truth, noise = rng.integers(classes, size=(2, 60))
    predicted = np.where(rng.random(60) < 0.4, truth, noise)
    return truth, np.minimum(predicted, classes - 2) if seed % 3 == 0 else predicted


def close_to(expected):
    return pytest.approx(math.nan if expected == "None" else expected, nan_ok=True, abs=1e-12)


def test_seven_labels_worked_by_hand():
    matrix = confusion_matrix([1, 1, -1, -1, -1, 1, 1], [1, -1, 1, -1, 1, 1, 1])
    values = [matrix.metric(name) for name in ("accuracy", "sensitivity", "specificity", "precision")]
    assert values == pytest.approx([0.5714, 0.75, 0.3333, 0.6], abs=5e-5)


def test_f1_is_zero_where_only_precision_is_undefined():
    matrix = confusion_matrix(["p", "p", "n", "n"], ["n"] * 4, positive="p")
    assert math.isnan(matrix.metric("precision"))
    assert matrix.metric("recall") == matrix.metric("f1") == 0


@pytest.mark.parametrize("name", ["specificity", "lr_plus", "balanced_accuracy", "g_mean", "mcc", "kappa"])
def test_one_class_leaves_these_undefined(name):
    assert math.isnan(confusion_matrix([1, 1], [1, 1]).metric(name))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("classes", [2, 3, 6])
@pytest.mark.parametrize("seed", range(4))
def test_agreement_with_scikit_learn(seed, classes):
    pair = random_labels(seed, classes)
    weighted = {"sample_weight": np.random.default_rng(seed).random(60) if seed % 2 else None}
    matrix = confusion_matrix(*pair, weights=weighted["sample_weight"])
    assert matrix.counts == pytest.approx(sk.confusion_matrix(*pair, **weighted))
    assert matrix.metric("accuracy") == close_to(sk.accuracy_score(*pair, **weighted))
    assert matrix.metric("balanced_accuracy") == close_to(sk.balanced_accuracy_score(*pair, **weighted))
    assert matrix.metric("kappa") == close_to(sk.cohen_kappa_score(*pair, **weighted))
    if len(set(pair[1])) > 1:  # otherwise scikit-learn gives 0 for 0/0
        assert matrix.metric("mcc") == close_to(sk.matthews_corrcoef(*pair, **weighted))
    for average in ["macro", "micro", "weighted"] + [None] * (classes == 2):
        options = {"average": average or "binary", **weighted}
        expected = sk.precision_recall_fscore_support(*pair, beta=0.5, zero_division=np.nan, **options)[:3]
        expected += (sk.f1_score(*pair, **options), sk.jaccard_score(*pair, **options))
        names = ("precision", "sensitivity", "fbeta:beta=0.5", "f1", "jaccard")
        assert tuple(matrix.metric(name, average) for name in names) == close_to(expected)


@pytest.mark.parametrize("classes", [2, 3, 6])
@pytest.mark.parametrize("seed", range(6))
def test_agreement_with_pycm(seed, classes):
    pair = random_labels(seed, classes)
    ours, theirs = confusion_matrix(*pair), pycm.ConfusionMatrix(*(labels.tolist() for labels in pair))
    codes = {"sensitivity": "TPR", "specificity": "TNR", "precision": "PPV", "npv": "NPV", "fpr": "FPR"}
    codes |= {"fnr": "FNR", "f1": "F1", "fbeta": "F2", "jaccard": "J", "lr_plus": "PLR", "lr_minus": "NLR"}
    codes |= {"g_mean": "GM", "mcc": "MCC", "accuracy": "ACC", "balanced_accuracy": "AUC"}
    for name, code in codes.items():
        expected = {label: close_to(value) for label, value in theirs.class_stat[code].items()}
        assert ours.per_class(name) == expected, name
    assert ours.metric("mcc") == close_to(theirs.Overall_MCC)
    assert ours.metric("kappa") == close_to(theirs.Kappa)
    assert ours.metric("specificity", "macro") == close_to(theirs.TNR_Macro)
    assert ours.metric("npv", "micro") == close_to(theirs.NPV_Micro)


CELLS = st.just(0.0) | st.integers(0, 10**9).map(float) | st.floats(1e-12, 1e12)


@given(st.integers(1, 5).flatmap(lambda size: arrays(np.float64, (size, size), elements=CELLS)))
def test_every_metric_stays_in_its_declared_range(counts):
    for result in ConfusionMatrix(counts, range(len(counts)), positive=0).report().results:
        low, high = result.metric.range
        values = [result.value, *result.per_class, *result.averages.values(), *(result.interval or ())]
        assert all(math.isnan(value) or low <= value <= high for value in values), result


def test_every_metric_prefers_the_better_matrix_in_its_declared_direction():
    better, worse = ConfusionMatrix([[9, 1], [2, 8]], (0, 1)), ConfusionMatrix([[6, 4], [5, 5]], (0, 1))
    for metric in installed(Metric):
        assert (better.metric(metric) > worse.metric(metric)) == metric.greater_is_better, metric.name


def test_every_formula_can_be_typeset():
    for metric in installed(Metric):
        assert MathTextParser("path").parse(f"${metric.formula}$").width > 0
