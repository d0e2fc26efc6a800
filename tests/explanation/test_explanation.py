import json

import pytest
from hypothesis import given, settings
from scipy.stats import entropy

import dichotome
from dichotome import Criterion, OptionError, PluginError, explain, read_table
from tests.explanation.support import PENGUINS, prose, sums
from tests.strategies import options, tables
from tests.support import WEATHER, dataset, shared_json

pytestmark = pytest.mark.filterwarnings("ignore::dichotome.Notice")

XOR = {"p": list("aabb"), "q": list("abab"), "y": list("nyyn")}


def test_the_weather_explanation_has_the_textbooks_numbers():
    text = prose(explain(read_table(WEATHER)).text())
    assert "14 rows (5 No, 9 Yes), with entropy 0.940." in text
    assert "H(S) = -5/14 log2(5/14) - 9/14 log2(9/14)" in text
    assert "Outlook 0.247 chosen Humidity 0.152 Wind 0.048 Temperature 0.029" in text
    assert "Already used above: Outlook." in text
    assert text.count("=> Leaf") == 5


def test_digits_apply_to_sums_and_summaries():
    text = explain(read_table(WEATHER), digits=2).text()
    assert "0.94 - 0.69 = 0.25" in text
    assert "0.247" not in text


def test_a_summary_has_the_decimals_that_tell_the_winner_from_the_next():
    weights = [1, 1, 1.001, 1]
    data = {"p": list("aaab"), "q": list("abbb"), "y": list("nnyy")}
    text = prose(explain(data, weights=weights, depth=0).text())
    _, first, _, _, second = text.split("Column Gain ")[1].split()[:5]
    assert first != second
    assert float(first) == pytest.approx(0.311, abs=1e-3)


@given(tables(), options(pruned=True))
def test_every_sum_is_right_and_the_tree_is_that_of_fit(table, chosen):
    keep = [name for name in table if name != "y"]
    try:
        tree = dichotome.fit(table, keep=keep, **chosen)
    except OptionError:  # too few rows for the pruner's folds
        return
    explanation = explain(table, keep=keep, digits=12, full=True, **chosen)
    assert explanation.tree == tree
    for sides in sums(explanation.text()):
        assert sides == pytest.approx([sides[-1]] * len(sides), abs=1e-6)
    nodes = json.loads(explanation.json())["nodes"]
    kept = {node["final_id"] for node in nodes} - {None}
    assert kept == set(range(len(tree.nodes)))


@pytest.mark.parametrize(
    "criterion", [record.name for record in dichotome.installed(Criterion) if not (record.statistics or record.groups)]
)
@pytest.mark.parametrize("preset", ["c45", "cart"])
def test_the_sums_are_right_for_every_criterion(criterion, preset):
    data = {
        "x": [1, 2, 3, 4, 5, 6, 7, 8, None, 10, 11, 12],
        "c": ["u", "u", "v", None, "u", "v", "w", "w", "v", "w", "u", "w"],
        "y": list("aaaabaabbbbb"),
    }
    explanation = explain(data, preset=preset, criterion=criterion, splits="binary", min_leaf=1, digits=12)
    found = list(sums(explanation.text()))
    assert len(found) >= 4
    for sides in found:
        assert sides == pytest.approx([sides[-1]] * len(sides), abs=1e-8)


def test_the_reader_of_sums_misses_none():
    text = explain(read_table(PENGUINS), "species", preset="c45", depth=0).text()
    found = list(sums(text))
    named = ("H(", "Weighted", "Gain(", "Penalty", "Split info", "Ratio(", "Average")
    assert len(found) == sum(line.lstrip().startswith(named) and "=" in line for line in text.splitlines())


@pytest.mark.parametrize("name", ["car", "contact-lenses"])
def test_gains_and_ratios_match_weka(name):
    expected = shared_json(f"reference/{name}.json")["root"]
    root = explain(dataset(name), preset="c45", depth=0).to_dict()["nodes"][0]
    assert len(root["candidates"]) == len(expected)
    for candidate in root["candidates"]:
        assert candidate["score"] == pytest.approx(expected[candidate["feature"]]["information_gain"])
        assert candidate["ratio"] == pytest.approx(expected[candidate["feature"]]["gain_ratio"])


