"""One source, run two ways: as plain Python for small jobs, compiled by numba for the rest.

Importing this package does not import numba.
"""

from dichotome.compiled.kernel import Kernel
from dichotome.compiled.markers import call, inline, lean, scratch, uncompiled_only
from dichotome.compiled.policy import compiling

__all__ = ["Kernel", "call", "compiling", "inline", "lean", "scratch", "uncompiled_only"]
