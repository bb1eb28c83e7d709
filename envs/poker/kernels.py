"""Hold'em as the shared drivers see it, and the few kernels that its env calls itself."""

from liarsarena.core.bits import has
from liarsarena.core.jit import kernel
from liarsarena.core.kernel_state import Array
from liarsarena.envs.poker.betting import least_raise, most_raise
from liarsarena.envs.poker.observation import observe
from liarsarena.envs.poker.rules import action_total, deal, legal_actions, play, start, start_round
from liarsarena.envs.poker.state import BOARD_SIZES, FIRST_BET_SIZE, FIRST_HOLE, NO_CARD, STATE, TABLE

__all__ = ["STATE", "TABLE", "describe_turn", "legal_actions", "observe", "play", "redeal", "start", "start_round"]


@kernel
def describe_turn(tables: Array, states: Array, action: int) -> tuple[int, ...]:
    """The legal set, all-in's index, the bet to match, the actor's bet, its least and most raise, and `action`'s."""
    table, state = tables[0], states[0]
    seat, all_in = state.seats[state.actor], FIRST_BET_SIZE + table.num_bet_sizes
    least, most, total = least_raise(state, seat), most_raise(seat), action_total(table, state, action)
    return state.legal, all_in, state.current_bet, seat.bet, least, most, total


@kernel
def redeal(tables: Array, states: Array, observer: int) -> None:
    """Deal again every card that the observer has not seen."""
    table, state = tables[0], states[0]
    for place in range(BOARD_SIZES[state.street], FIRST_HOLE):
        state.cards[place] = NO_CARD
    seen = state.shown | (state.dealt_in & (1 << observer))
    for index in range(table.num_seats):
        if not has(seen, index):
            state.cards[FIRST_HOLE + 2 * index] = state.cards[FIRST_HOLE + 2 * index + 1] = NO_CARD
    deal(table, state)
