import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from dichotome import Forest, export, save
from tests.plugins.serializers.cases import chain, stump
from tests.runtimes.programs import python_module


def test_the_module_runs_with_no_package_installed(tmp_path):
    save(stump("order", ("it's", '9" pan', "a\\n"), "abc"), tmp_path / "model.py")
    script = "import model; print([model.predict({'order': v}) for v in model.FEATURES['order']['texts']])"
    done = subprocess.run([sys.executable, "-S", "-E", "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "['a', 'b', 'c']\n"


@pytest.mark.parametrize(
    ("categories", "value"),
    [
        (("1", "2"), 2),
        (("1", "2"), np.float64(2)),
        (("1.0", "2.0"), 2),
        (("FALSE", "TRUE"), np.True_),
        (("false", "true"), True),
    ],
)
def test_numbers_and_booleans_match_their_categories(categories, value):
    assert python_module(stump(categories=categories))["predict"]({"c": value}) == "b"


def test_cells_from_a_csv_reader_or_a_frame_are_understood():
    predict_proba = python_module(chain(1))["predict_proba"]
    assert [predict_proba({"x": value})["odd"] for value in ("1", "", "nan", pd.NA)] == [1, 0.5, 0.5, 0.5]


def test_an_absent_column_is_an_error_that_names_it():
    with pytest.raises(KeyError, match="'x'"):
        python_module(chain(1))["predict"]({"X": 1})


def test_compiling_a_forests_module_takes_little_more_memory_than_its_text():
    source = export(Forest.from_trees([chain(1000)] * 5), "python")
    tracemalloc.start()
    try:
        compile(source, "model.py", "exec")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 50 * len(source)  # as nested literals, the nodes take over 100 times as much
