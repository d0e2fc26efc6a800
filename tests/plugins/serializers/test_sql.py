import math
import multiprocessing
import random
import sqlite3
import sys
from concurrent.futures import ProcessPoolExecutor

import attrs
import pytest

from dichotome import (
    ExportError,
    Feature,
    Forest,
    Multiway,
    Node,
    OptionError,
    Surrogate,
    Threshold,
    Tree,
    export,
    fit,
)
from dichotome_plugins.serializers.sql.case import MOST_LEVELS
from dichotome_plugins.serializers.sql.dialect import DIALECTS
from tests.plugins.serializers.cases import bush, chain, probing, stump
from tests.runtimes.databases import connect_duckdb, connect_sqlite, fill, in_sqlite


def predicted(database, tree, kind, values):
    connection, format = database
    fill(connection, [kind], {tree.features[0].name: values})
    return [row[-1] for row in connection.execute(export(tree, format)).fetchall()]


@pytest.mark.parametrize("rule", ["stop", "blend"])
def test_the_result_is_every_row_and_column_plus_the_prediction(database, rule):
    connection, format = database
    fill(connection, ["TEXT"] * 3, {"t": list("wxyy"), "c": ["v", None, "u", "u"], "node": list("1233")})
    result = connection.execute(export(stump(rule=rule), format))
    assert [column[0] for column in result.description] == ["t", "c", "node", "predicted"]
    assert result.fetchall() == [("w", "v", "1", "b"), ("x", None, "2", "a"), *[("y", "u", "3", "a")] * 2]


@pytest.mark.parametrize("rule", ["stop", "blend"])
def test_duckdb_keeps_the_order_of_a_large_view(rule):
    with connect_duckdb() as connection:
        connection.execute("CREATE TABLE big AS SELECT range AS n, range * 7 % 11 AS x FROM range(260000)")
        connection.execute("CREATE VIEW data AS FROM big")
        numbers = connection.execute(export(chain(10, rule), "sql")).fetchnumpy()["n"]
    assert numbers.tolist() == list(range(260_000))


def test_the_table_and_the_outputs_can_be_named():
    with connect_sqlite() as connection:
        connection.execute('''CREATE TABLE "my ""rows""" AS SELECT 'v' AS predicted''')
        result = connection.execute(export(stump("predicted"), 'sql:table=main.my "rows",label=y,probabilities=true'))
        assert [column[0] for column in result.description] == [
            "predicted",
            "y",
            "probability_a",
            "probability_b",
        ]
        assert result.fetchall() == [("v", "b", 0, 1)]


@pytest.mark.parametrize("rule", ["stop", "blend"])
@pytest.mark.parametrize("old", ["predicted", "probability_b"])
def test_a_result_never_has_an_old_and_a_new_column_of_one_name(database, rule, old):
    connection, format = database
    fill(connection, ["TEXT"] * 2, {old: ["old"], "c": ["v"]})
    with pytest.raises(Exception, match=f"(?i)ambiguous.*{old}|{old}.*ambiguous"):
        connection.execute(export(stump(rule=rule), f"{format},probabilities=true"))
    result = connection.execute(export(stump(rule=rule), f"{format},probabilities=true,label=new,prefix=p_"))
    assert [column[0] for column in result.description] == [old, "c", "new", "p_a", "p_b"]
    assert result.fetchall() == [("old", "v", "b", 0, 1)]


@pytest.mark.parametrize("rule", ["stop", "blend"])
def test_an_input_is_read_once_however_many_nodes_test_it(rule):
    assert export(chain(50, rule), "sql").count('t."x"') == export(chain(1, rule), "sql").count('t."x"')


@pytest.mark.parametrize("name", ["true", "inputs", "i", "text_0", "node"])
def test_a_column_may_be_named_like_a_part_of_the_query(database, name):
    for rule in ("stop", "blend"):
        tree = attrs.evolve(chain(1, rule), features=(Feature(name),))
        assert predicted(database, tree, "TEXT", ["0", "1"]) == ["even", "odd"]


def test_an_absent_column_is_an_error():
    with connect_sqlite() as connection:
        fill(connection, ["TEXT"], {"other": ["u"]})
        with pytest.raises(sqlite3.OperationalError, match="no such column"):
            connection.execute(export(stump(), "sql"))


def test_every_double_is_read_exactly(database):
    connection, format = database
    chance = random.Random(0)
    numbers = [math.ldexp(chance.uniform(-1, 1), chance.randint(-n, n)) for n in (70, 1020) for _ in range(300)]
    numbers += [0.0, 0.1, 206.5, 5e-324, 1e-20, 1e20, 2.0**52, sys.float_info.max, -math.inf]
    dialect = DIALECTS[format.partition("=")[2]]
    assert list(connection.execute(f"SELECT {', '.join(map(dialect.number, numbers))}").fetchone()) == numbers


