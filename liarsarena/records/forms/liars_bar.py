"""The form of the events of Liar's Bar."""

from collections.abc import Sequence
from typing import Any, Literal

from liarsarena.core.events import DECISION, ROUND_END, ROUND_START, TALK, Event
from liarsarena.core.forms import fields, listed, whole
from liarsarena.envs.liars_bar.cards import RANKS, TARGETS
from liarsarena.envs.liars_bar.state import CHAMBERS, HAND_SIZE, MAX_SEATS

SEATLESS = (ROUND_START, ROUND_END, "guns")

_CARD: Any = Literal[RANKS]
_TARGET: Any = Literal[TARGETS]
_FOLLOWERS = {
    ROUND_END: (ROUND_START,),
    ROUND_START: ("guns",),
    "guns": ("hand",),
    "hand": ("hand", DECISION),
    DECISION: (TALK, "play", "pass", "challenge"),
    TALK: ("play", "pass", "challenge"),
    "play": ("cards_played",),
    "cards_played": (DECISION, "reveal"),
    "pass": (DECISION,),
    "challenge": ("reveal",),
    "reveal": ("shot", ROUND_END),
    "shot": (ROUND_END,),
}


def forms(seats: int) -> dict[str, Any]:
    if not 2 <= seats <= MAX_SEATS:
        raise ValueError(f"Liar's Bar has 2 to {MAX_SEATS} players, not {seats}")
    seat, shots, count = whole(0, seats - 1), whole(0, CHAMBERS), whole(0, HAND_SIZE)
    cards = listed(_CARD, 1, HAND_SIZE)
    return {
        ROUND_START: fields(
            target=_TARGET, starter=seat, shots=listed(shots, seats, seats), alive=listed(bool, seats, seats)
        ),
        "guns": fields(bullets=listed(whole(0, CHAMBERS - 1), seats, seats)),
        "hand": fields(cards=cards),
        "play": fields(count=count, target=_TARGET, held=count, automatic=bool),
        "cards_played": fields(cards=cards, left=listed(_CARD, 0, HAND_SIZE)),
        **dict.fromkeys(("pass", "challenge"), fields(claimant=seat)),
        "reveal": fields(cards=cards, lie=bool),
        "shot": fields(shots=shots, hit=bool),
        ROUND_END: fields(shooter=seat | None, winner=seat | None),
    }


def check_order(events: Sequence[Event], seats: int) -> None:
    last, number = ROUND_END, 0
    for event in events:
        number += event.kind == ROUND_START
        if event.kind not in _FOLLOWERS[last] or event.round != number:
            raise ValueError(f"a {event.kind} of round {event.round} is out of place")
        last = event.kind
