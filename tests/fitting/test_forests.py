"""Bagging, random forests and extra trees."""

import itertools
from collections import Counter

import numpy as np
import pytest
from scipy.stats import entropy

import dichotome
from dichotome.errors import OptionError
from tests.support import drawn_rows


def messy(rows=60, seed=0, blanks=0.1):
    random = np.random.default_rng(seed)
    a, b, c = random.normal(size=rows), random.integers(0, 4, rows) * 1.0, random.normal(size=rows).round(1)
    colour, flag = random.choice(list("rgbw"), rows, p=[0.4, 0.3, 0.26, 0.04]), random.choice(["no", "yes"], rows)
    number = a + (colour == "r") + b * (flag == "no") / 2 + random.normal(size=rows)
    columns = {"a": a, "b": b, "c": c, "colour": colour, "flag": flag, "side": random.choice(["l", "r"], rows)}
    table = {name: [None if random.random() < blanks else v for v in own.tolist()] for name, own in columns.items()}
    return table | {"y": np.array(list("pqr"))[np.digitize(number, [0, 1.5])].tolist()}, number


def take(table, rows):
    return {name: [values[row] for row in rows] for name, values in table.items()}


OPTIONS = [
    {},
    {"preset": "c45"},
    {"preset": "cart", "min_leaf": 2},
    {"missing": "learn", "splits": "binary", "leaf": "laplace", "max_leaves": 6},
    {"missing": "default", "class_weight": "balanced", "costs": {"p": 3}, "order": {"colour": list("rgbw")}},
    {"pruner": "reduced_error", "max_features": 2},
    {"task": "regression", "missing": "blend", "max_depth": 4},
    {"random_cuts": True, "splits": "binary", "missing": "learn", "max_features": "log2"},
]


def table_for(options, **keywords):
    table, number = messy(**keywords)
    return table | {"y": number.tolist()} if "task" in options else table


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_one_tree_of_all_rows_is_the_plain_tree(options):
    table = table_for(options)
    forest = dichotome.fit(table, trees=1, bootstrap=False, seed=3, **options)
    assert forest.trees == (dichotome.fit(table, seed=3, **options),)
    assert "out_of_bag" not in forest.metadata


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_a_forest_survives_its_file(options, tmp_path):
    table = table_for(options)
    forest = dichotome.fit(table, trees=4, **options)
    dichotome.save(forest, tmp_path / "forest.json")
    assert np.array_equal(dichotome.load(tmp_path / "forest.json").predict_values(table), forest.predict_values(table))


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("missing", ["stop", "blend", "default", "surrogate", "learn"])
def test_a_bagged_tree_is_the_plain_tree_of_its_drawn_rows(missing, task):
    options = {"missing": missing, "splits": "binary", "max_depth": 4} | ({"task": task} if task[0] == "r" else {})
    table = table_for(options)
    for number, tree in enumerate(dichotome.fit(table, trees=3, seed=5, **options).trees):
        rows = take(table, drawn_rows(60, 5, number))
        plain = dichotome.fit(rows, **options)
        assert [node.split for node in tree.nodes] == [node.split for node in plain.nodes]
        assert tree.flat.counts == pytest.approx(plain.flat.counts)
        assert tree.predict_values(rows) == pytest.approx(plain.predict_values(rows))


def best_gain(values, labels, binary):
    """By brute force, through SciPy. None if the values are all alike."""

    def bits(part):
        return len(part) * entropy(np.unique(part, return_counts=True)[1], base=2)

    distinct = np.unique(values)
    if len(distinct) < 2:
        return None
    if values.dtype.kind == "f":
        divisions = [values > cut for cut in distinct[:-1]]
    elif binary:
        sizes = range(1, len(distinct))
        divisions = [np.isin(values, group) for size in sizes for group in itertools.combinations(distinct, size)]
    else:
        divisions = [values]
    left = min(sum(bits(labels[branches == branch]) for branch in np.unique(branches)) for branches in divisions)
    return (bits(labels) - left) / len(labels)


