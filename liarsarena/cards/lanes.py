"""Arithmetic on explicit LLVM vectors, which LLVM lowers to the widest instructions that the CPU has.

A `@traced` function is ordinary Python over `Lanes`. It runs while a kernel that calls it compiles, and each operator
writes one instruction into that kernel. So its loops unroll, it cannot branch on a value (it selects, with `where`),
and the same definition serves one number or a vector of them. Kernels may hold lanes and apply operators to them too.
"""

import operator
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model

Function = TypeVar("Function", bound=Callable[..., Any])

WIDTH = 64  # Two AVX-512 registers of 16-bit lanes: the CPU works on one while the other waits for a result.
U8, U16, U32, U64 = (ir.IntType(bits) for bits in (8, 16, 32, 64))
F32, F64 = ir.FloatType(), ir.DoubleType()

_builder: ContextVar[Any] = ContextVar("builder")


def _arithmetic(on_integers: str, on_floats: str = "") -> Callable[["Lanes", "Operand"], "Lanes"]:
    def apply(self: "Lanes", other: "Operand") -> "Lanes":
        instruction = getattr(_builder.get(), on_floats if self.is_float else on_integers)
        return Lanes(instruction(self.value, self.like(other).value))

    return apply


def _comparison(symbol: str) -> Callable[["Lanes", Any], Any]:
    return lambda self, other: Lanes(_builder.get().icmp_unsigned(symbol, self.value, self.like(other).value))


class Lanes:
    """One number or a vector of them: unsigned integers that wrap, or floats. The left operand sets the type."""

    def __init__(self, value: Any) -> None:
        self.value = value
        self.is_vector = isinstance(value.type, ir.VectorType)
        self.element = value.type.element if self.is_vector else value.type
        self.count: int = value.type.count if self.is_vector else 1
        self.is_float = not isinstance(self.element, ir.IntType)

    __add__, __sub__, __mul__ = _arithmetic("add", "fadd"), _arithmetic("sub", "fsub"), _arithmetic("mul", "fmul")
    __and__, __or__, __xor__ = _arithmetic("and_"), _arithmetic("or_"), _arithmetic("xor")
    __lshift__, __rshift__, __truediv__ = _arithmetic("shl"), _arithmetic("lshr"), _arithmetic("udiv", "fdiv")
    __eq__, __ne__, __gt__, __ge__, __lt__ = map(_comparison, ("==", "!=", ">", ">=", "<"))

    def __invert__(self) -> "Lanes":
        return self ^ -1

    def __bool__(self) -> bool:
        raise TypeError("traced code cannot branch on a value: use where()")

    def like(self, other: "Operand") -> "Lanes":
        """`other` with this type and number of lanes."""
        if not isinstance(other, Lanes):
            number = float(other) if self.is_float else int(other)
            return Lanes(ir.Constant(self.value.type, [number] * self.count if self.is_vector else number))
        other = other.to(self.element)
        return other.spread(self.count) if self.is_vector and not other.is_vector else other

    def to(self, element: Any) -> "Lanes":
        """Each lane converted to `element`. Integers that become floats must have a clear top bit."""
        if element == self.element:
            return self
        if isinstance(element, ir.IntType):
            conversion = "zext" if element.width > self.element.width else "trunc"
        else:
            conversion = "fpext" if self.is_float else "sitofp"
        target = ir.VectorType(element, self.count) if self.is_vector else element
        return Lanes(getattr(_builder.get(), conversion)(self.value, target))

    def recut(self, element: Any) -> "Lanes":
        """The same bits, cut into lanes of another size."""
        count = self.count * self.element.width // element.width
        return Lanes(_builder.get().bitcast(self.value, ir.VectorType(element, count) if count > 1 else element))

    def any(self) -> "Lanes":
        """Whether a condition holds in some lane."""
        return self.recut(ir.IntType(self.count)) != 0

    def spread(self, count: int = WIDTH) -> "Lanes":
        """This one number in every lane."""
        empty = ir.Constant(ir.VectorType(self.element, 1), ir.Undefined)
        return Lanes(_builder.get().insert_element(empty, self.value, U32(0))).pick([0] * count)

    def pick(self, places: Sequence[int]) -> "Lanes":
        """A vector of the lanes at `places`."""
        return Lanes(_builder.get().shuffle_vector(self.value, self.value, constant(U32, places).value))

    def fold(self, count: int) -> "Lanes":
        """The halves added together until `count` lanes are left; a single number if that is one."""
        if self.count > count:
            half = self.count // 2
            return (self.pick(range(half)) + self.pick(range(half, self.count))).fold(count)
        return self if count > 1 else Lanes(_builder.get().extract_element(self.value, U32(0)))


Operand = Lanes | int | float


def constant(element: Any, numbers: Sequence[float]) -> Lanes:
    return Lanes(ir.Constant(ir.VectorType(element, len(numbers)), list(numbers)))


