"""The numeric observation. Chips are in units of the mean starting stack, and seats count left from the observer."""

from liarsarena.core.bits import has
from liarsarena.core.jit import inline
from liarsarena.core.kernel_state import Array, Record
from liarsarena.core.spaces import layout
from liarsarena.envs.poker.betting import least_raise, to_call
from liarsarena.envs.poker.state import FIRST_HOLE, PREFLOP, RIVER, STREETS, TURN, TURNS_KEPT

TABLE_FEATURES = layout(
    hole_cards=52,
    board=52,
    street=len(STREETS),
    turn_card=1,
    river_card=1,
    pot=1,
    to_call=1,
    least_raise=1,
    big_blind=1,
    hands_left=1,
)
SEAT_FEATURES = layout(
    stack=1,
    bet=1,
    in_hand=1,
    button=1,
    to_act=1,
    wagers=len(STREETS) * TURNS_KEPT,
)
HOLE_CARDS, BOARD, STREET, TURN_CARD, RIVER_CARD, POT, TO_CALL, LEAST_RAISE, BIG_BLIND, HANDS_LEFT = (
    part.start for part in TABLE_FEATURES.values()
)
STACK, BET, IN_HAND, BUTTON, TO_ACT, WAGERS = (part.start for part in SEAT_FEATURES.values())
FIRST_SEAT = TABLE_FEATURES["hands_left"].stop
SEAT_WIDTH = SEAT_FEATURES["wagers"].stop


def observation_layout(num_seats: int) -> dict[str, slice]:
    """The table's features by name, then each seat's as `seat_0.stack` and so on, where seat 0 is the observer."""
    widths = {name: part.stop - part.start for name, part in TABLE_FEATURES.items()}
    for offset in range(num_seats):
        widths |= {f"seat_{offset}.{name}": part.stop - part.start for name, part in SEAT_FEATURES.items()}
    return layout(**widths)


@inline
def observe(table: Record, state: Record, observer: int, out: Array) -> None:
    for feature in range(POT):
        out[feature] = 0
    if has(state.dealt_in, observer):
        out[HOLE_CARDS + state.cards[FIRST_HOLE + 2 * observer]] = 1
        out[HOLE_CARDS + state.cards[FIRST_HOLE + 2 * observer + 1]] = 1
    for place in range(FIRST_HOLE):
        out[BOARD + state.cards[place]] = (state.street > PREFLOP) & (place < state.street + 2)
    out[STREET + state.street] = 1
    out[TURN_CARD] = (state.street >= TURN) * (state.cards[3] + 1) * (1 / 52)
    out[RIVER_CARD] = (state.street >= RIVER) * (state.cards[4] + 1) * (1 / 52)

    own, may_move = state.seats[observer], has(state.movers, observer) & (state.actor >= 0)
    out[POT] = state.pot * table.scale
    out[TO_CALL] = may_move * to_call(state, own) * table.scale
    out[LEAST_RAISE] = may_move * least_raise(state, own) * table.scale
    out[BIG_BLIND] = min(state.big_blind * table.scale, table.num_seats)
    out[HANDS_LEFT] = (table.max_hands - state.round) / table.max_hands

    for offset in range(table.num_seats):
        index = observer + offset - (table.num_seats if observer + offset >= table.num_seats else 0)
        seat, start = state.seats[index], FIRST_SEAT + offset * SEAT_WIDTH
        out[start + STACK] = seat.stack * table.scale
        out[start + BET] = seat.bet * table.scale
        out[start + IN_HAND] = has(state.live, index)
        out[start + BUTTON] = index == state.button
        out[start + TO_ACT] = index == state.actor
        for turn in range(len(seat.wagers)):
            out[start + WAGERS + turn] = seat.wagers[turn]
