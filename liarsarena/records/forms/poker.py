"""The form of poker's events."""

from collections.abc import Sequence
from typing import Any, Literal

from liarsarena.cards.notation import CARD_NAMES
from liarsarena.core.events import DECISION, ROUND_END, ROUND_START, Event
from liarsarena.core.forms import fields, listed, whole
from liarsarena.envs.poker.events import TURN_KINDS
from liarsarena.envs.poker.state import BOARD_SIZES, MAX_CHIPS, MAX_SEATS, STREETS

SEATLESS = (ROUND_START, ROUND_END, "board")

_ALL_CHIPS = MAX_CHIPS * MAX_SEATS
_CARD: Any = Literal[CARD_NAMES]
_STREET: Any = Literal[STREETS]


def forms(seats: int) -> dict[str, Any]:
    if not 2 <= seats <= MAX_SEATS:
        raise ValueError(f"poker has 2 to {MAX_SEATS} players, not {seats}")
    chips, hole = whole(0, _ALL_CHIPS), listed(_CARD, 2, 2)
    return {
        ROUND_START: fields(
            button=whole(0, seats - 1),
            small_blind=chips,
            big_blind=whole(1, MAX_CHIPS),
            stacks=listed(chips, seats, seats),
        ),
        "ante": fields(amount=chips, dead=bool, all_in=bool),
        "blind": fields(amount=chips, all_in=bool),
        "hole_cards": fields(cards=hole),
        **dict.fromkeys(sorted(TURN_KINDS), fields(street=_STREET, amount=chips, added=chips, all_in=bool)),
        "board": fields(street=_STREET, cards=listed(_CARD, 1, 3)),
        "refund": fields(amount=chips),
        "show": fields(cards=hole, hand=str),
        "win": fields(amount=chips, pot=whole(0, MAX_SEATS)),
        "bust": fields(),
        ROUND_END: fields(rewards=listed(whole(-_ALL_CHIPS, _ALL_CHIPS), seats, seats)),
    }


def check_order(events: Sequence[Event], seats: int) -> None:
    """Hands follow one another, no card comes twice, and the chips add up. So a line that is lost or doubled shows."""
    hand, is_open, street, decider = 0, False, 0, None
    stacks, behind, holes, seen = list[int](), list[int](), set[int](), set[str]()
    seat: Any
    for kind, round, seat, data, _ in events:
        if kind == ROUND_START:
            hand, stacks, street, holes, seen = hand + 1, data["stacks"], 0, set(), set()
            is_sound, is_open, behind = not is_open and stacks.count(0) < seats - 1, True, stacks.copy()
        elif kind == DECISION:
            is_sound, decider = is_open and decider is None and seat in holes, seat
        elif not is_open:
            is_sound = False
        elif kind in TURN_KINDS:
            behind[seat] -= data["added"]
            is_sound, decider = seat == decider and behind[seat] >= 0 and len(holes) == seats - stacks.count(0), None
        elif kind == "hole_cards":
            is_sound = stacks[seat] > 0 and seat not in holes
            holes.add(seat)
            seen.update(data["cards"])
            is_sound = is_sound and len(seen) == 2 * len(holes)
        elif kind == "board":
            street += 1
            seen.update(data["cards"])
            is_sound = street < len(STREETS) and len(seen) == 2 * len(holes) + BOARD_SIZES[street]
            is_sound = is_sound and len(data["cards"]) == BOARD_SIZES[street] - BOARD_SIZES[street - 1]
        elif kind in ("blind", "ante"):
            behind[seat] -= data["amount"]
            is_sound = behind[seat] >= 0
        elif kind in ("win", "refund"):
            behind[seat] += data["amount"]
            is_sound = True
        elif kind == ROUND_END:
            rewards, is_open = data["rewards"], False
            if sum(rewards) or rewards != [now - before for now, before in zip(behind, stacks, strict=True)]:
                raise ValueError(f"the chips of hand {hand} do not add up")
            is_sound = decider is None and len(holes) == seats - stacks.count(0)
        else:
            is_sound = True
        if not is_sound or round != hand:
            raise ValueError(f"a {kind} of round {round} is out of place, or repeats a card or overdraws a stack")
