"""Rows of float32 factors as single values, for the SGD loops.

numba compiles a loop over 20 factors to scalar code. `load` gives a whole row as one machine
vector instead, which `dot`, `combine` and `store` then handle several times faster. The order of
every sum is fixed, so results do not depend on the compiler's choices.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

_LANES = 8
# An intrinsic is called without its first parameter, which numba's own annotations do not say.
intrinsic: Any = extending.intrinsic


def padded(factor_count: int) -> int:
    return -(-factor_count // _LANES) * _LANES


def width_of(factors: np.ndarray) -> tuple[int, ...]:
    """Carries the length of a row to `load`: numba knows a tuple's length as it compiles."""
    return (0,) * (factors.shape[1] // _LANES)


class _Row(types.Type):
    def __init__(self, length: int) -> None:
        self.length = length
        super().__init__(name=f"Row({length})")


@register_model(_Row)
class _RowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, row: _Row) -> None:
        super().__init__(manager, row, ir.VectorType(ir.FloatType(), row.length))


def _address(context: Any, builder: Any, signature: Any, values: Any, row: _Row) -> Any:
    matrix = context.make_array(signature.args[0])(context, builder, values[0])
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    start = cgutils.pointer_add(
        builder, matrix.data, builder.mul(index, index.type(4 * row.length))
    )
    return builder.bitcast(start, context.get_value_type(row).as_pointer())


def _pick(builder: Any, vector: Any, lanes: Any) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), list(lanes))
    return builder.shuffle_vector(vector, vector, mask)


@intrinsic
def load(typing: Any, matrix: Any, index: Any, width: Any) -> Any:
    """`matrix[index]`, for a contiguous float32 matrix whose `width_of` is `width`."""
    row = _Row(len(width) * _LANES)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values, row), align=4)

    return row(matrix, index, width), generate


@intrinsic
def store(typing: Any, matrix: Any, index: Any, row: Any) -> Any:
    """`matrix[index] = row`"""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, row), align=4)

    return types.void(matrix, index, row), generate


@intrinsic
def combine(typing: Any, a: Any, x: Any, b: Any, y: Any) -> Any:
    """`a * x + b * y`, for numbers a and b and rows x and y."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def scaled(number: Any, vector: Any) -> Any:
            first = builder.insert_element(vector, number, ir.IntType(32)(0))
            return builder.fmul(_pick(builder, first, [0] * x.length), vector, flags=["contract"])

        return builder.fadd(scaled(*values[:2]), scaled(*values[2:]), flags=["contract"])

    return x(types.float32, x, types.float32, y), generate


@intrinsic
def dot(typing: Any, x: Any, y: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        products = builder.fmul(*values)
        total = _pick(builder, products, range(_LANES))
        for start in range(_LANES, x.length, _LANES):
            total = builder.fadd(total, _pick(builder, products, range(start, start + _LANES)))
        for half in (4, 2, 1):
            low, high = range(half), range(half, 2 * half)
            total = builder.fadd(_pick(builder, total, low), _pick(builder, total, high))
        return builder.extract_element(total, ir.IntType(32)(0))

    return types.float32(x, y), generate
