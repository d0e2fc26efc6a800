"""The hooks. Each is called once, when its plugin is registered, and hands over frozen records.

Two records of one kind with one name are an error that names both plugins.
"""

from collections.abc import Iterable

import pluggy

from dichotome.contracts.criterion import Criterion
from dichotome.contracts.metric import Metric
from dichotome.contracts.preset import Preset
from dichotome.contracts.pruner import Pruner
from dichotome.contracts.reader import Reader
from dichotome.contracts.serializer import Serializer

hookspec = pluggy.HookspecMarker("dichotome")
hookimpl = pluggy.HookimplMarker("dichotome")


@hookspec
def dichotome_criteria() -> Iterable[Criterion]:
    """Offer split criteria. Nothing is compiled until someone chooses one for a job that is worth it."""
    raise NotImplementedError


@hookspec
def dichotome_metrics() -> Iterable[Metric]:
    """Offer scores of a confusion matrix."""
    raise NotImplementedError


@hookspec
def dichotome_serializers() -> Iterable[Serializer]:
    """Offer file formats for trees, which `save` and `export` choose by name or suffix."""
    raise NotImplementedError


@hookspec
def dichotome_pruners() -> Iterable[Pruner]:
    """Offer ways to cut a grown tree back."""
    raise NotImplementedError


@hookspec
def dichotome_readers() -> Iterable[Reader]:
    """Offer file formats for data, which `read_table` chooses by name or suffix."""
    raise NotImplementedError


@hookspec
def dichotome_presets() -> Iterable[Preset]:
    """Offer named sets of options for `fit`."""
    raise NotImplementedError
