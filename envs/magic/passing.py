"""Standing orders to pass priority, which spare an agent from being asked at every step."""

from typing import NamedTuple

from liarsarena.core.moves import Move
from liarsarena.envs.magic.view import MAIN_PHASES, STEPS

_STOPS = STEPS[1:-1]
_WAKING = "your opponent casts, activates, triggers, attacks or blocks"
WAIT = Move("wait", label=f"keep passing until your next main phase, or until {_WAKING}")
PASS_UNTIL = Move(
    "pass_until",
    1,
    label=f"the same, until the next such step: {', '.join(f'{n} {step}' for n, step in enumerate(_STOPS, 1))}",
    min_amount=1,
    max_amount=len(_STOPS),
)


class Order(NamedTuple):
    turn: int
    step: int
    """With `turn`: when a `wait` was given, or when a `pass_until` runs out."""
    is_wait: bool

    @classmethod
    def given(cls, move: Move, turn: int, step: str) -> "Order":
        now = STEPS.index(step)
        if move.amount is None:
            return cls(turn, now, True)
        return cls(turn + (move.amount <= now), move.amount, False)

    def holds(self, turn: int, step: str, is_active: bool) -> bool:
        now = turn, STEPS.index(step)
        if self.is_wait:
            return now == self[:2] or not (is_active and step in MAIN_PHASES)
        return now < self[:2]
