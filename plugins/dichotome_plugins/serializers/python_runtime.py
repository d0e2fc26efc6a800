"""A decision tree, exported by Dichotome. It needs nothing but Python.

`predict(row)` gives a class, and `predict_proba(row)` the probability of each class. A row maps column
names to values, as a dict does. None and NaN are missing.
"""

from collections.abc import Mapping
from typing import Any

CLASSES: list[Any] = []
# The columns that a row needs, each with its categories, or None if it is numeric.
FEATURES: dict[str, Any] = {}
# A node is (probabilities, tests, fallback). A test is (column, threshold, routes), where routes lead from
# a category, or from `value > threshold`, to a node. A row that no test decides is shared out by fallback.
NODES: list[Any] = []


def predict(row: Mapping[str, Any]) -> Any:
    """The row's class: the first whose probability is within 1e-9 of the greatest."""
    probabilities = predict_proba(row)
    best = max(probabilities.values())
    return next(label for label, probability in probabilities.items() if probability >= best - 1e-9)


def predict_proba(row: Mapping[str, Any]) -> dict[Any, float]:
    """The probability of each class."""
    values = {name: _value(row[name], categories) for name, categories in FEATURES.items()}
    totals = [0.0] * len(CLASSES)
    waiting = [(0, 1.0)]
    while waiting:
        number, weight = waiting.pop()
        probabilities, tests, fallback = NODES[number]
        for name, threshold, routes in tests:
            value = values[name]
            key = value if threshold is None or value is None else value > threshold
            if key in routes:
                waiting.append((routes[key], weight))
                break
        else:
            waiting += [(child, weight * share) for child, share in reversed(fallback)]
            if not fallback:
                for position, probability in enumerate(probabilities):
                    totals[position] += weight * probability
    return {label: totals[position] for position, label in enumerate(CLASSES)}


def _value(value: Any, categories: Any) -> Any:
    """A number or a category, or None where the value is missing."""
    if value is None or type(value).__name__ == "NAType" or value != value:
        return None
    if categories is None:
        number = float("nan" if value == "" else value)
        return number if number == number else None
    if isinstance(value, str):
        return value
    # 2.0 is the category "2", or else "2.0"; True is "true", or else "True" or "TRUE".
    text = str(value)
    whole = text.removesuffix(".0")
    spellings = (whole, text.lower(), text, text.upper(), f"{whole}.0")
    return next((spelling for spelling in spellings if spelling in categories), None)
