import warnings

import numpy as np
import pytest

import dichotome
from dichotome import Notice, OptionError
from dichotome.plot import plot_tree


def noisy(seed, rows=100):
    x, z, noise = np.random.default_rng(seed).normal(size=(3, rows))
    return {"x": x, "z": z, "y": (x + noise > 0).astype(int)}


@pytest.mark.parametrize("options", [{}, {"preset": "extra_trees"}, {"task": "regression"}])
def test_a_forests_training_rows_are_recognised_and_new_rows_are_not(options):
    forest = dichotome.fit(noisy(0), "y", **{"preset": "forest", "trees": 5} | options)
    with pytest.warns(Notice, match="the forest's training rows"):
        dichotome.evaluate(forest, noisy(0))
    with warnings.catch_warnings(action="error"):
        for seed, rows in enumerate((20, 100, 100, 1000), 1):
            dichotome.evaluate(forest, noisy(seed, rows))


def test_cross_validation_says_that_the_leaves_are_a_forests():
    result = dichotome.cross_validate(noisy(0, 20), "y", preset="forest", trees=2, folds=2)
    assert "leaves on average, in a forest of 2 trees" in str(result)


def test_a_picture_and_an_explanation_ask_for_one_tree():
    forest = dichotome.fit(noisy(0, 20), "y", preset="forest", trees=2)
    for use in (plot_tree, lambda model: dichotome.explain_row(model, {"x": 1, "z": 0})):
        with pytest.raises(OptionError, match=r"forest\.trees\[N\]"):
            use(forest)
