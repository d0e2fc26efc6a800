"""Array indexes in the core's own kernels, where only a constant may count from the end.

numba tests every signed index for being negative, which slows the engine by several per cent.
"""

from typing import Any

import numba
from numba.core import ir
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.typed_passes import NopythonRewrites

from dichotome.native.linking import DeferredPipeline


def _unsigned(given: Any, expected: Any) -> Any:
    """The type to convert an index to."""
    if isinstance(given, numba.types.BaseTuple):
        return numba.types.BaseTuple.from_types(list(map(_unsigned, given, expected)))
    from_the_end = isinstance(given, numba.types.IntegerLiteral) and given.literal_value < 0
    return numba.uintp if isinstance(given, numba.types.Integer) and not from_the_end else expected


@register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndexes(FunctionPass):  # type: ignore[misc]
    _name = "dichotome_unsigned_indexes"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for access, signature in list(state.calltypes.items()):
            indexed = isinstance(access, ir.SetItem) or getattr(access, "op", "") == "getitem"
            if indexed and isinstance(signature.args[0], numba.types.Array):
                array, index, *value = signature.args
                del state.calltypes[access]  # numba refuses to overwrite one
                index = _unsigned(state.typemap[access.index.name], index)
                state.calltypes[access] = signature.replace(args=(array, index, *value))
        return False


class CorePipeline(DeferredPipeline):
    def define_pipelines(self) -> list[Any]:
        (passes,) = super().define_pipelines()
        passes.add_pass_after(_UnsignedIndexes, NopythonRewrites)
        passes.finalize()
        return [passes]
