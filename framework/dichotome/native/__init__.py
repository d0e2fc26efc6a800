"""One source, run two ways: as plain Python, or as machine code that numba compiled once.

Importing this package imports neither numba nor llvmlite.
"""

from dichotome.native.function import NativeFunction
from dichotome.native.kernel import Kernel
from dichotome.native.markers import (
    call,
    copy_many,
    hot_loop,
    inline,
    no_alloc,
    prefetch,
    scratch,
    trailing_zeros,
    uncompiled_only,
)
from dichotome.native.policy import compiling
from dichotome.native.struct import Int32, Struct

__all__ = [
    "Int32",
    "Kernel",
    "NativeFunction",
    "Struct",
    "call",
    "compiling",
    "copy_many",
    "hot_loop",
    "inline",
    "no_alloc",
    "prefetch",
    "scratch",
    "trailing_zeros",
    "uncompiled_only",
]
