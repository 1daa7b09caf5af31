"""Arithmetic on vectors whose lanes are material points, so that a law treats `DOUBLES` of them at once.

Lanes cannot branch. A comparison gives a mask, and `where` chooses between two results. A plain number
stands for itself in every lane.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from mesosolver.fem.vectors import DOUBLES, FLAGS, Vector, broadcast, call, intrinsic

type Lanes = Any
type Mask = Any

_LANES = Vector(types.float64)


class _Mask(types.Type):
    pass


_MASK = _Mask("Mask")


@register_model(_Mask)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, mask: _Mask):
        super().__init__(manager, mask, ir.VectorType(ir.IntType(1), DOUBLES))


def _lower(build: Callable[..., Any]) -> Callable[..., Any]:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def spread(value: Any, kind: Any) -> Any:
            if isinstance(kind, types.Number):
                return broadcast(builder, context.cast(builder, value, kind, types.float64), DOUBLES)
            return value

        return build(builder, *map(spread, arguments, signature.args, strict=True))

    return generate


def _define(operation: Any, result: Any, build: Callable[..., Any], *operands: tuple[Any, ...]) -> None:
    def fits(*kinds: Any) -> Any:
        plain = tuple(types.Number if isinstance(kind, types.Number) else kind for kind in kinds)
        return result if plain in operands else None

    unary = len(operands[0]) == 1
    type_callable(operation)(lambda _: (lambda a: fits(a)) if unary else lambda a, b: fits(a, b))
    for kinds in operands:
        lower_builtin(operation, *kinds)(_lower(build))


def _instruction(name: str, **options: Any) -> Callable[..., Any]:
    return lambda builder, *values: getattr(builder, name)(*values, **options)


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(sign, a, b)


_MIXED = (_LANES, types.Number), (types.Number, _LANES)
_PAIRS = (*_MIXED, (_LANES, _LANES))
for _operation, _name in (operator.add, "fadd"), (operator.sub, "fsub"), (operator.mul, "fmul"):
    _define(_operation, _LANES, _instruction(_name, flags=FLAGS), *_MIXED)
_define(operator.truediv, _LANES, _instruction("fdiv", flags=FLAGS), *_PAIRS)
for _operation, _name in (operator.lt, "<"), (operator.le, "<="), (operator.gt, ">"):
    _define(_operation, _MASK, _comparison(_name), *_PAIRS)
for _operation, _name in (operator.and_, "and_"), (operator.or_, "or_"):
    _define(_operation, _MASK, _instruction(_name), (_MASK, _MASK))
_define(operator.invert, _MASK, _instruction("not_"), (_MASK,))
_define(operator.pow, _LANES, lambda builder, a, b: call(builder, "pow", a.type, a, b), *_PAIRS)
_define(abs, _LANES, lambda builder, a: call(builder, "fabs", a.type, a), (_LANES,))


@intrinsic
def where(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    return _LANES(mask, chosen, otherwise), _lower(_instruction("select"))


@intrinsic
def greater(_: Any, a: Any, b: Any) -> Any:
    return _LANES(a, b), _lower(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", b, a), b, a))


@intrinsic
def lesser(_: Any, a: Any, b: Any) -> Any:
    return _LANES(a, b), _lower(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", b, a), b, a))


@intrinsic
def sqrt(_: Any, a: Any) -> Any:
    return _LANES(a), _lower(lambda builder, a: call(builder, "sqrt", a.type, a))


@intrinsic
def some(_: Any, mask: Any) -> Any:
    bits = ir.IntType(DOUBLES)
    return types.boolean(mask), _lower(
        lambda builder, mask: builder.icmp_unsigned("!=", builder.bitcast(mask, bits), bits(0))
    )
