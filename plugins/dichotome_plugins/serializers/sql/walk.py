"""Any tree or forest, blended rows included, as two tables and a recursive subquery that walks them for one row."""

import math
from collections.abc import Iterator

from dichotome import Model, Threshold, Tree
from dichotome.plugin import Floats, fallback_shares
from dichotome_plugins.serializers.common import numbered_trees
from dichotome_plugins.serializers.sql.dialect import Dialect
from dichotome_plugins.serializers.sql.terms import UNDECIDED, Terms

ENDS = "FROM walk AS w JOIN dichotome_answers AS a ON a.node = w.node"
"""The nodes in which the row ends: `w.weight` is the row's share, and `a` has the node's measures for each class."""

_NO_SPLIT = "-1, 0e0"


def tables(model: Model, dialect: Dialect, measures: dict[str, Floats]) -> tuple[list[str], str]:
    """The moves between nodes and the answers, which all rows share; and the walk of the row in `inputs`.

    A move brings its child's test and threshold. The answers have a column for each of `measures[name][node, class]`.
    The nodes of all the trees are numbered in one run. A row that stops at inner node n moves to a leaf of its own,
    numbered -n - 1.
    """
    roots, moves, answers = [], [], []
    tests: dict[str, int] = {}
    for root, tree in numbered_trees(model):
        splits = dict(enumerate(_splits(tree, dialect, tests), root))
        roots.append(f"({root}, {splits[root]})")
        for number, node in enumerate(tree.nodes, root):
            children = [root + child for child in node.children]
            moves += [f"({number}, {branch}, 1e0, {child}, {splits[child]})" for branch, child in enumerate(children)]
            shares = {children[branch]: share for branch, share in fallback_shares(tree, node).items()}
            if not shares:
                end = -number - 1 if node.split else number
                shares = {end: 1.0} if node.split else {}
                for position, own in enumerate(zip(*(m[number].tolist() for m in measures.values()), strict=True)):
                    # Only probabilities of 0 can go: a score of 0 may be the best, and a sum of no numbers is NULL.
                    if any(own) or list(measures) != ["probability"]:
                        answers.append(f"({end}, {position}, {', '.join(map(_real, own))})")
            for child, share in shares.items():
                moves.append(f"({number}, {UNDECIDED}, {_real(share)}, {child}, {splits.get(child, _NO_SPLIT)})")
    hint = dialect.table_hint
    shared = [
        f"dichotome_moves (node, branch, share, child, test, threshold) AS {hint}({dialect.values(moves)})",
        f"dichotome_answers (node, class, {', '.join(measures)}) AS {hint}({dialect.values(answers)})",
    ]
    return shared, _walk(roots, _branch(list(tests)), dialect)


def _splits(tree: Tree, dialect: Dialect, tests: dict[str, int]) -> Iterator[str]:
    """Each node's test and threshold. Splits that differ only in their thresholds share a number in `tests`."""
    terms = Terms(tree, dialect)
    for node in tree.nodes:
        if node.split is None:
            yield _NO_SPLIT
            continue
        test = tests.setdefault(terms.branch(node, threshold="w.threshold"), len(tests))
        yield f"{test}, {dialect.number(node.split.threshold) if isinstance(node.split, Threshold) else '0e0'}"


def _walk(roots: list[str], branch: str, dialect: Dialect) -> str:
    """The recursive table of the nodes that the row reaches, with its share of each."""
    if dialect.joins_in_order:
        sources = "walk AS w CROSS JOIN inputs AS i CROSS JOIN dichotome_moves AS m"
    else:
        sources, branch = "walk AS w, dichotome_moves AS m", f"(SELECT {branch} FROM inputs AS i)"
    return f"""roots (node, test, threshold) AS ({dialect.values(roots)}), walk (weight, node, test, threshold) AS (
  SELECT {dialect.number(1 / len(roots))}, r.node, r.test, CAST(r.threshold AS {dialect.double})
  FROM inputs CROSS JOIN roots AS r
  UNION ALL
  SELECT w.weight * m.share, m.child, m.test, m.threshold FROM {sources}
  WHERE m.node = w.node AND m.branch = {branch}
)"""


def _branch(tests: list[str]) -> str:
    """The branch taken at `w.node`. Engines try WHENs one by one, so its test is looked up in two steps."""
    size, lines = max(math.isqrt(len(tests)), 16), []
    for first in range(0, len(tests), size):
        # SQLite compares each constant with every distinct one before it, so each group counts from 0.
        lines.append(f"WHEN w.test < {first + size} THEN CASE w.test - {first}")
        lines += [*(f"  WHEN {number} THEN {test}" for number, test in enumerate(tests[first : first + size])), "END"]
    return "CASE\n" + "".join(f"    {line}\n" for line in lines) + "  END"


def _real(number: float) -> str:
    return repr(number) + ("" if "e" in repr(number) else "e0")