class _LanesType(types.Type):
    def __init__(self, vector: Any) -> None:
        self.vector = vector
        super().__init__(f"Lanes{vector}")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: _LanesType) -> None:
        super().__init__(manager, numba_type, numba_type.vector)


def traced(function: Function, *, only_for: tuple[Any, ...] = ()) -> Function:
    """Let kernels call `function` with numbers, lanes, tuples of those, and arrays to `load` from or `store` in."""

    def trace(context: Any, builder: Any, argument_types: Any, values: Any) -> Any:
        _builder.set(builder)
        return function(*(_wrap(context, builder, *pair) for pair in zip(argument_types, values, strict=True)))

    class Typing(AbstractTemplate):
        key = staticmethod(function)

        def generic(self, argument_types: Any, keywords: Any) -> Any:
            if only_for and not isinstance(argument_types[0], _LanesType):
                return None
            # The type of the result comes from a rehearsal in a function that is thrown away.
            context = cpu_target.target_context
            parameters = ir.FunctionType(ir.VoidType(), [context.get_value_type(each) for each in argument_types])
            rehearsal = ir.Function(ir.Module(), parameters, "rehearsal")
            result = trace(context, ir.IRBuilder(rehearsal.append_basic_block()), argument_types, rehearsal.args)
            return _type_of(result)(*argument_types)

    @lower_builtin(function, *only_for or [types.VarArg(types.Any)])
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _unwrap(context, builder, trace(context, builder, signature.args, values))

    infer_global(function, types.Function(Typing))
    return function


def _wrap(context: Any, builder: Any, numba_type: Any, value: Any) -> Any:
    if isinstance(numba_type, types.BaseTuple):
        return tuple(
            _wrap(context, builder, each, builder.extract_value(value, i)) for i, each in enumerate(numba_type)
        )
    if isinstance(numba_type, types.Array):
        return context.make_array(numba_type)(context, builder, value).data
    return value if isinstance(numba_type, types.CPointer) else Lanes(value)


def _unwrap(context: Any, builder: Any, result: Any) -> Any:
    if isinstance(result, tuple):
        return context.make_tuple(builder, _type_of(result), [_unwrap(context, builder, each) for each in result])
    if result is None:
        return context.get_dummy_value()
    return (result if result.is_vector or result.is_float else result.to(U64)).value


def _type_of(result: Any) -> Any:
    if isinstance(result, tuple):
        return types.Tuple([_type_of(each) for each in result])
    if result is None:
        return types.none
    if result.is_vector:
        return _LanesType(result.value.type)
    return types.float64 if result.is_float else types.int64


for _operator in (operator.add, operator.mul, operator.eq):
    traced(_operator, only_for=(_LanesType, types.Any))


@traced
def where(condition: Lanes, chosen: Operand, otherwise: Operand) -> Lanes:
    """`chosen` in the lanes where `condition` holds, and `otherwise` in the rest. Two plain numbers give 16 bits."""
    options = [each for each in (chosen, otherwise) if isinstance(each, Lanes)]
    model = max(options, key=lambda each: each.count) if options else condition.to(U16)
    return Lanes(_builder.get().select(condition.value, model.like(chosen).value, model.like(otherwise).value))


@traced
def popcount(bits: Any) -> Any:
    """How many bits are set in a number, or in each lane."""
    name = f"llvm.ctpop.{f'v{bits.count}' if bits.is_vector else ''}{bits.element}"
    builder, kind = _builder.get(), bits.value.type
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind]), name)
    return Lanes(builder.call(function, [bits.value]))


@traced
def load(array: Any, start: Any, count: int = WIDTH) -> Lanes:
    """`count` items of a contiguous array, from flat index `start` on."""
    builder = _builder.get()
    vector = ir.VectorType(array.type.pointee, count)
    return Lanes(builder.load(builder.bitcast(builder.gep(array, [start.value]), vector.as_pointer()), align=1))


@traced
def plain(number: Any) -> Any:
    """A number as an int64. A constant passed bare would make Numba compile the callee again for that one value."""
    return number


@traced
def spread(number: Any) -> Lanes:
    """A small whole number in every 16-bit lane."""
    return number.to(U16).spread()


@traced
def store(array: Any, start: Any, lanes: Lanes) -> None:
    """Write `lanes` to a contiguous array, from flat index `start` on."""
    builder = _builder.get()
    builder.store(lanes.value, builder.bitcast(builder.gep(array, [start.value]), lanes.value.type.as_pointer()), 1)


@intrinsic(prefer_literal=True)
def stack(typing_context: Any, example: Any, count: Any) -> Any:
    """Room for a constant `count` of values like `example`, unset, that lasts until the calling function returns."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return cgutils.alloca_once(builder, context.get_data_type(item), size=count.literal_value)

    item = types.unliteral(example)
    return types.CPointer(item)(item, count), lower
