"""Dichotome: decision trees in which every criterion, metric and file format is a plugin."""

# ruff: noqa: F401, F403
from importlib import import_module
from typing import TYPE_CHECKING, Any

from dichotome.arrays import Counts as Counts
from dichotome.arrays import Floats as Floats
from dichotome.arrays import Ints as Ints
from dichotome.compiled import Kernel as Kernel
from dichotome.compiled import compiling as compiling
from dichotome.compiled import scratch as scratch
from dichotome.confusion import *
from dichotome.contracts.criterion import *
from dichotome.contracts.metric import *
from dichotome.contracts.offer import Allowed as Allowed
from dichotome.contracts.preset import Preset as Preset
from dichotome.contracts.pruner import Pruner as Pruner
from dichotome.contracts.pruner import Training as Training
from dichotome.contracts.reader import *
from dichotome.contracts.serializer import *
from dichotome.errors import *
from dichotome.hookspecs import hookimpl as hookimpl
from dichotome.impurity import *
from dichotome.model.evaluation import *
from dichotome.model.learner import Learner as Learner
from dichotome.model.learner import configure as configure
from dichotome.model.learner import fit as fit
from dichotome.model.prepare import prepare as prepare
from dichotome.model.reading import *
from dichotome.model.storage import export as export
from dichotome.model.storage import load as load
from dichotome.model.storage import save as save
from dichotome.registry import find as find
from dichotome.registry import installed as installed
from dichotome.registry import load_plugin as load_plugin
from dichotome.sample import Sample as Sample
from dichotome.table import *
from dichotome.tree import *

if TYPE_CHECKING:
    from dichotome.estimator import TreeClassifier as TreeClassifier
    from dichotome.sklearn_import import from_sklearn as from_sklearn
    from dichotome.working import explain as explain

_SLOW = {
    "TreeClassifier": "estimator",
    "from_sklearn": "sklearn_import",
    "explain": "working",
    "explain_row": "working",
    "Explanation": "working",
}
_SLOW_MODULES = ("experiment", "plot", "testing")


def __getattr__(name: str) -> Any:
    """Names whose modules are slow to import are loaded on first use."""
    if name in _SLOW_MODULES:
        return import_module(f"{__name__}.{name}")
    if name in _SLOW:
        return getattr(import_module(f"{__name__}.{_SLOW[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
