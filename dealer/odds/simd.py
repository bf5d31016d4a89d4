# mypy: disable-error-code="no-untyped-call, no-untyped-def, untyped-decorator"
"""A SIMD vector type for compiled code. Each lane evaluates one hand against the dealer.

Numba vectorises a loop only after checking at run time that its arrays do not overlap, which costs
more than the few instructions in the solver's loops. This type goes straight to LLVM's vectors. It
has +, -, * and /, and a float on the right stands for that number in every lane. Its precision is
that of the array that it is loaded from.
"""

import operator
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16
_intrinsic: Any = intrinsic


class _VectorType(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Vector({dtype})")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager, numba_type):
        element = manager.lookup(numba_type.dtype).get_value_type()
        super().__init__(manager, numba_type, ir.VectorType(element, LANES))


def _broadcast_scalar(builder, value, vector_type):
    if value.type == vector_type:
        return value
    element = builder.fptrunc(value, vector_type.element)
    first = builder.insert_element(vector_type(None), element, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


def _get_row_pointer(context, builder, signature, args):
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    vector_type = ir.VectorType(context.get_value_type(signature.args[0].dtype), LANES)
    return builder.gep(builder.bitcast(data, vector_type.as_pointer()), [args[1]])


@_intrinsic
def load_row(typing_context, rows, row):
    """Load a row of a float array that is LANES wide."""

    def generate_code(context, builder, signature, args):
        address = _get_row_pointer(context, builder, signature, args)
        return builder.load(address, align=rows.dtype.bitwidth // 8)

    return _VectorType(rows.dtype)(rows, types.intp), generate_code


@_intrinsic
def store_row(typing_context, rows, row, value):
    def generate_code(context, builder, signature, args):
        address = _get_row_pointer(context, builder, signature, args)
        vector = _broadcast_scalar(builder, args[2], address.type.pointee)
        builder.store(vector, address, align=rows.dtype.bitwidth // 8)

    return types.none(rows, types.intp, value), generate_code


@_intrinsic
def is_greater(typing_context, left, right):
    """Return 1.0 in each lane where `left` is greater than `right`, and 0.0 in the others."""

    def generate_code(context, builder, signature, args):
        return builder.uitofp(builder.fcmp_ordered(">", *args), args[0].type)

    return left(left, right), generate_code


def _register_operator(operation, instruction):
    @type_callable(operation)
    def create_typer(context):
        return lambda left, right: left if isinstance(left, _VectorType) else None

    @lower_builtin(operation, _VectorType, _VectorType)
    @lower_builtin(operation, _VectorType, types.Float)
    def generate_code(context, builder, signature, args):
        right = _broadcast_scalar(builder, args[1], args[0].type)
        return instruction(builder, args[0], right)


_register_operator(operator.add, ir.IRBuilder.fadd)
_register_operator(operator.sub, ir.IRBuilder.fsub)
_register_operator(operator.mul, ir.IRBuilder.fmul)
_register_operator(operator.truediv, ir.IRBuilder.fdiv)
