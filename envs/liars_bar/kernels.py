"""Liar's Bar as the shared drivers see it, and the kernel that its env calls itself."""

from liarsarena.core.jit import kernel
from liarsarena.core.kernel_state import Array
from liarsarena.core.streams import open_stream
from liarsarena.envs.liars_bar.cards import DECK, draw, total
from liarsarena.envs.liars_bar.observation import observe
from liarsarena.envs.liars_bar.rules import legal_actions, load_guns, play, record_play, start, start_round
from liarsarena.envs.liars_bar.state import STATE, TABLE

__all__ = ["STATE", "TABLE", "legal_actions", "observe", "play", "redeal", "start", "start_round"]


@kernel
def redeal(tables: Array, states: Array, observer: int) -> None:
    """Draw again every bullet still in its gun, and every card that the observer has not seen."""
    table, state = tables[0], states[0]
    load_guns(table, state)
    own = state.seats[observer]
    deck, stream = DECK - own.hand, open_stream(state.seed, state.round)
    for turn in range(own.turns):
        deck -= own.plays[turn]
    if state.revealed >= 0 and state.revealed != observer:
        deck -= state.seats[state.revealed].plays[state.seats[state.revealed].turns - 1]
    for index in range(table.num_seats):
        if index != observer:
            seat = state.seats[index]
            seat.hand, stream = draw(deck, total(seat.hand), stream)
            deck -= seat.hand
            for turn in range(seat.turns - (index == state.revealed)):
                cards, stream = draw(deck, total(seat.plays[turn]), stream)
                deck -= cards
                record_play(state, seat, turn, cards)
