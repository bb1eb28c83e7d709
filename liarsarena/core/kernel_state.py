"""What the state of every compiled game has in common, and the compact log that kernels write."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from liarsarena.core.jit import inline

Record: TypeAlias = Any
"""One element of a structured array. Kernels read its fields as attributes."""
Array: TypeAlias = np.ndarray[Any, Any]

# `state.actor` when no seat is to act.
BETWEEN_ROUNDS = -1
TERMINATED = -2
TRUNCATED = -3

UNSCRIPTED = -1
"""A place in a script that is left to chance."""
MAX_ACTIONS = 62

ENTRY = np.dtype(
    [
        ("kind", "i1"),
        ("seat", "i1"),
        ("stage", "i1"),
        ("flag", "?"),
        ("round", "i4"),
        ("amount", "i8"),
        ("detail", "i8"),
    ]
)
LOG_ENTRIES = 2048
LOG_HEADROOM = 192
"""The most entries that one move, or the start of one round, may write."""
LOG = np.dtype([("count", "i8"), ("enabled", "?"), ("entries", ENTRY, (LOG_ENTRIES,))], align=True)


def state_dtype(max_seats: int, *fields: tuple[Any, ...]) -> np.dtype[Any]:
    """A game's state: the fields that the shared kernels use, then its own."""
    shared = [
        ("seed", "i8"),
        ("round", "i8"),
        ("actor", "i8"),
        ("legal", "i8"),  # The set of action indices on offer.
        ("owing", "?"),  # Whether any of `unpaid` has been written since the last step.
    ]
    return np.dtype([*shared, *fields, ("unpaid", "f8", (max_seats,))], align=True)


def reader(dtype: np.dtype[Any], names: str) -> Callable[[Array], Any]:
    """A function that gives Python the named fields of a state, in one go."""
    chosen = dtype[names.split()]
    return lambda state: np.frombuffer(state, chosen).item()


@inline
def write(log: Record, kind: int, round: int, stage: int, seat: int, amount: int, detail: int, flag: bool) -> None:
    """Log one entry. Each game gives `stage`, `amount`, `detail` and `flag` its own meanings."""
    if log.enabled:
        entry = log.entries[log.count]
        entry.kind = kind
        entry.seat = seat
        entry.stage = stage
        entry.flag = flag
        entry.round = round
        entry.amount = amount
        entry.detail = detail
        log.count += 1


@inline
def reward(state: Record, seat: int, amount: float) -> None:
    """Owe a seat a reward, which the next step pays."""
    state.unpaid[seat] += amount
    state.owing = True
