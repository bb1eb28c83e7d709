"""The numeric observation: all that a seat knows of this round and of the guns, in true and false cards.

Seats count clockwise from the observer.
"""

from liarsarena.core.bits import has
from liarsarena.core.jit import inline
from liarsarena.core.kernel_state import Array, Record
from liarsarena.core.spaces import layout, seated_layout
from liarsarena.envs.liars_bar.cards import count_true, total
from liarsarena.envs.liars_bar.state import CHAMBERS, HAND_SIZE, MAX_PLAY, NOBODY

TABLE_FEATURES = layout(
    true_cards=HAND_SIZE + 1,
    false_cards=HAND_SIZE + 1,
    open_claim=MAX_PLAY + 1,
    own_lies=HAND_SIZE,
    last_must_challenge=1,
)
SEAT_FEATURES = layout(
    alive=1,
    shots=1,
    cards=1,
    started=1,
    to_act=1,
    claims=HAND_SIZE,
)
TRUE_CARDS, FALSE_CARDS, OPEN_CLAIM, OWN_LIES, LAST_MUST_CHALLENGE = (part.start for part in TABLE_FEATURES.values())
ALIVE, SHOTS, CARDS, STARTED, TO_ACT, CLAIMS = (part.start for part in SEAT_FEATURES.values())
FIRST_SEAT = TABLE_FEATURES["last_must_challenge"].stop
SEAT_WIDTH = SEAT_FEATURES["claims"].stop


def observation_layout(num_seats: int) -> dict[str, slice]:
    return seated_layout(TABLE_FEATURES, SEAT_FEATURES, num_seats)


@inline
def observe(table: Record, state: Record, observer: int, out: Array) -> None:
    for feature in range(OWN_LIES):
        out[feature] = 0
    own, claimant = state.seats[observer], state.seats[max(state.claimant, 0)]
    true = count_true(own.hand, state.target)
    out[TRUE_CARDS + true] = 1
    out[FALSE_CARDS + total(own.hand) - true] = 1
    out[OPEN_CLAIM + (state.claimant != NOBODY) * total(claimant.plays[max(claimant.turns - 1, 0)])] = 1
    for turn in range(HAND_SIZE):
        out[OWN_LIES + turn] = own.lies[turn]
    out[LAST_MUST_CHALLENGE] = table.last_must_challenge

    for offset in range(table.num_seats):
        index = observer + offset - (table.num_seats if observer + offset >= table.num_seats else 0)
        seat, start = state.seats[index], FIRST_SEAT + offset * SEAT_WIDTH
        out[start + ALIVE] = has(state.alive, index)
        out[start + SHOTS] = seat.shots * (1 / CHAMBERS)
        out[start + CARDS] = total(seat.hand) * (1 / HAND_SIZE)
        out[start + STARTED] = index == state.starter
        out[start + TO_ACT] = index == state.actor
        for turn in range(HAND_SIZE):
            out[start + CLAIMS + turn] = seat.claims[turn]