@given(tables(missing=False))
@settings(max_examples=20)
def test_the_records_entropies_match_scipy(table):
    for node in explain(table).to_dict()["nodes"]:
        if any(node["counts"]):
            assert node["entropy"] == pytest.approx(entropy(node["counts"], base=2), abs=1e-9)
        for candidate in node["candidates"]:
            after = sum(sum(row) * entropy(row, base=2) for row in candidate["counts"] if any(row))
            assert candidate["weighted_entropy"] == pytest.approx(after / sum(node["counts"]), abs=1e-9)


def test_gini_is_written_out_and_another_score_is_not_called_a_gain():
    table = read_table(WEATHER)
    assert "G(S) = 1 - (5/14)^2 - (9/14)^2 = 0.459184" in prose(explain(table, criterion="gini").text())
    text = explain(table, criterion="chi_square").text()
    assert "Chi-square(Outlook) = 3.546667" in prose(text)
    assert "gain" not in text.lower()


def test_a_drop_is_not_written_for_an_impurity_that_does_not_give_the_score():
    wrong = Criterion("wrong", lambda counts: 7.0, impurity=lambda counts: 1.0)
    assert "Drop(p) = 7.000000" in prose(explain(XOR, criterion=wrong).text())


def test_an_impurity_that_fails_is_blamed():
    broken = Criterion("broken", lambda counts: 7.0, impurity=lambda counts: counts[99])
    with pytest.raises(PluginError, match="'broken' has an impurity that failed"):
        explain(XOR, criterion=broken).text()


@pytest.mark.parametrize(
    ("data", "chosen", "sentence"),
    [
        (XOR, {}, "It ties with q; the first column wins. Nothing is gained yet"),
        (XOR, {"ties": "random", "seed": 3}, "it was drawn with seed 3"),
        (XOR, {"max_depth": 1}, "Growth stops at max_depth=1. The commonest classes tie"),
        (XOR, {"min_gain": 0}, "gain is not above min_gain=0."),
        (XOR, {"min_split": 5}, "A split needs 5 rows (min_split)."),
        (XOR, {"min_leaf": 3}, "A split needs two branches of 3 rows (min_leaf)."),
        (XOR, {"preset": "c45"}, "No column has both a gain that reaches the average and a ratio above 0."),
        ({"c": ["u", "u"], "y": ["a", "b"]}, {}, "for two branches: c. => Leaf: a. No column can divide"),
        (
            {"x": [1, 2], "y": [0, 0]},
            {},
            "2 rows (all of class 0), with entropy 0.000. => Leaf: 0. Every row",
        ),
        (
            {"p": list("aabbb"), "q": list("uvuww"), "y": list("nyyyy")},
            {},
            "No training row takes this branch",
        ),
    ],
)
def test_each_decision_has_its_reason(data, chosen, sentence):
    assert sentence in prose(explain(data, **chosen).text())


@pytest.mark.parametrize(
    ("missing", "fate"),
    [
        ("stop", "stay at this node"),
        ("blend", "are divided among the branches"),
        ("default", "take the heaviest branch, x <= 3.5"),
        ("surrogate", "follow the first surrogate that can place them (z), or else take the heaviest"),
    ],
)
def test_missing_values_are_accounted_for(missing, fate):
    data = {"x": [1, 2, 3, 4, 5, None], "z": [1, 2, 3, 4, 5, 0], "y": list("aaabbb")}
    text = prose(explain(data, missing=missing, splits="binary").text())
    assert "Gain(x) = 0.970951 * 5/6 = 0.809125" in text
    assert f"Rows with no value for x {fate}" in text


