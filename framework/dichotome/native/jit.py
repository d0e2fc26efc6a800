"""Compiled copies of plain functions. The originals are left alone, and go on working without numba."""

import builtins
import dis
import random
from collections.abc import Sequence
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np

from dichotome.native.checks import CriterionPipeline, KernelPipeline
from dichotome.native.indexes import CorePipeline
from dichotome.native.intrinsics import CALL_SIGNATURE, INTRINSICS
from dichotome.native.linking import DeferredPipeline, Program
from dichotome.native.policy import NotCompilable
from dichotome.native.references import refer
from dichotome.native.source import is_own, names_in

_CALLEE = """
declare i32 @"NAME"(ptr, ptr, ptr, i64, i64, ptr)

define double @callee(ptr %table, i64 %rows, i64 %columns, ptr %parameters) {
  %result = alloca double
  %error = alloca ptr
  store ptr null, ptr %error
  call i32 @"NAME"(ptr %result, ptr %error, ptr %table, i64 %rows, i64 %columns, ptr %parameters)
  %score = load double, ptr %result
  ret double %score
}
"""
"""numba's own wrapper for C would cost a second call for every table."""


def translate_kernel(function: Any, arguments: tuple[Any, ...]) -> Program:
    """The function and every helper that it names, for the types of these arguments, to be called from Python."""
    in_core = (function.__module__ or "").partition(".")[0] == "dichotome"  # which checks its arrays beforehand
    compiler = FunctionCompiler() if in_core else FunctionCompiler(boundscheck=True, pipeline_class=KernelPipeline)
    dispatcher = compiler.copy(function, callable_from_python=True)
    types = tuple(map(numba.typeof, arguments))
    dispatcher.compile(types)
    result = dispatcher.overloads[types]
    return Program(result.library, result.fndesc.llvm_cpython_wrapper_name)


def translate_large_kernel(function: Any, arguments: tuple[Any, ...]) -> Program:
    """The same, but sooner, for a `no_alloc` function of ours that takes many arrays in named tuples.

    It gets those as `references`. Its loops are mostly short, so none is unrolled, and only a `hot_loop` is vectorised.
    """
    names = [f"argument{i}" for i in range(len(arguments))]
    compiler = FunctionCompiler()
    scope = {"__name__": __name__, "function": compiler.copy(function), "refer": refer}
    exec(f"def outer({', '.join(names)}): return function({', '.join(f'refer({name})' for name in names)})", scope)
    types = tuple(map(numba.typeof, arguments))
    options = {"nogil": True, "_nrt": False, "no_cfunc_wrapper": True, "pipeline_class": DeferredPipeline}
    result = numba.njit(types, **options)(scope["outer"]).overloads[types]
    program = Program(result.library, result.fndesc.llvm_cpython_wrapper_name, unroll=False)
    for plain, copy in compiler.copies.items():
        for compiled in getattr(copy, "overloads", {}).values():
            hot, name = hasattr(plain, "hot_loop"), compiled.fndesc.llvm_func_name
            if hot or plain is function:
                program.add_attribute(name, "noinline")
            if not hot and not copy.targetoptions["forceinline"]:
                program.add_attribute(name, "noimplicitfloat")  # LLVM's way to forbid vectors
    return program


def translate_callee(function: Any) -> Program:
    """A function whose helpers are already converted, as the C function that `call` expects. It must not raise."""
    options = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    dispatcher = numba.njit(CALL_SIGNATURE, pipeline_class=DeferredPipeline, **options)(function)
    (result,) = dispatcher.overloads.values()
    return Program(result.library, "callee", _CALLEE.replace("NAME", result.fndesc.llvm_func_name))


