"""The built-in file formats for trees and forests."""

from functools import partial

from dichotome import Allowed, Serializer, hookimpl
from dichotome.plugin import TASKS
from dichotome_plugins.serializers.diagrams import to_dot, to_mermaid
from dichotome_plugins.serializers.json_reader import from_json
from dichotome_plugins.serializers.json_writer import to_json
from dichotome_plugins.serializers.lightgbm import to_lightgbm
from dichotome_plugins.serializers.onnx import to_onnx
from dichotome_plugins.serializers.pmml import to_pmml
from dichotome_plugins.serializers.python_module import to_python
from dichotome_plugins.serializers.rule_table import to_rules_csv, to_rules_xlsx
from dichotome_plugins.serializers.rules import to_rules
from dichotome_plugins.serializers.sql import DIALECTS, to_sql


@hookimpl
def dichotome_serializers() -> list[Serializer]:
    depth = {"max_depth": Allowed(at_least=0)}
    any_model = partial(Serializer, tasks=TASKS, forests=True, raw_inputs=True)
    return [
        any_model("json", to_json, suffixes=[".json"], load=from_json),
        any_model("onnx", to_onnx, suffixes=[".onnx"]),
        any_model("pmml", to_pmml, suffixes=[".pmml"]),
        any_model("sql", to_sql, suffixes=[".sql"], allowed={"dialect": Allowed(words=tuple(DIALECTS))}),
        any_model("python", to_python, suffixes=[".py"]),
        any_model("lightgbm", to_lightgbm, suffixes=[".lgb"], raw_inputs=False),
        Serializer("rules", to_rules, suffixes=[".rules", ".txt"], tasks=TASKS),
        Serializer("rules_csv", to_rules_csv, suffixes=[".csv"], tasks=TASKS),
        Serializer("rules_xlsx", to_rules_xlsx, suffixes=[".xlsx"], tasks=TASKS),
        Serializer("dot", to_dot, suffixes=[".dot", ".gv"], tasks=TASKS, allowed=depth),
        Serializer("mermaid", to_mermaid, suffixes=[".mmd", ".mermaid"], tasks=TASKS, allowed=depth),
    ]