def test_subtree_raising_is_traced_to_the_split_that_j48_raises():
    explanation = explain(dataset("labor"), preset="c45", full=True)
    record = explanation.to_dict()
    nodes = {node["id"]: node for node in record["nodes"]}
    [raised] = [cut for cut in record["pruning"] if cut["action"] == "raised"]
    assert nodes[raised["node"]]["chosen"] == "longterm-disability-assistance"
    assert nodes[raised["donor"]]["chosen"] == "statutory-holidays"
    assert raised["errors_after"] == pytest.approx(4.77 + 1, abs=0.01)
    assert len(nodes) - sum(cut["nodes_removed"] for cut in record["pruning"]) == 5
    assert "The tree went from 12 leaves to 3 leaves." in explanation.text()


def test_collapsing_is_told_from_pruning():
    data = {"c": list("uuuvvv"), "y": list("aaaaab")}
    [cut] = explain(data, collapse=True).to_dict()["pruning"]
    assert (cut["action"], cut["errors_before"], cut["errors_after"]) == ("collapsed", 1, 1)
    assert "Later pruned to the leaf a." in explain(data, pruner="cost_complexity").text()


def test_a_deep_tree_is_cut_by_depth_and_says_so():
    data = {"x": list(range(100)), "y": [i % 2 for i in range(100)]}
    assert "Pass depth=3 or full=True for more." in prose(explain(data, depth=2).text())
    assert "or full=True for more." in prose(explain(data).text())
    assert "shown to depth 2 of 99, and leave out 194 of the 199 nodes" in prose(explain(data, depth=2).text())
    assert "leave out" not in prose(explain(data, full=True).text())
    record = explain(data, depth=2).to_dict()
    assert (len(record["nodes"]), record["depth_shown"], record["nodes_omitted"]) == (5, 2, 194)


def test_many_branches_classes_and_columns_are_abridged_and_still_add_up():
    data = {f"c{j}": [f"k{i * (j + 1) % 41}" for i in range(120)] for j in range(30)}
    data["y"] = [f"class{i % 20}" for i in range(120)]
    text = explain(data, depth=0).text()
    assert "30 other branches" in text
    assert "15 others" in text
    assert "full=True lists them all" in prose(text)
    assert "--full" not in text
    assert "The calculations are for the best 10 of 30 columns" in text
    assert max(map(len, text.splitlines())) <= 100
    for sides in sums(text):
        assert sides == pytest.approx([sides[-1]] * len(sides), abs=1e-5)
    assert "other branches" not in explain(data, depth=0, full=True).text()


def test_scores_are_drawn_for_any_node_with_candidates():
    explanation = explain(read_table(WEATHER))
    texts = [text.get_text() for text in explanation.plot_scores(5).axes[0].texts]
    assert texts[:3] == ["Gain at node 5: Outlook = Sunny", "Humidity", "0.971, chosen"]
    with pytest.raises(OptionError, match="Node 1 is a leaf"):
        explanation.plot_scores(1)
    with pytest.raises(OptionError, match="The nodes are 0 to 7"):
        explanation.plot_scores(8)


@pytest.mark.parametrize("bad", [{"depth": -1}, {"depth": 1.5}, {"digits": 0}, {"positive": "maybe"}, {"folds": 1}])
def test_bad_options_are_refused(bad):
    with pytest.raises(OptionError):
        explain(XOR, **bad)


def test_what_was_drawn_at_random_is_not_called_the_best():
    table = read_table(PENGUINS)
    text = prose(explain(table, "species", preset="extra_trees", trees=None, max_features=None, full=True).text())
    assert "is drawn at random" in text
    assert ", random cut at" in text
    assert ", two random groups" in text
    assert "best" not in text


def test_drawn_columns_are_named_as_such_and_break_a_tie_by_their_order():
    table = {name: list("aabb") for name in "pqr"} | {"y": list("nnyy")}
    text = prose(explain(table, max_features=2).text())
    assert "Each node draws 2 of the columns at random" in text
    assert "the column that was drawn first wins" in text
