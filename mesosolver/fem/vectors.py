"""Short vectors that a kernel keeps in registers.

Numba vectorises only plain loops, and cannot hold a block of sums in registers across one. With these, a
kernel says so itself, and LLVM finds the instructions for the processor at hand. Positions count from the
start of a contiguous array, whatever its shape, and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core.cgutils import get_or_insert_function, voidptr_t
from numba.extending import lower_builtin, models, register_model, type_callable

from mesosolver.fem.compiled import LANES

DOUBLES = 8  # in a vector of double precision. LLVM takes apart one whose length is no power of two
FLAGS = ("reassoc", "contract", "arcp", "nsz")
_INDEX = ir.IntType(32)


class Vector(types.Type):
    """`LANES` numbers in single precision, or `DOUBLES` in double. It has +, - and *."""

    def __init__(self, dtype: Any):
        self.dtype: Any = dtype if dtype == types.float64 else types.float32
        self.count = DOUBLES if dtype == types.float64 else LANES
        super().__init__(f"Vector({self.dtype} x {self.count})")


@register_model(Vector)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector):
        number = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(number, vector.count))


def intrinsic(typer: Callable[..., Any]) -> Callable[..., Any]:
    """Numba's stubs keep the typer's first argument, the context, which a kernel does not pass."""
    return extending.intrinsic(typer)


def broadcast(builder: Any, number: Any, count: int) -> Any:
    first = builder.insert_element(ir.VectorType(number.type, count)(ir.Undefined), number, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, count)(None))


def _pointer(context: Any, builder: Any, array: Any, arguments: Any) -> tuple[Any, Any]:
    stored = ir.VectorType(context.get_data_type(array.dtype), Vector(array.dtype).count)
    data = context.make_array(array)(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), stored.as_pointer()), stored


def call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    vector = arguments[-1].type
    name = f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}"
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(get_or_insert_function(builder.module, kind, name), arguments, fastmath=FLAGS)


@intrinsic
def repeat(_: Any, number: Any) -> Any:
    vector = Vector(number)
    return vector(vector.dtype), lambda _, builder, __, values: broadcast(builder, values[0], vector.count)


@intrinsic
def read(_: Any, array: Any, at: Any) -> Any:
    """Integers become single precision."""
    vector = Vector(array.dtype)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        values = builder.load(_pointer(context, builder, array, arguments)[0], align=1)
        return (
            values if array.dtype == vector.dtype else builder.sitofp(values, context.get_value_type(vector))
        )

    return (vector(array, types.intp), generate) if array.layout == "C" else None


@intrinsic
def write(_: Any, array: Any, at: Any, vector: Any) -> Any:
    """Into integers, it rounds."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        (pointer, stored), values = _pointer(context, builder, array, arguments), arguments[2]
        if array.dtype != vector.dtype:
            values = builder.fptosi(call(builder, "rint", values.type, values), stored)
        builder.store(values, pointer, align=1)

    return (types.void(array, types.intp, Vector(array.dtype)), generate) if array.layout == "C" else None


@intrinsic
def prefetch(_: Any, array: Any, at: Any) -> Any:
    """Ask for a cache line that will be read soon. It may lie outside the array."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        line = builder.bitcast(_pointer(context, builder, array, arguments)[0], voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [voidptr_t, _INDEX, _INDEX, _INDEX])
        function = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [line, _INDEX(0), _INDEX(3), _INDEX(1)])  # to read, keep near, data

    return types.void(array, types.intp), generate


@intrinsic
def between(_: Any, vector: Any, start: Any, stop: Any) -> Any:
    """The numbers start:stop, with zeros for the others."""

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        lanes = ir.VectorType(_INDEX, vector.count)(list(range(vector.count)))
        low, high = (broadcast(builder, bound, vector.count) for bound in arguments[1:])
        inside = builder.and_(builder.icmp_signed(">=", lanes, low), builder.icmp_signed("<", lanes, high))
        return builder.select(inside, arguments[0], arguments[0].type(None))

    return vector(vector, types.int32, types.int32), generate


@intrinsic
def total(_: Any, vector: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        number = arguments[0].type.element
        return call(builder, "vector.reduce.fadd", number, number(0), arguments[0])

    return vector.dtype(vector), generate


@intrinsic
def envelope(_: Any, bounds: Any, vector: Any) -> Any:
    """Each bound, raised to the magnitude of the vector's number."""

    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        sizes = call(builder, "fabs", arguments[1].type, arguments[1])
        return builder.select(builder.fcmp_ordered(">", sizes, arguments[0]), sizes, arguments[0])

    return vector(vector, vector), generate


@intrinsic
def largest(_: Any, vector: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return call(builder, "vector.reduce.fmax", arguments[0].type.element, arguments[0])

    return vector.dtype(vector), generate


def _define(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    type_callable(operation)(lambda _: lambda a, b: a if isinstance(a, Vector) and a == b else None)
    lower_builtin(operation, Vector, Vector)(
        lambda _, builder, __, arguments: getattr(builder, instruction)(*arguments, flags=FLAGS)
    )


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


def aligned(count: int, dtype: type) -> np.ndarray:
    """Zeros that begin on a cache line, so that no vector lies across two."""
    size = np.dtype(dtype).itemsize
    spare: np.ndarray = np.zeros(count + 64 // size, dtype)
    return spare[-spare.ctypes.data % 64 // size :][:count]


def aligned_copy(array: np.ndarray) -> np.ndarray:
    copy = aligned(array.size, array.dtype.type).reshape(array.shape)
    copy[:] = array
    return copy
