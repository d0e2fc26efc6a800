import json

import pytest

from dichotome import export, save
from tests.plugins.serializers.cases import chain, stump
from tests.support import ROOT, run

TREE = stump("é")


@pytest.fixture(autouse=True)
def saved_tree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(TREE, "tree.json")


@pytest.mark.parametrize(
    ("ending", "format"),
    {
        "json": "json",
        "onnx": "onnx",
        "pmml": "pmml",
        "SQL": "sql",
        "py": "python",
        "txt": "rules",
        "dot": "dot",
        "mmd": "mermaid",
    }.items(),
)
def test_the_ending_picks_the_format(tmp_path, ending, format):
    result, content = run("export", "tree.json", "-o", f"out.{ending}"), export(TREE, format)
    assert (result.exit_code, result.stdout) == (0, "")
    assert (tmp_path / f"out.{ending}").read_bytes() == (content if format == "onnx" else content.encode())


def test_a_text_format_is_printed_with_its_parameters():
    result = run("export", "tree.json", "--format", "sql:dialect=postgresql,table=t,probabilities=true")
    assert all(part in result.stdout for part in ('t."é"', 'FROM "t" AS t', '"probability_b"', "DOUBLE PRECISION"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tree.json"], "--output, or a --format"),
        (["tree.json", "--format", "onnx"], "is not text"),
        (["tree.json", "--format", "mermiad"], "Did you mean 'mermaid'?"),
        (["tree.json", "-o", "old.pmml", "--format", "sql:dialekt=duckdb"], "Did you mean 'dialect'?"),
        (["tree.json", "-o", "out.xyz"], "Unknown file extension"),
        (["tree.json", "-o", "./tree.json", "--format", "sql"], "also an input"),
        (["absent.json", "-o", "old.pmml"], "Cannot read absent.json"),
        (["deep.json", "-o", "old.pmml"], "600 levels deep"),
        (["old.pmml", "-o", "out.json"], "cannot be read back"),
    ],
)
def test_bad_input_gives_one_line_and_changes_no_file(tmp_path, arguments, message):
    save(chain(600), "deep.json")
    (tmp_path / "old.pmml").write_text("old")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = run("export", *arguments)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_schema_prints_the_schema():
    path = ROOT / "schemas" / "dichotome_schemas" / "tree.v2.schema.json"
    assert json.loads(run("schema").stdout) == json.loads(path.read_bytes())


def test_export_says_what_the_columns_take(tmp_path):
    rows = "".join(f"{rate};{bad}\n" for rate, bad in [("5,5%", "no"), ("25,5%", "yes"), ("?", "no")] * 4)
    run("fit", "-", "-o", tmp_path / "rates.json", input=f"rate;bad\n{rows}")
    result = run("export", tmp_path / "rates.json", "--format", "python")
    assert result.stderr == (
        "Column 'rate' takes percentages: 15 for 15%, not the 0.15 that a spreadsheet stores; "
        "1.234,5 as text for the number 1234.5; '?' as missing.\n"
    )
    for format in ("lightgbm", "rules"):  # neither reads such text
        assert run("export", tmp_path / "rates.json", "--format", format).stderr == ""


@pytest.mark.parametrize(("low", "high", "noted"), [(0.15, 0.5, True), (0, 1, False), (15, 50, False)])
def test_export_says_how_to_give_what_a_spreadsheet_may_show_as_a_percentage(low, high, noted):
    run("fit", "-", "-o", "rates.json", input=f"rate,bad\n{low},no\n{high},yes\n")
    assert ("0.15 for 15%" in run("export", "rates.json", "--format", "python").stderr) == noted
