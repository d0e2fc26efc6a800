"""Machine code by digest: from the wheel, from the cache, or else from the compiler."""

import gc
import hashlib
import os
import pickle
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

from dichotome.native import store, targets
from dichotome.native.loading import MachineCode, load, numba_module

_COMPILER_MODULES = ("checks", "indexes", "intrinsics", "jit", "linking", "loading", "references", "targets")
_COMPILER_SETTINGS = ("NUMBA_BOUNDSCHECK", "NUMBA_OPT")

_compiler_lock = threading.RLock()


@cache
def compiler_digest() -> str:
    """Of all that decides the machine code, apart from the function and the processor.

    Patch releases and NumPy's version are left out. They keep the binary interface, and a wheel is built once for all.
    """
    numba_version = numba_module("_version").get_versions()["version"].split(".")[:2]
    facts = (sys.implementation.cache_tag, getattr(sys, "abiflags", ""), numba_version)
    digest = hashlib.sha256(repr((facts, list(map(os.environ.get, _COMPILER_SETTINGS)))).encode())
    for name in _COMPILER_MODULES:
        digest.update(Path(__file__).with_name(f"{name}.py").read_bytes())
    return digest.hexdigest()


class Code:
    """The machine code of one function for one signature."""

    build_folder: ClassVar[Path | None] = None
    """While a wheel is being built: where the code for each portable target goes."""

    def __init__(self, name: str, digest: str | None) -> None:
        """`digest` covers the function and its signature. Without one, the code is not stored."""
        self.key = ""
        if digest:
            readable = "".join(letter for letter in name[:40] if letter.isascii() and letter.isidentifier())
            self.key = f"{readable}-{hashlib.sha256((digest + compiler_digest()).encode()).hexdigest()[:32]}"
        self.address = 0
        """Of the function, once it is loaded."""
        self._searched = False

    def find(self) -> int:
        """Load the code if it has been compiled before. Gives its address, or 0."""
        if not self._searched:
            if address := self.address or self._load_stored():  # another thread may have compiled it meanwhile
                self.address = address
            self._searched = True
        return self.address

    def _load_stored(self) -> int:
        if not self.key:
            return 0
        places: list[tuple[targets.Target, Path | None]]
        places = [(target, Code.build_folder or store.BUILT) for target in targets.runnable()]
        if not Code.build_folder:
            places.append((targets.host(), None))
        for target, folder in places:
            if content := store.read(f"{self.key}-{target.name}", folder):
                with suppress(Exception):  # a class that it names may have gone
                    return load(MachineCode(*pickle.loads(content)))
        return 0

    def compile(self, translate: Callable[[], Any]) -> int:
        """The address, compiling if need be. `translate` gives numba's result, as a `linking.Program`."""
        with _compiler_lock:
            self.address = self.address or self._load_stored()  # another process may have stored it meanwhile
            if not self.address:
                collecting = gc.isenabled()
                gc.disable()  # it would search the compiler's millions of objects again and again
                try:
                    self.address = load(self._emit_and_store(translate()))
                finally:
                    if collecting:
                        gc.enable()
        return self.address

    def _emit_and_store(self, program: Any) -> MachineCode:
        wanted = targets.portable() if Code.build_folder else [targets.host()]
        for target in wanted:
            code: MachineCode = program.emit(target)
            if self.key and code.storable:
                with suppress(pickle.PicklingError, AttributeError, TypeError):  # a constant that cannot be stored
                    store.write(f"{self.key}-{target.name}", pickle.dumps(tuple(code)), Code.build_folder)
        return code
