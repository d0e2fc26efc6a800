"""A tree or forest as a Python module: `python_runtime.py` with its tables filled in.

Tables and a loop, because Python refuses `if` statements nested more than 98 deep.
"""

import json
import re
from importlib.resources import files

from dichotome import Feature, IsMissing, Model, Node, Threshold, Tree
from dichotome.plugin import fallback_shares, node_tests
from dichotome_plugins.serializers.common import each_tree, label_gains

_as_json = json.JSONEncoder(ensure_ascii=False).encode


def to_python(tree: Model) -> str:
    """A Python module with `predict(row)` and, for classes, `predict_proba(row)`, which needs no other package."""
    features = [tree.features[position] for position in tree.used_features]
    gains = label_gains(tree)
    tables = {
        "CLASSES": [repr(label) for label in tree.classes],
        "GAINS": [] if gains is None else [repr(row) for row in gains.T.tolist()],
        "FEATURES": [f"{feature.name!r}: {_rules(feature)!r}" for feature in features],
        "TREES": [_nodes(own) for own in each_tree(tree)],
    }

    def filled(empty: re.Match[str]) -> str:
        return empty[0] + "\n" + "".join(f"    {entry},\n" for entry in tables[empty[1]])

    source = files(__package__).joinpath("python_runtime.py").read_text(encoding="utf-8")
    return re.sub(rf"^({'|'.join(tables)}): .*? = [\[{{]", filled, source, flags=re.MULTILINE)


def _rules(feature: Feature) -> dict[str, object]:
    rules = feature.rules
    if feature.categories is not None:
        categories = [*feature.categories, None]  # the code of a missing value is -1
        texts = {text: categories[code] for text, code in feature.text_codes.items()}
        numbers = {number: categories[code] for number, code in feature.number_codes.items()}
        return {"type": feature.type, "texts": texts, "numbers": numbers}
    shared = {"type": feature.type, "missing": rules.missing, "missing_values": feature.missing_numbers}
    if feature.is_date:
        return {**shared, "date_formats": rules.date_formats}
    return {**shared, "decimal": rules.decimal, "unit": rules.unit}


def _nodes(tree: Tree) -> str:
    lines = "".join(f"        {_as_json(_node(tree, number, node))!r},\n" for number, node in enumerate(tree.nodes))
    return f"[\n{lines}    ]"


def _node(tree: Tree, number: int, node: Node) -> tuple[object, ...]:
    tests: list[tuple[str, float | None, object]] = []
    for test in node_tests(tree, node):
        assert not isinstance(test.split, IsMissing)  # node_tests gives none
        name = tree.features[test.split.feature].name
        children = [node.children[branch] for branch in test.branches]
        if isinstance(test.split, Threshold):
            tests.append((name, test.split.threshold, {"<=": children[0], ">": children[1]}))
        else:
            pairs = zip(test.split.groups, children, strict=True)
            tests.append((name, None, {category: child for group, child in pairs for category in group}))
    shares = tuple((node.children[branch], share) for branch, share in fallback_shares(tree, node).items())
    return tuple(tree.node_values[number].tolist()), tuple(tests), shares
