"""How hold'em fills in a log entry."""

from liarsarena.core.jit import inline
from liarsarena.core.kernel_state import Record, write


@inline
def note(state: Record, log: Record, kind: int, index: int, amount: int, detail: int) -> None:
    """Log an entry about the seat at `index`, with the street as its stage and an empty stack as its flag."""
    write(log, kind, state.round, state.street, index, amount, detail, state.seats[index].stack == 0)