@pytest.mark.parametrize(
    ("categories", "kind", "values"),
    [
        (("10", "2"), "INTEGER", [2, 10, None, 1]),
        (("10", "2.05"), "DOUBLE PRECISION", [2.05, 10.0, None, 1.0]),
        (("10", "2"), "TEXT", ["2", "10", None, "2.0"]),
        (("false", "true"), "BOOLEAN", [True, False, None, None]),
        (("No", "Yes"), "BOOLEAN", [True, False, None, None]),
        (("FALSE", "TRUE"), "TEXT", ["TRUE", "FALSE", None, "1"]),
    ],
)
def test_categories_match_in_a_column_that_is_not_text(database, categories, kind, values):
    nodes = [Node([1, 1, 2], Multiway(0, categories), [1, 2]), Node([1, 0, 0]), Node([0, 1, 0])]
    tree = Tree.from_nodes(nodes, [Feature("c", categories)], ["first", "second", "neither"])
    assert predicted(database, tree, kind, values) == ["second", "first", "neither", "neither"]


def test_numbers_imported_into_sqlite_as_text_are_numbers_and_other_text_gets_no_label():
    tree = fit({"x": [1, 9, 10, 11], "y": ["low", "middle", "high", "high"]})
    with connect_sqlite() as connection:
        labels = predicted((connection, "sql"), tree, "TEXT", ["1", "9", "9.0", "100", "", "NA"])
    assert labels == ["low", "middle", "middle", "high", "high", None]


def test_a_backslash_stays_text_whatever_postgresql_is_set_to(postgresql):
    tree = stump(categories=("a\\", "\\' OR true --"), classes=("\\", "\\n"))
    with postgresql.transaction():
        postgresql.execute("SET LOCAL standard_conforming_strings = off")
        labels = predicted((postgresql, "sql:dialect=postgresql"), tree, "TEXT", tree.features[0].categories)
    assert labels == ["\\", "\\n"]


@pytest.mark.parametrize("rule", ["stop", "blend"])
def test_a_tree_3000_levels_deep(database, rule):
    labels = predicted(database, chain(3000, rule), "DOUBLE PRECISION", [1, 1500, 2999, 3000])
    assert labels == ["odd", "even", "odd", "even"]


def test_trees_on_both_sides_of_the_nesting_limit_run_in_sqlite():
    for depth in (MOST_LEVELS, MOST_LEVELS + 1):
        tree, columns = probing(bush(depth), 200)
        assert ("RECURSIVE" in export(tree, "sql")) == (depth > MOST_LEVELS)
        assert in_sqlite([(tree, columns)])[0][0] == tree.predict(columns).tolist()


def test_sqlite_survives_a_forest_of_100000_nodes():
    tree, columns = probing(bush(10), 5)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:  # a stack overflow ends the process
        ((labels, _),) = pool.submit(in_sqlite, [(Forest.from_trees([tree] * 49), columns)]).result()
    assert labels == tree.predict(columns).tolist()


def test_the_text_grows_in_proportion_to_the_tree():
    def fan(size):
        categories = [f"k{n}" for n in range(size)]
        root = Node([1], Multiway(0, categories), range(1, size + 1), [Surrogate(Threshold(1, 0), [0, 1])])
        return Tree.from_nodes([root, *[Node([1])] * size], [Feature("c", categories), Feature("x")], ["a"])

    for make in (chain, fan):
        assert len(export(make(1000), "sql")) < 11 * len(export(make(100), "sql"))


@pytest.mark.parametrize(
    ("tree", "format", "message"),
    [
        (
            Tree.from_nodes([Node([1])], [Feature("Maxis"), Feature("maxis")], ["a"]),
            "sql",
            "'Maxis' and 'maxis'",
        ),
        (stump("Predicted"), "sql", "sql:label=NAME"),
        (stump(classes=("a", "A")), "sql:probabilities=true", "'probability_a' and 'probability_A'"),
        (stump(classes=("a" * 60, "a" * 61)), "sql:dialect=postgresql,probabilities=true", "63 bytes"),
        (stump(""), "sql", "needs a name for every column"),
        (stump(categories=("u", "v\0")), "sql", "in the category"),
        (stump(classes=(0, 2**63), class_type="integer"), "sql", "too large"),
    ],
)
def test_what_sql_cannot_hold_is_refused(tree, format, message):
    with pytest.raises(ExportError, match=message):
        export(tree, format)


@pytest.mark.parametrize("format", ["sql:dialect=oracle", "sql:table=", "sql:table=a.", "sql:label="])
def test_a_bad_parameter_is_refused(format):
    with pytest.raises(OptionError, match="needs"):
        export(stump(), format)
