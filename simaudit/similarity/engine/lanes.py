"""Short vectors for Numba, which stay in registers. Arithmetic and the ufuncs below work on them lane by lane.

Numba vectorises only loops over arrays, whose running totals go through memory. These are LLVM's own vectors, which
it cuts to fit any processor, with the same results on all. Nothing here checks bounds.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LINE = 64  # bytes in a cache line, and in the widest register


class _Lanes(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), lanes.count))


def aligned(shape: tuple[int, ...], dtype: Any) -> np.ndarray:
    """An unfilled array that starts on a cache line, so that no vector straddles two."""
    length = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(length + LINE, np.uint8)
    offset = -memory.ctypes.data % LINE
    return memory[offset : offset + length].view(dtype).reshape(shape)


def _address(context: Any, builder: Any, array_type: Any, array: Any, at: Any, vector: Any) -> Any:
    start = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(start, [at]), vector.as_pointer())


def _shuffled(builder: Any, first: Any, second: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(ir.IntType(32), len(order)), order))


def _spread(context: Any, builder: Any, value: Any, given: Any, lanes: _Lanes) -> Any:
    if isinstance(given, _Lanes):
        return value
    value = context.cast(builder, value, given, lanes.dtype)
    single = builder.insert_element(ir.Constant(ir.VectorType(value.type, 1), None), value, ir.IntType(32)(0))
    return _shuffled(builder, single, single, [0] * lanes.count)


@intrinsic(prefer_literal=True)
def load(typing: Any, array: Any, at: Any, count: Any) -> Any:
    """`count` items of a contiguous array, from a place counted as if it were flat."""
    lanes = _Lanes(array.dtype, count.literal_value)

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        vector = context.get_value_type(lanes)
        return builder.load(_address(context, builder, array, given[0], given[1], vector), align=1, typ=vector)

    return lanes(array, types.intp, count), build


@intrinsic
def store(typing: Any, array: Any, at: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, given: Any) -> None:
        builder.store(given[2], _address(context, builder, array, given[0], given[1], given[2].type), align=1)

    return (types.void(array, types.intp, lanes), build) if lanes.dtype == array.dtype else None


@intrinsic
def item(typing: Any, array: Any, at: Any) -> Any:
    """As `array.flat[at]`, without the test for a negative place."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        kind = context.get_value_type(array.dtype)
        return builder.load(_address(context, builder, array, given[0], given[1], kind), typ=kind)

    return array.dtype(array, types.intp), build


@intrinsic(prefer_literal=True)
def zeros(typing: Any, array: Any, count: Any) -> Any:
    """Zeros of the array's type."""
    lanes = _Lanes(array.dtype, count.literal_value)
    return lanes(array, count), lambda context, *_: ir.Constant(context.get_value_type(lanes), None)


@intrinsic
def converted(typing: Any, lanes: Any, array: Any) -> Any:
    """The lanes in the array's type: integers as floats, or either kind in another size."""
    old, new = lanes.dtype, _Lanes(array.dtype, lanes.count)

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        if isinstance(old, types.Float):
            convert = builder.fpext
        elif isinstance(new.dtype, types.Float):
            convert = builder.sitofp if old.signed else builder.uitofp
        elif old.bitwidth > new.dtype.bitwidth:
            convert = builder.trunc
        else:
            convert = builder.sext if old.signed else builder.zext
        return convert(given[0], context.get_value_type(new))

    return new(lanes, array), build