class FunctionCompiler:
    def __init__(self, **options: Any) -> None:
        self.options = {"nogil": True, "error_model": "numpy", "_nrt": True, "pipeline_class": CorePipeline}
        self.options |= {"forceinline": False, **options}  # left unset, numba would take it from the first caller
        self.copies: dict[object, Any] = dict(INTRINSICS)
        self._callers: list[FunctionType] = []

    def convert(self, value: Any, names: Sequence[str] = ()) -> Any:
        """What compiled code should see in place of the value, given the names that it mentions."""
        if not is_own(value) or isinstance(value, type):
            return value
        if isinstance(value, ModuleType):
            return self._module(value, names)
        value = vars(value).get("compiled_as", value)
        if value in self._callers:
            raise NotCompilable(f"{value.__name__} is recursive, and compiled code has no limit to its depth.")
        return self.copies.get(value) or self.copy(value)

    def prepare(self, code: CodeType) -> CodeType:
        """The bytecode to compile in place of a function's own."""
        return code

    def _module(self, module: ModuleType, names: Sequence[str]) -> Any:
        key = (module, *names)
        if key not in self.copies:
            copy = self.copies[key] = ModuleType(module.__name__)
            vars(copy).update(self._rebound(vars(module), names))
        return self.copies[key]

    def copy(self, function: FunctionType, callable_from_python: bool = False) -> Any:
        code, names = self.prepare(function.__code__), names_in(function.__code__)
        # numba has no keyword-only arguments; they follow the others in the frame, so make them positional.
        keywords = code.co_varnames[code.co_argcount : code.co_argcount + code.co_kwonlyargcount]
        defaults = (*(function.__defaults__ or ()), *map((function.__kwdefaults__ or {}).get, keywords))
        code = code.replace(co_argcount=code.co_argcount + len(keywords), co_kwonlyargcount=0)
        # numba imports the module named here, and a plugin's own may not be importable.
        scope = {"__name__": __name__, "__builtins__": builtins}
        cells = tuple(CellType() for _ in function.__closure__ or ())
        copy = FunctionType(code, scope, function.__name__, defaults or None, cells)
        options = {"no_cpython_wrapper": not callable_from_python, "no_cfunc_wrapper": True, **self.options}
        self.copies[function] = numba.njit(**options | vars(function).get("numba_options", {}))(copy)
        self._callers.append(function)
        used = {name: function.__globals__[name] for name in _globals_in(code) if name in function.__globals__}
        scope.update(self._rebound(used, names))
        for cell, original in zip(cells, function.__closure__ or (), strict=True):
            cell.cell_contents = self.convert(original.cell_contents, names)
        self._callers.pop()
        return self.copies[function]

    def _rebound(self, scope: dict[str, Any], names: Sequence[str]) -> dict[str, Any]:
        return {name: self.convert(scope[name], names) for name in names if name in scope}


class CriterionCompiler(FunctionCompiler):
    """Its copies give Python's result or else raise, and the caller then asks the plain function."""

    def __init__(self) -> None:
        super().__init__(boundscheck=True, forceinline=True, error_model="python", pipeline_class=CriterionPipeline)

    def convert(self, value: Any, names: Sequence[str] = ()) -> Any:
        generator = isinstance(getattr(value, "__self__", None), random.Random | np.random.RandomState)
        if generator or value is random or value is np.random or (value is np and "random" in names):
            raise NotCompilable("It draws random numbers, and compiled code has a generator of its own.")
        return super().convert(value, names)

    def prepare(self, code: CodeType) -> CodeType:
        for step in dis.get_instructions(code):
            if step.opname == "STORE_GLOBAL" or (step.opname == "STORE_DEREF" and step.argval in code.co_freevars):
                raise NotCompilable(f"It keeps state between calls, in {step.argval!r}.")
        return _without_handlers(code)


def _without_handlers(code: CodeType) -> CodeType:
    """Python and numba raise in different places, so only Python may decide whether an `except` clause runs."""
    constants = tuple(_without_handlers(part) if isinstance(part, CodeType) else part for part in code.co_consts)
    return code.replace(co_exceptiontable=b"", co_consts=constants)


def _globals_in(code: CodeType) -> list[str]:
    """Unlike `names_in`, without attributes: a function called `sum` that uses `counts.sum` is not recursive."""
    nested = [name for part in code.co_consts if isinstance(part, CodeType) for name in _globals_in(part)]
    return [*(step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"), *nested]
