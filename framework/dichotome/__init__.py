"""Dichotome: decision trees in which every criterion, metric and file format is a plugin."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dichotome.arrays import Counts, Floats, Ints
from dichotome.compiled import Kernel, compiling, lean, scratch
from dichotome.confusion import ConfusionMatrix
from dichotome.contracts.criterion import PROPERTIES, Criterion
from dichotome.contracts.metric import Metric
from dichotome.contracts.offer import Allowed
from dichotome.contracts.preset import Preset
from dichotome.contracts.pruner import Pruner, Training
from dichotome.contracts.reader import Grid, Reader, check_size
from dichotome.contracts.serializer import Serializer
from dichotome.errors import (
    CriterionError,
    DataError,
    DichotomeError,
    ExportError,
    FileError,
    FormatError,
    MissingExtraError,
    Notice,
    OptionError,
    PluginError,
    UnknownNameError,
    did_you_mean,
    listing,
    notify,
    plural,
)
from dichotome.hookspecs import hookimpl
from dichotome.impurity import entropy, impurity_drop, xlogx
from dichotome.model.counting import confusion_matrix
from dichotome.model.evaluation import evaluate
from dichotome.model.learner import Learner, configure, fit
from dichotome.model.prepare import prepare
from dichotome.model.reading import read_table
from dichotome.model.report import Report
from dichotome.model.storage import export, load, save
from dichotome.model.validation import CrossValidation, cross_validate
from dichotome.registry import find, installed, load_plugin
from dichotome.sample import Sample
from dichotome.table import (
    Column,
    Feature,
    Label,
    LabelType,
    Table,
    as_column,
    as_table,
    label_array,
    label_text,
    parse_label,
)
from dichotome.tree import (
    BLEND,
    LABEL_TOLERANCE,
    STOP,
    FlatTree,
    MissingRule,
    Multiway,
    Node,
    Split,
    Subset,
    Surrogate,
    Threshold,
    Tree,
    branch_labels,
    branch_of,
    branches_of,
    node_summary,
    printable,
)

if TYPE_CHECKING:
    from dichotome.estimator import TreeClassifier as TreeClassifier
    from dichotome.sklearn_import import from_sklearn as from_sklearn
    from dichotome.working import Explanation as Explanation
    from dichotome.working import RowExplanation as RowExplanation
    from dichotome.working import explain as explain
    from dichotome.working import explain_row as explain_row

__all__ = [
    "BLEND",
    "LABEL_TOLERANCE",
    "PROPERTIES",
    "STOP",
    "Allowed",
    "Column",
    "ConfusionMatrix",
    "Counts",
    "Criterion",
    "CriterionError",
    "CrossValidation",
    "DataError",
    "DichotomeError",
    "ExportError",
    "Feature",
    "FileError",
    "FlatTree",
    "Floats",
    "FormatError",
    "Grid",
    "Ints",
    "Kernel",
    "Label",
    "LabelType",
    "Learner",
    "Metric",
    "MissingExtraError",
    "MissingRule",
    "Multiway",
    "Node",
    "Notice",
    "OptionError",
    "PluginError",
    "Preset",
    "Pruner",
    "Reader",
    "Report",
    "Sample",
    "Serializer",
    "Split",
    "Subset",
    "Surrogate",
    "Table",
    "Threshold",
    "Training",
    "Tree",
    "UnknownNameError",
    "as_column",
    "as_table",
    "branch_labels",
    "branch_of",
    "branches_of",
    "check_size",
    "compiling",
    "configure",
    "confusion_matrix",
    "cross_validate",
    "did_you_mean",
    "entropy",
    "evaluate",
    "export",
    "find",
    "fit",
    "hookimpl",
    "impurity_drop",
    "installed",
    "label_array",
    "label_text",
    "lean",
    "listing",
    "load",
    "load_plugin",
    "node_summary",
    "notify",
    "parse_label",
    "plural",
    "prepare",
    "printable",
    "read_table",
    "save",
    "scratch",
    "xlogx",
]

_SLOW_MODULES = ("experiment", "plot", "testing")
_SLOW_NAMES = {
    "TreeClassifier": "estimator",
    "from_sklearn": "sklearn_import",
    **dict.fromkeys(("Explanation", "RowExplanation", "explain", "explain_row"), "working"),
}


def __getattr__(name: str) -> Any:
    """Names whose modules are slow to import are loaded on first use."""
    if name in _SLOW_MODULES:
        return import_module(f"{__name__}.{name}")
    if name in _SLOW_NAMES:
        return getattr(import_module(f"{__name__}.{_SLOW_NAMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_SLOW_NAMES, *_SLOW_MODULES]