def searches_with_rows(table, **options):
    trace = dichotome.configure(**options).trace(dichotome.prepare(table))
    tree, ends = trace.grown, trace.grown.apply(table)
    reaches = np.array([tree.subtree_sums(1.0 * (np.arange(len(tree.nodes)) == end)) for end in ends]).T > 0
    for node, search in trace.searches.items():
        if search.candidates:
            yield tree.nodes[node], search, [np.array(values)[reaches[node]] for values in table.values()]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("splits", ["multiway", "binary"])
@pytest.mark.parametrize("count", [1, 2])
def test_each_node_takes_the_best_of_its_drawn_columns(seed, splits, count):
    table, seen = messy(40, seed, blanks=0)[0], set()
    for node, search, (*columns, labels) in searches_with_rows(table, splits=splits, max_features=count, seed=seed):
        gains = {own.feature: best_gain(columns[own.feature], labels, splits == "binary") for own in search.candidates}
        usable = {feature: gain for feature, gain in gains.items() if gain is not None}
        assert {own.feature for own in search.candidates if own.split} == set(usable)
        assert len(gains) == count or (len(gains) > count and len(usable) == 1)
        assert usable[node.split.feature] == pytest.approx(max(usable.values()), abs=1e-9)
        chosen = next(own for own in search.candidates if own.outcome == "chosen")
        assert chosen.score == pytest.approx(max(usable.values()), abs=1e-9)
        seen |= set(gains)
    assert len(seen) >= 5


def test_c45_averages_only_the_drawn_columns():
    table = {name: values for name, values in messy(80, blanks=0)[0].items() if name not in "abc"}
    for _, search, (*columns, labels) in searches_with_rows(table, selection="c45", max_features=2):
        gains = [best_gain(columns[own.feature], labels, False) for own in search.candidates]
        if gains := [gain for gain in gains if gain is not None]:
            assert search.average == pytest.approx(np.mean(gains))


def test_every_division_of_the_categories_is_drawn_as_often():
    table = {"c": list("stuv") * 2, "y": list("abababab")}
    forest = dichotome.fit(table, preset="extra_trees", trees=1400, max_depth=1)
    drawn_groups = Counter(tree.nodes[0].split.groups[0] for tree in forest.trees)
    assert list(drawn_groups.values()) == pytest.approx([200] * 7, abs=45)


def test_columns_and_random_cuts_are_drawn_evenly():
    x = np.array([0.0, 1.0, 9.0, 10.0])
    table = {"a": x, "b": x, "c": x, "constant": 0 * x, "y": list("pqpq")}
    forest = dichotome.fit(table, preset="extra_trees", trees=600, max_features=1, max_depth=1, keep=list("abc"))
    splits = [tree.nodes[0].split for tree in forest.trees]
    assert np.bincount([split.feature for split in splits]) == pytest.approx([200] * 3, abs=40)
    assert np.histogram([split.threshold for split in splits], 5, (0, 10))[0] == pytest.approx([120] * 5, abs=35)


def test_extra_trees_fit_their_training_rows_and_keep_to_min_leaf():
    table = messy(blanks=0)[0]
    for tree in dichotome.fit(table, preset="extra_trees", trees=3).trees:
        assert tree.predict(table).tolist() == table["y"]
    for tree in dichotome.fit(messy()[0], preset="extra_trees", trees=3, min_leaf=4).trees:
        assert tree.node_weights.min() >= 4


@pytest.mark.parametrize("preset", ["forest", "extra_trees"])
def test_the_seed_alone_decides_the_forest(preset):
    table = messy(2000)[0]
    options = {"preset": preset, "max_depth": 4, "seed": 1}
    with dichotome.compiling(True):
        one, three, other = (
            dichotome.fit(table, trees=30, **options | own) for own in ({"threads": 1}, {"threads": 3}, {"seed": 2})
        )
    with dichotome.compiling(False):
        assert dichotome.fit(table, trees=2, **options).trees == one.trees[:2]
    assert (one, one.metadata) == (three, three.metadata)
    assert not set(one.trees) & set(other.trees)


