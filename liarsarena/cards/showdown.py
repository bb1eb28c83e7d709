"""Splitting a pot in each lane, and keeping a tally of what every player won."""

from typing import Any

from liarsarena.cards.lanes import F32, F64, U32, WIDTH, Lanes, constant, traced, where
from liarsarena.core.jit import inline

MAX_PLAYERS = 10
BOARD_SIZE = 5
POT = 2520  # Any number of winners divides it, so tallies are whole numbers and free of rounding.
_TALLY_LANES = 8


@traced
def no_hand() -> Lanes:
    """The value of an empty seat, which every hand beats."""
    return constant(U32, [0] * WIDTH)


@traced
def empty_tally() -> Lanes:
    return constant(F64, [0.0] * _TALLY_LANES)


@traced
def tally_sum(tally: Lanes) -> Any:
    return tally.fold(1)


@inline
def split_pot(values: Any, players: int) -> tuple[Lanes, Lanes]:
    """The best of the players' hand values, and what each player who holds it wins."""
    best = values[0]
    for player in range(1, players):
        best = _higher(best, values[player])
    winners = no_hand()
    for player in range(players):
        winners = where(values[player] == best, winners + 1, winners)
    return best, _prize(winners)


@traced
def credited(tally: Lanes, has_won: Lanes, amount: Lanes) -> Lanes:
    """`tally` plus `amount` in the lanes that the player won."""
    for first in range(0, WIDTH, _TALLY_LANES):
        part = range(first, first + _TALLY_LANES)
        tally = where(has_won.pick(part), tally + amount.pick(part), tally)
    return tally


@traced
def _higher(left: Lanes, right: Lanes) -> Lanes:
    return where(left > right, left, right)


@traced
def _prize(winners: Lanes) -> Lanes:
    count = winners.to(F32)
    return (count.like(POT) / count).to(F64)
