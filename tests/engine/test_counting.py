"""Counting in bytes, packed words and bins changes the work, and never the tree."""

from collections import Counter

import hypothesis
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dichotome
from dichotome.engine.binning import bin_few_values
from dichotome.engine.encoding import encode
from tests.strategies import options
from tests.support import assert_same_splits, drawn_rows


def graded_table(seed, rows, n_values, classes, blanks=False):
    """'few' and 'gaps' have so many values each, 'many' has more, and 'c' is nominal."""
    random = np.random.default_rng(seed)
    few, gaps = (random.permutation(np.arange(rows) % n_values) for _ in range(2))
    many, code = random.normal(size=rows), random.integers(5, size=rows)
    signal = np.column_stack([few / n_values, gaps / n_values, many / 3, code % 2])
    labels = (3 * signal @ random.normal(size=(4, classes)) + random.gumbel(size=(rows, classes))).argmax(axis=1)
    labels[:classes] = range(classes)
    absent = blanks & (random.random(rows) < 0.1)
    return {
        "few": few**2 - 7.0,
        "many": many,
        "gaps": np.where(absent, np.nan, gaps / 8),
        "c": np.where(absent, None, np.array(list("stuvw"))[code]),
        "y": labels,
    }


@pytest.mark.parametrize(
    ("n_values", "classes", "blanks", "settings", "binned"),
    [
        (127, 2, False, {}, ["few", "gaps"]),
        (128, 2, False, {}, []),
        (36, 7, True, {}, ["few"]),
        (37, 7, True, {}, []),
        (5, 2, False, {"preset": "c45"}, []),
        (5, 2, False, {"preset": "cart"}, []),
    ],
)
def test_a_column_is_binned_if_it_has_few_values_and_none_missing(n_values, classes, blanks, settings, binned):
    sample = dichotome.prepare(graded_table(0, 300, n_values, classes, blanks))
    settings = dichotome.configure(**settings).settings
    encoded = bin_few_values(encode(sample, settings), settings)
    assert [
        own.name for own, is_binned in zip(encoded.features, encoded.data.binned, strict=True) if is_binned
    ] == binned


@hypothesis.settings(max_examples=40)
@given(
    st.integers(0, 2**32 - 1),
    st.sampled_from([(1, 2), (2, 2), (63, 2), (64, 3), (65, 3), (127, 2), (36, 7), (9, 20)]),
    st.booleans(),
    options(),
    st.sampled_from([{}, {"max_features": 2}, {"class_weight": "balanced"}, {"weights": np.arange(400) % 7 + 1}]),
)
def test_binned_columns_give_the_tree_of_sorted_ones(seed, sizes, blanks, settings, more):
    table, settings = graded_table(seed, 400, *sizes, blanks), settings | more
    with dichotome.compiling(True):
        (binned,) = dichotome.fit(table, trees=1, bootstrap=False, **settings).trees
        assert_same_splits(binned, dichotome.fit(table, **settings))


def test_weights_that_round_are_not_binned():
    table = {"x": [3.0, 3, 3, 2, 0], "y": list("bbabb")}
    settings = {"weights": [1e-9, 1, 1, 1e12, 1e-9], "criterion": "gain_ratio", "splits": "binary"}
    assert dichotome.fit(table, trees=1, bootstrap=False, **settings).trees == (dichotome.fit(table, **settings),)


@pytest.mark.parametrize("classes", [2, 3, 7, 9, 16])
def test_repeated_rows_never_overflow_a_classs_counter(classes):
    table = graded_table(classes, 3000, 12, classes)
    table["y"][classes:2000] = 0  # far more than the bits of one counter hold
    with dichotome.compiling(True):
        for number, tree in enumerate(dichotome.fit(table, trees=2, splits="binary").trees):
            rows = drawn_rows(3000, 0, number)
            drawn = {name: values[rows] for name, values in table.items()}
            assert tree.nodes[0].counts == tuple(np.bincount(drawn["y"], minlength=classes))
            plain = dichotome.fit(drawn, splits="binary", weights=np.full(3000, 2.0))  # counted as floats
            assert [node.split for node in tree.nodes] == [node.split for node in plain.nodes]


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("copies", [1, 9])
@pytest.mark.parametrize("count", [2, 62, 63, 64, 65, 126, 127, 128])
def test_each_category_is_counted_on_both_sides_of_a_word_or_a_byte(count, copies, compiled):
    random = np.random.default_rng(count)
    cells = random.permutation([f"v{code:03}" for code in range(count)] * copies + [None] * 3).tolist()
    labels = random.choice(list("abc"), len(cells)).tolist()
    expected = Counter(zip(cells, labels, strict=True))
    with dichotome.compiling(compiled):
        for missing, last in (("stop", []), ("learn", [None])):
            tree = dichotome.fit({"c": cells, "y": labels}, keep=["c"], missing=missing)
            categories = [*tree.nodes[0].split.categories, *last]
            assert len(categories) == count + len(last)
            assert tree.flat.counts[1:].tolist() == [[expected[own, label] for label in "abc"] for own in categories]
