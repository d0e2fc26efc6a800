"""The compiled forms of the functions in `markers` that numba's Python cannot express."""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.cpython.unsafe import numbers
from numba.extending import intrinsic

from dichotome.native.checks import holds_memory
from dichotome.native.markers import call, copy_many, prefetch, scratch, trailing_zeros

_DOUBLES = numba.types.CPointer(numba.float64)

CALL_SIGNATURE = numba.float64(_DOUBLES, numba.intp, numba.intp, _DOUBLES)
"""What `call` expects at an address: a C function of the table, its two sizes, and the parameters."""


_STACK_ITEMS = 128
_FEW_ITEMS = 8
"""Clearing a fixed number of items takes a few stores, where a variable number takes a call."""


def _scratch(typing_context: Any, size: Any) -> Any:
    """Allocating on the heap would cost as much as the rest of a criterion.

    So each place that calls this has a buffer on the stack. The heap is used if the array is too long for that, if
    an earlier turn of a loop has taken it, or if the array could outlive the function.
    """
    kind = numba.float64[::1]

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, width = context.make_array(kind)(context, builder), context.get_constant(numba.intp, 8)
        with builder.goto_entry_block():
            buffer, free = builder.alloca(ir.DoubleType(), size=_STACK_ITEMS), builder.alloca(cgutils.bool_t)
            builder.store(cgutils.bool_t(not _may_escape(context)), free)
        short = builder.icmp_unsigned("<=", arguments[0], width.type(_STACK_ITEMS))
        with builder.if_else(builder.and_(short, builder.load(free)), likely=True) as (on_stack, on_heap):
            with on_stack:
                builder.store(cgutils.false_bit, free)
                cgutils.memset(builder, buffer, width.type(8 * _FEW_ITEMS), 0)
                with cgutils.if_unlikely(builder, builder.icmp_unsigned(">", arguments[0], width.type(_FEW_ITEMS))):
                    cgutils.memset(builder, buffer, builder.mul(arguments[0], width), 0)
                shape, strides = cgutils.pack_array(builder, arguments), cgutils.pack_array(builder, [width])
                context.populate_array(array, data=buffer, shape=shape, strides=strides, itemsize=width, meminfo=None)
            with on_heap:
                if context.enable_nrt:
                    array._setvalue(context.compile_internal(builder, _zeros, signature, arguments))
                else:
                    context.call_conv.return_user_exc(builder, MemoryError, ("scratch cannot allocate",))
        return array._getvalue()

    return kind(numba.intp), generate


def _zeros(size: int) -> Any:
    return np.zeros(size)


def _may_escape(context: Any) -> bool:
    """Whether the function being compiled returns arrays, or is given a container that could keep one."""
    function = context.fndesc
    containers = [kind for kind in function.argtypes if not isinstance(kind, numba.types.Array)]
    return any(holds_memory(context, kind) for kind in (function.restype, *containers))


def _read_only(typing_context: Any, array: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        context.nrt.incref(builder, array, arguments[0])
        return arguments[0]

    return array.copy(readonly=True)(array), generate


def _call(typing_context: Any, address: Any, table: Any, parameters: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        counts = context.make_array(table)(context, builder, arguments[1])
        values = context.make_array(parameters)(context, builder, arguments[2])
        passed = [counts.data, *cgutils.unpack_tuple(builder, counts.shape), values.data]
        kind = ir.FunctionType(ir.DoubleType(), [value.type for value in passed])
        return builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), passed)

    return numba.float64(numba.intp, numba.float64[:, ::1], numba.float64[::1]), generate


def _copy_many(typing_context: Any, source: Any, target: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        old, new = (context.make_array(source)(context, builder, array) for array in arguments)
        cgutils.raw_memmove(builder, new.data, old.data, builder.extract_value(old.shape, 0), old.itemsize)
        return context.get_dummy_value()

    return numba.void(source, source), generate


def _prefetch(typing_context: Any, values: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = builder.gep(context.make_array(values)(context, builder, arguments[0]).data, [arguments[1]])
        passed = [address, *map(cgutils.int32_t, (0, 3, 1))]  # to be read, into every level of the data cache
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in passed])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), passed)
        return context.get_dummy_value()

    return numba.void(values, numba.intp), generate


read_only = intrinsic(_read_only)
"""The same array, with a type that makes a write to it fail to compile."""

INTRINSICS: dict[object, Any] = {
    scratch: intrinsic(_scratch),
    call: intrinsic(_call),
    copy_many: intrinsic(_copy_many),
    prefetch: intrinsic(_prefetch),
    trailing_zeros: numbers.trailing_zeros,
}
