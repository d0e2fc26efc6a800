"""A decision tree or forest, exported by Dichotome. It needs nothing but Python.

`predict(row)` gives a class, or a regression tree's number, and `predict_proba(row)` the probability of each class.
A row maps column names to values, as a dict does: text as the training data spelt it, numbers, booleans or dates.
None and NaN are missing. A value that cannot be read raises a ValueError.
"""

import json
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from functools import lru_cache
from math import inf, nan
from typing import Any

# A regression tree has no classes, and each of its answers is one number instead of probabilities.
CLASSES: list[Any] = []
# With costs: what each label (row) gains from the probability of each class (column).
GAINS: list[Any] = []
# The columns that a row needs, each with its type and the rules for reading it.
FEATURES: dict[str, Any] = {}
# A tree is a list of nodes, and the answer is the mean over the trees.
# A node is [answer, tests, fallback]. A test is [column, threshold, routes], where routes lead from
# a category, or from a side of the threshold, to a node. A row that no test decides is shared out by fallback.
# Nodes are JSON text, since compiling a large forest's as Python would take gigabytes.
TREES: list[Any] = []

_parse_node = lru_cache(maxsize=None)(json.loads)


def predict(row: Mapping[str, Any]) -> Any:
    """The row's number, or its class: the most probable one or, with costs, that of least expected cost."""
    scores = _answer(_read(row))
    if not CLASSES:
        return scores[0]
    if GAINS:
        scores = [sum(p * gains[k] for k, p in enumerate(scores)) for gains in GAINS]
    best = max(scores)
    return next(CLASSES[k] for k, score in enumerate(scores) if score >= best - 1e-9)


def predict_proba(row: Mapping[str, Any]) -> dict[Any, float]:
    """The probability of each class."""
    if not CLASSES:
        raise TypeError("predict_proba needs classes, and this is a regression tree. Call predict.")
    return {CLASSES[k]: probability for k, probability in enumerate(_answer(_read(row)))}


def _answer(values: Mapping[str, Any]) -> list[float]:
    answers = [_walk(nodes, values) for nodes in TREES]
    return [sum(answer[k] for answer in answers) / len(answers) for k in range(len(answers[0]))]


def _walk(nodes: Any, values: Mapping[str, Any]) -> list[float]:
    totals = [0.0] * (len(CLASSES) or 1)
    waiting = [(0, 1.0)]
    while waiting:
        number, weight = waiting.pop()
        answer, tests, fallback = _parse_node(nodes[number])
        for name, threshold, routes in tests:
            value = values[name]
            key = value if threshold is None or value is None else ">" if value > threshold else "<="
            if key in routes:
                waiting.append((routes[key], weight))
                break
        else:
            waiting += [(child, weight * share) for child, share in reversed(fallback)]
            if not fallback:
                for position, part in enumerate(answer):
                    totals[position] += weight * part
    return totals


# Reading values

_PADDING = " \t\r\n\0\xa0\u2007\u2009\u200b\u202f\u3000\ufeff"
_ISO = re.compile(r"(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d)(?:(:\d\d)(?:\.\d+)?)?(Z|[+-]\d\d(?::?\d\d)?)?)?", re.ASCII)
_UTC = timezone(timedelta(0))


def _read(row: Mapping[str, Any]) -> dict[str, Any]:
    """For each column a number or a category, or None where the value is missing or unseen."""
    values = {}
    for name, rules in FEATURES.items():
        try:
            values[name] = _value(row[name], rules)
        except (ValueError, TypeError):
            wanted = "a date" if rules["type"] == "date" else "a number"
            raise ValueError(f"Column {name!r}: {row[name]!r} is not {wanted} as the training data wrote it.") from None
    return values


def _value(value: Any, rules: Mapping[str, Any]) -> Any:
    if value is None or type(value).__name__ == "NAType" or value != value:
        return None
    if type(value).__module__ == "numpy":
        value = (value.astype("datetime64[us]") if value.dtype.kind == "M" else value).item()
    if rules["type"] == "nominal":
        return _category(value, rules)
    if not isinstance(value, str):
        number = _seconds(value) if rules["type"] == "date" else float(value)
    elif (text := value.strip(_PADDING)) in ("", *rules["missing"]):
        number = nan
    elif rules["type"] == "date":
        number = _date(text, rules["date_formats"])
    else:
        number = _number(text, rules["decimal"], rules["unit"])
    return number if -inf <= number <= inf and number not in rules["missing_values"] else None


def _category(value: Any, rules: Mapping[str, Any]) -> Any:
    texts = rules["texts"]
    if isinstance(value, str):
        return texts.get(value)
    spelling = str(value).lower() if isinstance(value, bool) else str(value)
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        spelling = str(int(value))
    if spelling in texts:
        return texts[spelling]
    if not isinstance(value, date):
        return rules["numbers"].get(value)
    found = set()
    for text, category in texts.items():
        with suppress(ValueError):
            if category is not None and _date(text, ()) == _seconds(value):
                found.add(category)
    return found.pop() if len(found) == 1 else None


def _number(text: str, decimal: Any, unit: str) -> float:
    if unit:
        text = re.sub(rf"^([+−-]?){re.escape(unit)}\s*|(?<!\s)\s*{re.escape(unit)}$", r"\1", text, count=1)
    if decimal is None:
        if "_" in text or not text.isascii():  # Python would take these
            raise ValueError(text)
        return float(text)
    if "No" not in map(unicodedata.category, text):  # NFKC would turn 10² into 102
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    mark = "[, '’]" if decimal == "." else "[. '’]"
    digits = rf"(\d*|[1-9]\d{{0,2}}({mark}\d{{3}})+)(\{decimal}\d*)?([eE][+-]?\d+)?"
    if not re.fullmatch(rf"[+-]?({digits}|(?i:inf|infinity))", text, re.ASCII):
        raise ValueError(text)
    return float(re.sub(mark, "", text).replace(",", "."))


def _date(text: str, formats: Any) -> float:
    for format in formats:
        with suppress(ValueError, re.error):
            return _seconds(datetime.strptime(re.sub("(?i)sept(?![a-z])", "Sep", text), format))
    if not (found := _ISO.fullmatch(text)):
        raise ValueError(text)
    day, time, seconds, zone = found.groups("")
    zone = zone.replace("Z", "").replace(":", "") or "+"
    return _seconds(datetime.strptime(f"{day} {time or '00:00'}{seconds or ':00'}{zone:0<5}", "%Y-%m-%d %H:%M:%S%z"))


def _seconds(moment: Any) -> float:
    """Whole seconds since 1970 began. A time without a zone counts as UTC."""
    if not isinstance(moment, date):
        raise TypeError(moment)
    if not isinstance(moment, datetime):
        moment = datetime(moment.year, moment.month, moment.day)
    since = moment.replace(tzinfo=moment.tzinfo or _UTC) - datetime(1970, 1, 1, tzinfo=_UTC)
    return float(since // timedelta(seconds=1))
