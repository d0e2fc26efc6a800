import json
import re

import attrs
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dichotome import (
    DataError,
    Feature,
    Multiway,
    Node,
    OptionError,
    Surrogate,
    Threshold,
    Tree,
    explain_row,
    fit,
)
from dichotome.testing.trees import rows, trees
from tests.explanation.support import prose, sums

FEATURES = [Feature("sky", ["fog", "rain", "sun"]), Feature("temp")]


def sky_tree(**rule):
    root = Node([3, 5], Multiway(0, ["rain", "sun"]), [1, 2], **rule)
    return Tree.from_nodes([root, Node([3, 2]), Node([0, 3])], FEATURES, ["a", "b"])


@pytest.mark.parametrize(
    ("rule", "row", "sentence"),
    [
        ({}, {"sky": "rain"}, "sky is rain, so take the branch sky = rain. - This is a leaf, with 5 rows"),
        ({}, {"sky": "snow"}, "sky is snow, which no training row had, so the row stops here"),
        ({}, {"sky": "fog"}, "sky is fog, which no training row at this node had"),
        ({"on_missing": "default", "default_branch": 1}, {}, "sky is missing, so take the default branch"),
        ({"on_missing": "blend"}, {"sky": None}, "P(b) = 0.625000 * 2/5 + 0.375000 * 3/3 = 0.625000"),
        (
            {"surrogates": [Surrogate(Threshold(1, 20), [1, 0])]},
            {"temp": 12},
            "A surrogate stands in: temp is 12, which points to the branch sky = sun.",
        ),
    ],
)
def test_each_way_of_leaving_a_node_is_told(rule, row, sentence):
    assert sentence in prose(explain_row(sky_tree(**rule), row).text())


@given(st.data())
def test_the_sums_along_the_path_give_the_trees_own_probabilities(data):
    tree = data.draw(trees())
    table = data.draw(rows(tree, 3))
    for row, expected in enumerate(tree.predict_proba(table)):
        why = explain_row(tree, table, row, digits=15, full=True)
        found = [sides[0] for sides in sums(why.text())]
        if tree.values is not None and not found:  # one node's own value needs no sum
            found = list(map(float, re.findall(r"^ +P\(.* = ([\d.]+)$", why.text(), re.M)))
        assert found == pytest.approx(expected[expected > 0].tolist(), abs=1e-9)
        assert json.loads(why.json())["probabilities"] == expected.tolist()
        assert why.label == tree.predict(table)[row]


def test_a_row_may_be_a_pandas_series():
    frame = pd.DataFrame({"x": [1.0, 2.0], "y": [0, 7]})
    assert explain_row(fit(frame), frame.iloc[1]).label == 7


def test_a_rows_own_class_is_told_if_it_has_one():
    table = {"sky": ["rain", "rain"], "y": ["b", None]}
    tree = attrs.evolve(sky_tree(), target="y")
    assert "In the data, its class is b." in explain_row(tree, table, 0).text()
    assert "In the data" not in explain_row(tree, table, 1).text()


def test_a_misspelt_column_is_not_taken_for_a_missing_one():
    with pytest.raises(DataError, match="Did you mean 'sky'"):
        explain_row(sky_tree(), {"Sky": "rain"})


def test_a_table_needs_a_row_that_it_has():
    for row, message in [(None, "Say which one"), (2, "rows 0 to 1"), (-1, "rows 0 to 1")]:
        with pytest.raises(OptionError, match=message):
            explain_row(sky_tree(), {"sky": ["rain", "sun"]}, row)


def test_an_empty_leaf_of_a_regression_tree_answers_with_its_parents_mean():
    tree = fit({"g": list("ppqqq"), "c": list("ababc"), "y": [1, 2, 50, 60, 70]}, task="regression")
    explanation = explain_row(tree, {"g": "p", "c": "c"})
    assert explanation.prediction == 1.5
    assert "No training row reached this leaf." in prose(explanation.text())
    assert "No training row reached this leaf." in explanation.html()
