"""512 bits as one value in compiled code, with `&`, `|` and `^`.

LLVM maps it to whatever vector registers the machine has.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

WORDS = 8
BITS = 64 * WORDS

_WORD = ir.IntType(64)
_VECTOR = ir.VectorType(_WORD, WORDS)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_lanes = _Lanes()


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _VECTOR.as_pointer())


@intrinsic
def load(_: Any, words: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return _lanes(words, types.int64), emit


@intrinsic
def store(_: Any, words: Any, at: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return types.none(words, types.int64, _lanes), emit


@intrinsic
def spread(_: Any, word: Any) -> Any:
    """The same 64 bits in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = _VECTOR(None)
        for lane in range(WORDS):
            vector = builder.insert_element(vector, arguments[0], _WORD(lane))
        return vector

    return _lanes(types.int64), emit


@intrinsic
def any_set(_: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        whole = builder.bitcast(arguments[0], ir.IntType(BITS))
        return builder.icmp_unsigned("!=", whole, whole.type(0))

    return types.boolean(_lanes), emit


@intrinsic
def lowest_set(_: Any, word: Any) -> Any:
    """The place of a word's lowest set bit."""
    return types.int64(types.uint64), lambda c, builder, s, words: builder.cttz(words[0], ir.IntType(1)(1))


@intrinsic
def count_set(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda c, builder, s, words: builder.ctpop(words[0])


def _define(function: Any, instruction: str) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        return _lanes(_lanes, _lanes), lambda c, builder, s, both: getattr(builder, instruction)(*both)

    @overload(function)
    def _(left: Any, right: Any) -> Any:
        def both(left: Any, right: Any) -> Any:
            return apply(left, right)

        return both if left == right == _lanes else None


_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.xor, "xor")
