"""The label and the probabilities, or a regression tree's number, each as a subquery over the row `t`."""

import numpy as np

from dichotome import Model
from dichotome.plugin import LABEL_TOLERANCE, Floats
from dichotome_plugins.serializers.common import label_gains
from dichotome_plugins.serializers.sql import case, walk
from dichotome_plugins.serializers.sql.dialect import Dialect
from dichotome_plugins.serializers.sql.inputs import input_tables
from dichotome_plugins.serializers.sql.terms import Terms


def outputs(model: Model, dialect: Dialect, probabilities: bool) -> tuple[list[str], list[str]]:
    """The tables that the whole query shares, and an expression for the prediction and then for each probability."""
    labels = [dialect.label(label) for label in model.classes]
    classes = range(len(labels) if probabilities else 0)

    def literals(values: Floats) -> list[list[str]]:
        """For each output, the text of each of these answers."""
        if model.task == "regression":
            return [[dialect.number(value) for value in values[:, 0].tolist()]]
        shares = [[dialect.number(p) for p in values[:, k].tolist()] for k in classes]
        return [[labels[position] for position in model.decide(values)], *shares]

    if not model.used_features:
        return [], [own[0] for own in literals(np.mean([tree.node_values for tree in model.trees], axis=0))]
    inputs, tree = input_tables(model, dialect), model.trees[0]
    if len(model.trees) == 1 and case.suits(tree):
        terms, answers = Terms(tree, dialect), literals(tree.node_values)
        selects = [f"SELECT {case.case(tree, terms, own)}\nFROM inputs AS i" for own in answers]
        return [], [_subquery("WITH", inputs, select) for select in selects]

    values = np.concatenate([own.node_values for own in model.trees])
    measures: dict[str, Floats]
    if model.task == "regression":
        measures, selects = {"prediction": values}, [f"SELECT SUM(w.weight * a.prediction) {walk.ENDS}"]
    else:
        measures = {"probability": values}
        if (gains := label_gains(model)) is not None:
            measures["score"] = values @ gains
        selects = [_best_label(labels, "probability" if model.costs is None else "score")]
    selects += [
        f"SELECT SUM(CASE a.class WHEN {k} THEN w.weight * a.probability ELSE 0e0 END) {walk.ENDS}" for k in classes
    ]
    shared, reached = walk.tables(model, dialect, measures)
    return shared, [_subquery("WITH RECURSIVE", [*inputs, reached], select) for select in selects]


def _best_label(labels: list[str], measure: str) -> str:
    """The first label whose total is within the tolerance of the greatest."""
    total = f"SUM(w.weight * a.{measure})"
    arms = " ".join(f"WHEN {k} THEN {label}" for k, label in enumerate(labels))
    return f"""SELECT CASE MIN(s.class) {arms} END FROM (
  SELECT a.class, {total} AS total, MAX({total}) OVER () AS best
  {walk.ENDS} GROUP BY a.class
) AS s WHERE s.total >= s.best - {LABEL_TOLERANCE}"""


def _subquery(keyword: str, tables: list[str], select: str) -> str:
    return f"(\n{keyword} {', '.join(tables)}\n{select}\n)"
