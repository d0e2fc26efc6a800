import pickle

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import ensemble
from sklearn.linear_model import Ridge

import dichotome
from dichotome import Feature, Forest, Node, Subset, Threshold, Tree
from dichotome.testing.trees import forests, rows

FEATURES = [Feature("x"), Feature("y"), Feature("unused", ["a", "b"])]
ROWS = {"x": [0.0, 2.0, None], "y": [0.0, 0.0, 5.0]}


def stump(feature, left, right, **rule):
    root = Node(np.add(left, right).tolist(), Threshold(feature, 1.0), [1, 2], **rule)
    return Tree.from_nodes([root, Node(left), Node(right)], FEATURES, ["no", "yes"], target="play")


@pytest.fixture
def forest():
    trees = [stump(0, [4, 0], [1, 3], on_missing="blend"), stump(1, [2, 3], [0, 5]), stump(1, [2, 3], [5, 0])]
    return Forest.from_trees(trees, {"out_of_bag": {"accuracy": 0.75}})


def test_answers_are_averaged_and_the_label_is_not_a_vote(forest):
    assert forest.predict_proba(ROWS)[:, 0] == pytest.approx([1.8 / 3, 1.05 / 3, 1.625 / 3])
    assert [tree.predict(ROWS)[0] for tree in forest.trees] == ["no", "yes", "yes"]
    assert forest.predict(ROWS).tolist() == ["no", "yes", "no"]


def test_costs_choose_the_label_from_the_mean_and_reach_the_trees(forest):
    costly = attrs.evolve(forest, costs=np.array([[0, 1], [1.3, 0]]))
    assert costly.predict(ROWS).tolist() == ["no", "yes", "yes"]
    assert costly.trees[1].costs is costly.costs


def test_a_forest_prints_a_summary(forest):
    assert str(forest).splitlines() == [
        "Forest for play: 3 trees, 6 leaves in all, depth up to 1",
        "Out of bag: accuracy 0.75",
        "Columns by importance: y (67%), x (33%)",
    ]
    assert pickle.loads(pickle.dumps(forest)) == forest != forest.trees[0]


def test_a_file_is_read_and_scored_by_a_forest(forest, tmp_path):
    (path := tmp_path / "rows.csv").write_text("y,x,play\n0,0,no\n0,2,yes\n5,,yes\n")
    matrix = dichotome.evaluate(forest, dichotome.read_table(path, like=forest))
    assert matrix.counts.tolist() == [[1, 0], [1, 1]]


def test_trees_over_different_columns_make_no_forest(forest):
    other = Tree.from_nodes([Node([1, 1])], FEATURES[:2], ["no", "yes"])
    with pytest.raises(dichotome.OptionError, match="Tree 1 has other features"):
        Forest.from_trees([forest.trees[0], other])


@pytest.mark.parametrize("task", ["Classifier", "Regressor"])
@pytest.mark.parametrize("kind", ["RandomForest", "ExtraTrees", "Bagging"])
def test_an_imported_ensemble_predicts_as_scikit_learn_does(kind, task):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(800, 4)).round(1)
    y = np.digitize(x[:, 0] + x[:, 1] + rng.normal(size=800), [-1, 1]) * 10
    y[0] = 5  # a class that some samples lack
    x[rng.random(x.shape) < 0.1] = np.nan
    model = getattr(ensemble, kind + task)(n_estimators=4, max_features=3, random_state=0).fit(x[:60], y[:60])
    forest = dichotome.from_sklearn(model)
    if task == "Classifier":
        assert forest.classes == (0, 5, 10, 20)
        assert forest.predict_proba(x) == pytest.approx(model.predict_proba(x), abs=1e-12)
    assert forest.predict(x) == pytest.approx(model.predict(x), abs=1e-12)


def test_bagging_of_other_models_is_refused():
    with pytest.raises(dichotome.OptionError, match="made of Ridges"):
        dichotome.from_sklearn(ensemble.BaggingRegressor(Ridge(), 2).fit(np.eye(4), np.arange(4)))


def in_bulk(model, columns):
    """Among many rows, which take the shortcuts."""
    many = {name: values * 20 for name, values in columns.items()}
    return model.predict_values(many, quiet=True)[: len(next(iter(columns.values())))]


@settings(max_examples=40)
@given(st.data(), forests())
def test_a_row_gets_the_same_answer_among_many(data, forest):
    columns = data.draw(rows(forest))
    assert np.array_equal(in_bulk(forest, columns), forest.predict_values(columns, quiet=True))


@pytest.mark.parametrize("last", [60, 61, 62, 63, 64])
@pytest.mark.parametrize(("default", "otherwise"), [(None, 0.5), (0, 0.0), (1, 1.0)])
def test_sets_hold_categories_on_both_sides_of_a_machine_word(last, default, otherwise):
    names, rule = [str(code) for code in range(70)], "stop" if default is None else "default"
    nodes = [Node([1, 1], Subset(0, [["0"], [names[last]]]), [1, 2], (), rule, default), Node([1, 0]), Node([0, 1])]
    tree = Tree.from_nodes(nodes, [Feature("c", names)], ["a", "b"])
    expected = [0.0 if code == 0 else 1.0 if code == last else otherwise for code in range(72)]
    for compiled in (False, True):
        with dichotome.compiling(compiled):
            assert in_bulk(tree, {"c": [*names, None, "new"]})[:, 1].tolist() == expected


def test_many_rows_and_trees_are_answered_in_blocks_as_scikit_learn_answers_them():
    x = np.random.default_rng(0).normal(size=(25_000, 30)).astype(np.float32)
    model = ensemble.RandomForestRegressor(13, max_features=3, random_state=0).fit(x[:200], x[:200, 0])
    assert dichotome.from_sklearn(model).predict(x) == pytest.approx(model.predict(x), abs=1e-12)
