import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from dichotome import FileError, FormatError
from dichotome.experiment.store import open_store


def make(folder, script):
    with closing(sqlite3.connect(folder / "runs.sqlite")) as connection:
        connection.executescript(script)


@pytest.fixture
def version_1(tmp_path):
    make(tmp_path, Path(__file__).with_name("store-v1.sql").read_text())
    return tmp_path


def test_version_1_opens(version_1):
    with open_store(version_1) as store:
        outcomes = store.outcomes(["a1", "b2", "absent"])
        assert (store.tree("a1"), store.tree("b2")) == ('{"format_version": 1}', None)
    tree, baseline = outcomes.values()
    assert (tree.counts.tolist(), tree.correct) == ([[3, 1], [0, 4]], b"\xef")
    assert (tree.leaves, tree.depth, tree.seconds, tree.tuned) == (5, 2, 0.25, {"max_depth": 2})
    assert (baseline.counts.tolist(), baseline.leaves) == ([[1.5, 0], [2, 0]], None)


@pytest.mark.parametrize(
    ("script", "message"),
    [("PRAGMA user_version = 2", "upgrade"), ("PRAGMA application_id = 0", "not a store")],
)
def test_another_format_is_refused_and_left_as_it_is(version_1, script, message):
    make(version_1, script)
    before = (version_1 / "runs.sqlite").read_bytes()
    with pytest.raises(FormatError, match=message), open_store(version_1):
        pass
    assert (version_1 / "runs.sqlite").read_bytes() == before


def test_damage_is_named(version_1):
    make(version_1, "UPDATE runs SET matrix = '[[1'")
    with pytest.raises(FormatError, match="damaged"), open_store(version_1) as store:
        store.outcomes(["a1"])
    (version_1 / "runs.sqlite").write_text("no database " * 100)
    with pytest.raises(FormatError, match="damaged"), open_store(version_1):
        pass


def test_a_file_in_the_folders_place_is_refused(tmp_path):
    (tmp_path / "out").touch()
    with pytest.raises(FileError, match="Cannot make the folder"), open_store(tmp_path / "out"):
        pass