def _reduction(operation: Callable[..., Any]) -> Any:
    @intrinsic
    def reduce(typing: Any, lanes: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
            (vector,) = given
            while half := vector.type.count // 2:
                halves = [_shuffled(builder, vector, vector, list(range(at, at + half))) for at in (0, half)]
                vector = operation(builder, lanes.dtype, *halves)
            return builder.extract_element(vector, ir.IntType(32)(0))

        return lanes.dtype(lanes), build

    return reduce


@intrinsic
def bits_below(typing: Any, first: Any, second: Any) -> Any:
    """A word with a bit for each lane, set where the first is below the second."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        flags = builder.bitcast(_compare(builder, first.dtype, "<", *given), ir.IntType(first.count))
        return builder.zext(flags, ir.IntType(64))

    return types.int64(first, first), build


@intrinsic
def lowest_bit(typing: Any, word: Any) -> Any:
    return word(word), lambda context, builder, signature, given: builder.cttz(given[0], cgutils.true_bit)


@intrinsic
def transpose(typing: Any, source: Any, at: Any, stride: Any, target: Any, to: Any, target_stride: Any) -> Any:
    """Copy a square of 8 × 8 items, turned over. The strides are the lengths of the arrays' rows."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> None:
        vector = ir.VectorType(context.get_value_type(source.dtype), 8)

        def addresses(array_type: Any, array: Any, first: Any, step: Any) -> list[Any]:
            places = [builder.add(first, builder.mul(step, step.type(row))) for row in range(8)]
            return [_address(context, builder, array_type, array, place, vector) for place in places]

        rows = [builder.load(address, align=1, typ=vector) for address in addresses(source, *given[:3])]
        # Each round swaps the squares of one size that lie off the diagonal.
        for size in (1, 2, 4):
            upper = [8 + lane - size if lane & size else lane for lane in range(8)]
            lower = [8 + lane if lane & size else lane + size for lane in range(8)]
            rows = [
                _shuffled(builder, rows[row & ~size], rows[row | size], lower if row & size else upper)
                for row in range(8)
            ]
        for row, address in zip(rows, addresses(target, *given[3:]), strict=True):
            builder.store(row, address, align=1)

    return types.void(source, types.intp, types.intp, target, types.intp, types.intp), build


def _compare(builder: Any, dtype: Any, relation: str, a: Any, b: Any) -> Any:
    if isinstance(dtype, types.Float):
        return builder.fcmp_ordered(relation, a, b)
    return (builder.icmp_signed if dtype.signed else builder.icmp_unsigned)(relation, a, b)


def _arithmetic(name: str) -> Callable[..., Any]:
    return lambda builder, dtype, a, b: getattr(builder, "f" * isinstance(dtype, types.Float) + name)(a, b)


def _choice(relation: str) -> Callable[..., Any]:
    return lambda builder, dtype, a, b: builder.select(_compare(builder, dtype, relation, a, b), a, b)


def _llvm(name: str) -> Callable[..., Any]:
    def call(builder: Any, dtype: Any, *operands: Any) -> Any:
        vector = operands[0].type
        suffix = f"v{vector.count}{'f' if isinstance(dtype, types.Float) else 'i'}{dtype.bitwidth}"
        kind = ir.FunctionType(vector, [vector] * len(operands))
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.{suffix}"), operands)

    return call


def _absolute(builder: Any, dtype: Any, a: Any) -> Any:
    if isinstance(dtype, types.Float):
        return _llvm("fabs")(builder, dtype, a)
    return _choice(">")(builder, dtype, a, builder.sub(ir.Constant(a.type, None), a))


def _equal(builder: Any, dtype: Any, a: Any, b: Any) -> Any:
    return builder.zext(_compare(builder, dtype, "==", a, b), a.type)


_UNARY = {np.abs: _absolute, np.sqrt: _llvm("sqrt"), np.bitwise_count: _llvm("ctpop")}
_BINARY: dict[Any, Callable[..., Any]] = {
    operator.add: _arithmetic("add"),
    operator.sub: _arithmetic("sub"),
    operator.mul: _arithmetic("mul"),
    operator.truediv: _arithmetic("div"),
    operator.lshift: _arithmetic("shl"),
    operator.rshift: _arithmetic("ashr"),
    operator.pow: _llvm("pow"),
    np.add: _arithmetic("add"),
    np.subtract: _arithmetic("sub"),
    np.bitwise_xor: _arithmetic("xor"),
    np.maximum: _choice(">"),
    np.minimum: _choice("<"),
    np.equal: _equal,
}
total = _reduction(_BINARY[np.add])
largest = _reduction(_BINARY[np.maximum])


def _lanes_among(*operands: Any) -> _Lanes | None:
    kinds = {operand for operand in operands if not isinstance(operand, types.Number)}
    return kind if len(kinds) == 1 and isinstance(kind := kinds.pop(), _Lanes) else None


def _teach(function: Any, operation: Callable[..., Any], typer: Callable[..., Any], *forms: tuple[Any, ...]) -> None:
    """Let Numba call `function` on lanes. A number beside them stands for that number in every lane."""

    def build(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        lanes = signature.return_type
        operands = [_spread(context, builder, *pair, lanes) for pair in zip(given, signature.args, strict=True)]
        return operation(builder, lanes.dtype, *operands)

    type_callable(function)(lambda context: typer)
    for form in forms:
        lower_builtin(function, *form)(build)


for _function, _operation in _UNARY.items():
    _teach(_function, _operation, lambda a: _lanes_among(a), (_Lanes,))
for _function, _operation in _BINARY.items():
    _forms = (_Lanes, _Lanes), (_Lanes, types.Number), (types.Number, _Lanes)
    _teach(_function, _operation, lambda a, b: _lanes_among(a, b), *_forms)