@pytest.mark.parametrize("options", [{}, {"task": "regression"}], ids=str)
def test_the_out_of_bag_score_uses_the_trees_that_did_not_see_each_row(options):
    table, weights = table_for(options), np.arange(60) % 3 + 1.0
    forest = dichotome.fit(table, preset="forest", trees=4, weights=weights, **options)
    unseen = np.array([~np.isin(np.arange(60), drawn_rows(60, 0, number)) for number in range(4)])
    totals = sum(tree.predict_values(table) * own[:, None] for tree, own in zip(forest.trees, unseen, strict=True))
    rows = unseen.any(axis=0)
    answers, truth, weights = totals[rows] / unseen.sum(axis=0)[rows, None], np.array(table["y"])[rows], weights[rows]
    if options:
        error = np.average((answers[:, 0] - truth) ** 2, weights=weights)
        expected = {"rmse": error**0.5, "r2": 1 - error / np.cov(truth, aweights=weights, ddof=0)}
    else:
        expected = {"accuracy": np.average(np.array(forest.classes)[answers.argmax(axis=1)] == truth, weights=weights)}
    assert forest.metadata["out_of_bag"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("left_out", "options", "accuracy"),
    [
        (None, {"missing": "surrogate"}, 0.8),
        (5.0, {"class_weight": {"r": 0}}, 0.8),
        (5.0, {"class_weight": {"r": 0}, "weights": [4, 1, 1, 1, 1] * 21}, 0.5),
        (5.0, {"weights": [0, 1, 1, 1, 1] * 21}, 1),
    ],
)
def test_rows_that_training_leaves_out_count_in_the_out_of_bag_score(left_out, options, accuracy):
    """No tree learns the class r, and every tree tells p from q."""
    table = {"x": [left_out, 0.0, 0.0, 1.0, 1.0] * 21, "y": list("rppqq") * 21}
    forest = dichotome.fit(table, preset="forest", trees=40, **options)
    assert forest.metadata["out_of_bag"] == pytest.approx({"accuracy": accuracy})
    assert "out_of_bag" not in dichotome.fit(table, preset="extra_trees", trees=2, **options).metadata


@pytest.mark.parametrize(
    ("wanted", "count"), [("sqrt", 4), ("log2", 4), (1, 1), (1.0, 20), (0.35, 7), (0.01, 1), (99, 20), (None, 20)]
)
def test_max_features_counts_columns_as_scikit_learn_does(wanted, count):
    assert dichotome.configure(max_features=wanted).settings.columns_drawn(20) == count


@pytest.mark.parametrize(
    "options",
    [{"trees": 0}, {"trees": 100_001}, {"max_features": 0}, {"max_features": 1.5}, {"max_features": "auto"}],
    ids=str,
)
def test_a_bad_value_is_refused_by_name(options):
    with pytest.raises(OptionError, match=next(iter(options))):
        dichotome.configure(**options)


def test_a_huge_seed_breaks_ties_as_in_version_0_1():
    table = {"a": [0.0, 0, 1, 1], "b": [0.0, 0, 1, 1], "y": list("ppqq")}
    chosen = [dichotome.fit(table, ties="random", seed=10**15 + i).nodes[0].split.feature for i in range(8)]
    assert chosen == [0, 1, 0, 0, 1, 0, 0, 1]


def test_a_forest_without_columns_answers_with_the_commonest_class():
    with dichotome.compiling(False):
        forest = dichotome.fit({"y": list("aab") * 200}, trees=3)
    assert forest.metadata["out_of_bag"]["accuracy"] == pytest.approx(2 / 3, abs=0.05)


def test_progress_counts_every_tree_and_an_interrupt_stops_the_forest():
    learner, sample, calls = dichotome.configure("forest", trees=3), dichotome.prepare(messy()[0]), []
    learner.fit(sample, lambda done, total: calls.append((done, total)))
    assert calls == [(1, 3), (2, 3), (3, 3)]

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        learner.fit(sample, interrupt)


@pytest.mark.parametrize(
    "options", [{"criterion": "fair_gain", "group": "flag"}, {"criterion": "eg2", "column_costs": {"a": 9}}], ids=str
)
def test_groups_and_facts_reach_the_criterion_in_every_tree(options):
    table = messy(blanks=0)[0]
    for number, tree in enumerate(dichotome.fit(table, trees=2, max_depth=2, **options).trees):
        plain = dichotome.fit(take(table, drawn_rows(60, 0, number)), max_depth=2, **options)
        assert np.array_equal(tree.flat.counts, plain.flat.counts)
