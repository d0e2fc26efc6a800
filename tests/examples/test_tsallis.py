"""The tutorial's criterion."""

import pytest

import dichotome
from tests.support import ROOT

PLUGIN = ROOT / "examples" / "tsallis.py"


def test_the_tutorial_shows_the_example_file_as_it_is():
    tutorial = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    assert f'```python title="tsallis.py"\n{PLUGIN.read_text(encoding="utf-8")}```' in tutorial


@pytest.mark.parametrize(("q", "expected"), [(0.5, 0.217293), (1, 0.246750 * 0.693147), (3, 0.087245)])
def test_known_answers_for_outlook(q, expected):
    dichotome.load_plugin(PLUGIN)
    criterion = dichotome.find(dichotome.Criterion, f"my_tsallis:q={q}")
    assert criterion([[2, 3], [4, 0], [3, 2]]) == pytest.approx(expected, abs=1e-6)
