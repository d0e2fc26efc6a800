"""What a plain function depends on: the globals, helpers and captured values that it names."""

import hashlib
import pickle
import sys
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_LIBRARIES = sys.stdlib_module_names | {"numpy", "scipy", "numba"}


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
    value = getattr(value, "py_func", value) if callable(value) else value
    if isinstance(value, CodeType):
        yield value.co_code
        yield repr((value.co_names, value.co_varnames))
        yield from _parts(value.co_consts, names, seen)
    elif is_helper(value):
        key = (value, *names) if isinstance(value, ModuleType) else value
        if key not in seen:
            seen.add(key)
            yield from _helper_parts(value, names, seen)
    elif isinstance(value, tuple | list):
        for item in value:
            yield from _parts(item, names, seen)
    elif isinstance(value, np.ndarray):
        yield repr((value.dtype, value.shape))
        yield hashlib.sha1(value.tobytes()).digest()
    elif isinstance(value, frozenset | set):
        yield repr(sorted(map(repr, value)))
    elif isinstance(value, ModuleType | type | FunctionType):
        yield repr((value.__name__, getattr(value, "_fields", None)))
    elif value is None or isinstance(value, int | float | str | bytes):
        yield repr(value)
    else:
        try:
            yield pickle.dumps(value)
        except Exception:  # anything can be a global; what cannot be pickled is known by its identity
            yield repr(value)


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
