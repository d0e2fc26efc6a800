"""The plugins are looked up by name, so these tests also prove that the package is installed."""

import pytest

import dichotome
from dichotome.testing import check_criterion, check_metric, check_serializer


def test_the_criterion_keeps_its_claims():
    check_criterion("total_variation")


def test_the_metric_keeps_its_claims():
    check_metric("youden")


def test_the_format_keeps_every_tree():
    check_serializer("gzip")


def test_total_variation_of_a_worked_table():
    # Independence would put 5 rows in each cell, so 3 rows of each class have to move.
    criterion = dichotome.find(dichotome.Criterion, "total_variation")
    assert criterion([[8, 2], [2, 8]]) == pytest.approx(6 / 20)


def test_youden_of_a_worked_matrix():
    matrix = dichotome.ConfusionMatrix([[9, 1], [2, 6]], classes=["no", "yes"])
    assert matrix.metric("youden") == pytest.approx(6 / 8 + 9 / 10 - 1)


def test_a_damaged_file_is_refused(tmp_path):
    path = tmp_path / "tree.json.gz"
    dichotome.save(dichotome.fit({"x": [1, 2], "y": ["a", "b"]}), path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(dichotome.FormatError, match="gzip"):
        dichotome.load(path)
