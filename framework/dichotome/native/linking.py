"""From numba's LLVM code to one object file.

numba optimises and emits each function with a copy of all that it calls, which for the engine takes most of a minute.
Here its code is only collected, and is then optimised and emitted once.
"""

from collections.abc import Iterable
from typing import Any

import numba
from llvmlite import binding
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.environment import lookup_environment

from dichotome.native.loading import ENTRY, ENVIRONMENT, MachineCode
from dichotome.native.targets import Target

_ENVIRONMENT_PREFIX = "_ZN08NumbaEnv"
_ADDRESS_PREFIX = "numba.dynamic.globals"

_TIDYING = (
    *("global_dead_code_eliminate", "sroa", "simplify_cfg", "instruction_combine", "refprune"),
    *("dead_arg_elimination", "aggressive_dce", "dead_arg_elimination", "always_inliner", "refprune"),
)
"""Cheap passes, before any inlining. Most of numba's code only packs and unpacks tuples of arrays."""

_UNPICKLE = r"""
@unpickle.module = private constant [7 x i8] c"pickle\00"
@unpickle.method = private constant [6 x i8] c"loads\00"
declare ptr @PyImport_ImportModule(ptr)
declare ptr @PyObject_GetAttrString(ptr, ptr)
declare ptr @PyBytes_FromStringAndSize(ptr, i64)
declare ptr @PyObject_CallFunctionObjArgs(ptr, ...)
declare void @Py_DecRef(ptr)

define ptr @numba_unpickle(ptr %data, i32 %size, ptr %digest) noinline {
  %module = call ptr @PyImport_ImportModule(ptr @unpickle.module)
  %missing = icmp eq ptr %module, null
  br i1 %missing, label %fail, label %load
load:
  %loads = call ptr @PyObject_GetAttrString(ptr %module, ptr @unpickle.method)
  %length = sext i32 %size to i64
  %bytes = call ptr @PyBytes_FromStringAndSize(ptr %data, i64 %length)
  %result = call ptr (ptr, ...) @PyObject_CallFunctionObjArgs(ptr %loads, ptr %bytes, ptr null)
  call void @Py_DecRef(ptr %bytes)
  call void @Py_DecRef(ptr %loads)
  call void @Py_DecRef(ptr %module)
  ret ptr %result
fail:
  ret ptr null
}
"""
"""Code unpickles the class of what it raises or returns. numba's own function for that would import numba."""


class _Library(JITCodeLibrary):  # type: ignore[misc]
    """One function's code, neither optimised nor emitted."""

    def add_llvm_module(self, module: Any) -> None:
        self._final_module.link_in(module)

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    @property
    def codegen(self) -> Any:
        return self  # numba asks it only for `set_env`

    def set_env(self, name: str, environment: Any) -> None:
        """`loading` does this."""

    def _get_module_for_linking(self) -> Any:
        """With all that it calls. numba asks for this too, where one of its own functions calls one of ours."""
        libraries, seen = [self], {self}
        module = self._final_module.clone()
        for library in libraries:
            if isinstance(library, _Library):
                called = [other for other in dict.fromkeys(library._linking_libraries) if other not in seen]
                libraries += called
                seen.update(called)
                if library is not self:
                    module.link_in(library._final_module, preserve=True)
        # numba's own are linked only where they are used, so they come after every use.
        for library in libraries:
            if not isinstance(library, _Library):
                module.link_in(library._get_module_for_linking(), preserve=True)
        for function in module.functions:
            if not function.is_declaration and function.linkage == binding.Linkage.external:
                function.linkage = "linkonce_odr"
        return module


class DeferredPipeline(CompilerBase):  # type: ignore[misc]
    """numba's usual passes, which stop at LLVM's code. The result can be linked, but not called."""

    def define_pipelines(self) -> list[Any]:
        self.state.library = _Library(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        return [DefaultPassBuilder.define_nopython_pipeline(self.state)]


class Program:
    """A function and all that it calls, as one LLVM module that exports nothing else."""

    def __init__(self, library: Any, entry: str, assembly: str = "", unroll: bool = True) -> None:
        """`assembly` is further LLVM code, which may define the entry."""
        self._library = library  # which keeps the environments alive
        self._unroll = unroll
        module = self._module = library._get_module_for_linking()
        added = binding.parse_assembly(_UNPICKLE + assembly)
        added.triple, added.data_layout = module.triple, module.data_layout
        module.link_in(added)
        for value in (*module.functions, *module.global_variables):
            if value.name == entry:
                value.name, value.linkage = ENTRY, "external"
            elif value.name.startswith((_ENVIRONMENT_PREFIX, _ADDRESS_PREFIX)):
                value.linkage = "linkonce_any"  # dropped if it is unused, but not taken for a constant
            elif not value.is_declaration and not value.name.startswith("llvm."):
                value.linkage = "internal"

    def add_attribute(self, function: str, attribute: str) -> None:
        self._module.get_function(function).add_function_attribute(attribute)

    def emit(self, target: Target) -> MachineCode:
        level = int(numba.config.OPT)
        module, machine = self._module.clone(), target.machine(level)
        _run_passes(module, machine, _TIDYING)
        _optimise(module, machine, level, self._unroll)
        constants: list[list[Any]] = []
        for value in module.global_variables:
            if value.name.startswith(_ENVIRONMENT_PREFIX):
                environment = lookup_environment(value.name)
                value.name, value.linkage = ENVIRONMENT.format(len(constants)), "external"
                constants.append(list(environment.consts) if environment else [])
        declared = [value.name for value in (*module.functions, *module.global_variables) if value.is_declaration]
        imports = tuple(name for name in declared if not name.startswith("llvm."))
        content = machine.emit_object(module)
        # A class that cannot be imported is pickled whole, and in another process would be a different class.
        local = _ADDRESS_PREFIX.encode() in content or b"_make_skeleton_" in content
        return MachineCode(content, imports, tuple(constants), storable=not local)


def _run_passes(module: Any, machine: Any, names: Iterable[str]) -> None:
    passes = binding.create_new_module_pass_manager()
    for name in names:
        getattr(passes, f"add_{name}_pass")()
    passes.run(module, binding.create_pass_builder(machine, binding.create_pipeline_tuning_options()))


def _optimise(module: Any, machine: Any, level: int, unroll: bool) -> None:
    options = binding.create_pipeline_tuning_options(level)
    options.loop_vectorization, options.slp_vectorization = True, False
    options.loop_unrolling = options.loop_interleaving = unroll
    builder = binding.create_pass_builder(machine, options)
    passes = builder.getModulePassManager()
    passes.add_refprune_pass()
    passes.run(module, builder)
