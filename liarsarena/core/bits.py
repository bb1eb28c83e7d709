"""Small sets, of seats or of actions, held as the bits of one integer."""

from typing import Any

from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from liarsarena.core.jit import inline


@intrinsic
def size(typing_context: Any, members: Any) -> Any:
    """How many members the set has."""
    return types.int64(types.int64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@inline
def has(members: int, member: int) -> int:
    return members >> member & 1


@inline
def first(members: int) -> int:
    return trailing_zeros(members)


@inline
def nth(members: int, passed: int) -> int:
    """The member that has `passed` members before it."""
    for _ in range(passed):
        members &= members - 1
    return trailing_zeros(members)


@inline
def next_after(members: int, seat: int) -> int:
    """The next member clockwise from `seat`, which is itself the last to be tried."""
    later = members & (-2 << seat)
    return trailing_zeros(later if later else members)
