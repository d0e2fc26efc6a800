"""Compiled copies of plain functions. The originals are left alone, and go on working without numba."""

from types import CellType, FunctionType, ModuleType
from typing import Any

import numba
from numba.core import cgutils
from numba.extending import intrinsic

from dichotome.compiled.markers import scratch
from dichotome.compiled.source import fingerprint, is_helper, names_in


def jit(function: Any, *, cache: bool = False, **options: Any) -> Any:
    """A numba dispatcher for the function, in which every helper that it names is compiled too."""
    dispatcher = _Copier(options).compiled(function, [])
    if cache:
        # numba watches only the entry's own file. The fingerprint in the name covers the helpers' files.
        dispatcher.py_func.__qualname__ += "_" + fingerprint(function)[:12]
        try:
            dispatcher.enable_caching()
        except RuntimeError:  # no folder can be written, so each process compiles for itself
            return dispatcher
    return dispatcher


class _Copier:
    def __init__(self, options: dict[str, Any]) -> None:
        self.options = {"nogil": True, "error_model": "numpy", "_nrt": True, **options}
        self.copies: dict[object, Any] = {scratch: _stack_array}

    def compiled(self, value: Any, names: list[str]) -> Any:
        """What compiled code should see in place of the value, given the names that it mentions."""
        if not is_helper(value):
            return value
        if isinstance(value, ModuleType):
            return self._module(value, names)
        return self.copies.get(value) or self._function(value)

    def _module(self, module: ModuleType, names: list[str]) -> Any:
        key = (module, *names)
        if key not in self.copies:
            copy = self.copies[key] = ModuleType(module.__name__)
            vars(copy).update(self._rebound(vars(module), names))
        return self.copies[key]

    def _function(self, function: FunctionType) -> Any:
        code, names = function.__code__, names_in(function.__code__)
        # numba has no keyword-only arguments; they follow the others in the frame, so make them positional.
        keywords = code.co_varnames[code.co_argcount : code.co_argcount + code.co_kwonlyargcount]
        defaults = (*(function.__defaults__ or ()), *map((function.__kwdefaults__ or {}).get, keywords))
        code = code.replace(co_argcount=code.co_argcount + len(keywords), co_kwonlyargcount=0)
        scope = {"__name__": function.__module__, "__builtins__": function.__builtins__}
        cells = tuple(CellType() for _ in function.__closure__ or ())
        copy = FunctionType(code, scope, function.__name__, defaults or None, cells)
        inner = len(self.copies) > 1
        options = {"no_cpython_wrapper": inner, "no_cfunc_wrapper": inner, **self.options}
        self.copies[function] = numba.njit(**options | vars(function).get("numba_options", {}))(copy)
        scope.update(self._rebound(function.__globals__, names))
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = self.compiled(original.cell_contents, names)
        return self.copies[function]

    def _rebound(self, scope: dict[str, Any], names: list[str]) -> dict[str, Any]:
        return {name: self.compiled(scope[name], names) for name in names if name in scope}


def _type_stack_array(typing_context: Any, size: Any) -> Any:
    """`scratch`, compiled: allocating on the heap would cost as much as the rest of a criterion."""
    kind = numba.float64[::1]

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(kind)(context, builder)
        width = context.get_constant(numba.intp, 8)
        context.populate_array(
            array,
            data=builder.alloca(context.get_data_type(numba.float64), size=arguments[0]),
            shape=cgutils.pack_array(builder, arguments),
            strides=cgutils.pack_array(builder, [width]),
            itemsize=width,
            meminfo=None,
        )
        return array._getvalue()

    return kind(numba.intp), generate


_stack_array = intrinsic(_type_stack_array)
