"""What a plain function depends on: the globals, helpers and captured values that it names."""

import hashlib
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from dichotome.arrays import Array

_LIBRARIES = sys.stdlib_module_names | {"numpy", "scipy", "numba"}
_DATA_LIBRARIES = {"pandas", "polars", "sklearn"}


def is_helper(value: object) -> bool:
    """Whether this is a function or module to compile along with its caller; numba knows the libraries."""
    if isinstance(value, ModuleType):
        return value.__name__.partition(".")[0] not in _LIBRARIES
    return isinstance(value, FunctionType) and (value.__module__ or "").partition(".")[0] not in _LIBRARIES


def names_in(code: CodeType) -> list[str]:
    """The globals and attributes that the code, or code nested in it, mentions."""
    nested = [name for part in code.co_consts if isinstance(part, CodeType) for name in names_in(part)]
    return list(dict.fromkeys([*code.co_names, *nested]))


def fingerprint(function: Any) -> str:
    """A digest that changes when the function, a helper of it or a constant that they use is edited."""
    digest = hashlib.sha256()
    for part in _parts(function, [], set()):
        digest.update(part if isinstance(part, bytes) else part.encode(errors="backslashreplace"))
        digest.update(b"\0")
    return digest.hexdigest()


def _parts(value: Any, names: list[str], seen: set[object]) -> Iterator[str | bytes]:
    if isinstance(value, CodeType):
        yield value.co_code
        yield repr((value.co_names, value.co_varnames))
        yield from _parts(value.co_consts, names, seen)
    elif _is_own_class(value):
        if value not in seen:
            seen.add(value)
            yield from _class_parts(value, seen)
    elif is_helper(value):
        key = (value, *names) if isinstance(value, ModuleType) else value
        if key not in seen:
            seen.add(key)
            yield from _helper_parts(value, names, seen)
    elif isinstance(value, tuple | list | dict):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _parts(item, names, seen)
    elif isinstance(value, np.ndarray):
        yield _array_digest(value)
    elif isinstance(value, frozenset | set):
        yield repr(sorted(map(repr, value)))
    elif isinstance(value, ModuleType | type | FunctionType | BuiltinFunctionType | np.ufunc):
        yield value.__name__
    elif value is None or isinstance(value, int | float | str | bytes):
        yield repr(value)
    elif inner := _inside(value):
        if id(value) not in seen:
            seen.add(id(value))
            yield from _parts(inner, names, seen)
    else:
        try:
            yield pickle.dumps(value)
        except Exception:  # anything can be a global; what cannot be pickled is known by its identity
            yield repr(value)


def _inside(value: Any) -> list[Any]:
    """What a wrapped function, or an object of the user's own class, is made of."""
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    for name in ("__wrapped__", "py_func", "fget"):
        if hasattr(value, name):
            return [getattr(value, name)]
    return [type(value), vars(value)] if _is_own_class(type(value)) and hasattr(value, "__dict__") else []


def _is_own_class(value: object) -> bool:
    return isinstance(value, type) and value.__module__.partition(".")[0] not in _LIBRARIES | _DATA_LIBRARIES


def _class_parts(kind: type, seen: set[object]) -> Iterator[str | bytes]:
    yield repr((kind.__name__, getattr(kind, "_fields", None)))
    if kind.__module__.partition(".")[0] != "dichotome":  # our own classes change only with our version
        members = {name: member for name, member in vars(kind).items() if callable(member) or name[0] != "_"}
        yield from _parts((kind.__bases__, members), [], seen)


def _helper_parts(helper: Any, names: list[str], seen: set[object]) -> Iterator[str | bytes]:
    if isinstance(helper, ModuleType):
        scope = vars(helper)
    else:
        scope, names = helper.__globals__, names_in(helper.__code__)
        defaults = (helper.__defaults__, helper.__kwdefaults__, vars(helper).get("numba_options"))
        yield from _parts((helper.__code__, defaults), names, seen)
        for cell in helper.__closure__ or ():
            with suppress(ValueError):  # a cell not yet filled
                yield from _parts(cell.cell_contents, names, seen)
    for name in names:
        if name in scope:
            yield from _parts(scope[name], names, seen)


_constants: dict[int, tuple[Array, bytes]] = {}


def _array_digest(array: Array) -> bytes:
    """An array that cannot change is hashed once: every fit asks, and a lookup table can be large."""
    if id(array) in _constants:
        return _constants[id(array)][1]
    digest = hashlib.sha256(repr((array.dtype, array.shape)).encode() + array.tobytes()).digest()
    if array.flags.owndata and not array.flags.writeable:
        _constants[id(array)] = array, digest
    return digest
