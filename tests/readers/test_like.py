"""A file's columns must meet a tree's, whether or not the file was read with the tree in hand."""

import pytest

from dichotome import DataError, fit, read_table


@pytest.mark.parametrize("with_tree", [True, False])
@pytest.mark.parametrize(
    ("categories", "cell", "expected"),
    [
        (["Rain", "Sunny"], " SUNNY", "b"),
        (["5more", "2"], "2", "b"),
        (["5more", "2"], "2.0", "b"),
        (["7", "007"], "007", "b"),
        (["007", "7"], "7", "b"),
        (["1.1", "1.10"], "1.10", "b"),
        (["x", "1,5"], "1,5", "b"),
        (["EU", "NA"], "NA", "b"),
        (["Sunny", "sunny"], "sunny", "b"),
        ([False, True], "TRUE", "b"),
        (["x", "Cafe\u0301"], "Café", "b"),
        (["Sunny", "sunny"], "SUNNY", "unseen"),
        (["AA", "Aa"], "aa", "unseen"),
        (["x", "7"], "007", "unseen"),
        (["EU", "US"], "NA", "a"),
    ],
)
def test_a_cell_finds_its_category(write, with_tree, categories, cell, expected):
    tree = fit({"c": [categories[0], *categories], "y": ["a", "a", "b"]})
    table = read_table(write(f"C\tn\n{cell}\t1\n{cell}\tNA\n"), like=tree if with_tree else None)
    assert ("unseen" if tree.unseen(table) else tree.predict(table)[0]) == expected


def test_data_in_memory_is_not_folded():
    tree = fit({"c": ["Rain", "Sunny"], "y": ["a", "b"]})
    assert list(tree.unseen({"c": ["SUNNY"]})) == ["c"]


def test_a_column_made_nominal_after_reading_keeps_its_spelling(write):
    tree = fit(read_table(write("code,y\n007,a\n7,b\n12.0,c\n")), nominal=["code"])
    assert tree.features[0].categories == ("007", "12", "7")


def test_only_the_columns_that_the_tree_tests_can_cause_an_error(write):
    tree = fit({"x": [1, 2], "z": [0, 0], "y": ["a", "b"]})
    table = read_table(write("x;z;other\n2;1,234;3.5\n1;5;oops\n1;6;4.5\n"), like=tree)
    assert list(tree.predict(table)) == ["b", "a", "a"]
    with pytest.raises(DataError, match="line 2, column 'x': 'two' is not a number, but the tree needs one"):
        read_table(write("x\ntwo\n"), like=tree)


@pytest.mark.parametrize(
    ("classes", "cells", "labels"),
    [
        (["No", "Yes"], ["YES", "Maybe", "?"], ["Yes", "Maybe", None]),
        ([0, 1], ["1.0", "2"], [1, 2]),
        (["1", "x"], ["1", "1"], ["1", "1"]),
        ([False, True], ["TRUE", "False"], [True, False]),
        ([0, 1], ["1", "other"], ["1", "other"]),
    ],
)
def test_the_class_column_gets_the_labels_of_the_tree(read, classes, cells, labels):
    tree = fit({"x": [1, 2], "y": classes})
    found = read("x,y\n" + "".join(f"1,{cell}\n" for cell in cells), like=tree)["y"]
    assert repr(found) == repr(labels)


def test_a_column_that_the_tree_does_not_test_follows_the_decimal_mark_of_the_file(read):
    tree = fit({"x": [1, 2], "y": ["a", "b"]})
    assert read("x;weight\n0,5;1,250\n2,5;2\n", like=tree)["weight"] == [1.25, 2]
