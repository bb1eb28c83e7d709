"""Hold'em's events: decoded from the kernels' log, and told in words."""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from liarsarena.cards.names import hand_name
from liarsarena.cards.notation import CARD_NAMES
from liarsarena.core.events import DECISION, ROUND_END, ROUND_START, Event, as_event
from liarsarena.envs.poker.state import (
    ANTE,
    BET,
    BLIND,
    BOARD,
    BOARD_SIZES,
    CALLED,
    CHECKED,
    FOLDED,
    HAND_END,
    HAND_START,
    HOLE_CARDS,
    RAISED,
    REFUND,
    SHOW,
    STREETS,
    TALLY,
    WIN,
)

_TURNS = {FOLDED: "fold", CHECKED: "check", CALLED: "call", BET: "bet", RAISED: "raise"}
TURN_KINDS = frozenset(_TURNS.values())
"""The kinds of event that a decision leads to. An all-in is the call, bet or raise that it amounts to."""
UNKNOWN_CARD = "??"
_hand_name = cache(hand_name)


def decode(entries: Iterable[tuple[Any, ...]]) -> list[Event]:
    events: list[Event] = []
    tally: list[int] = []
    board: list[str] = []
    data: dict[str, Any]
    for code, seat, street, all_in, hand, amount, detail in entries:
        visible_to = None
        if code in _TURNS:
            kind, data = _TURNS[code], {"street": STREETS[street], "amount": amount, "added": detail, "all_in": all_in}
        elif code == TALLY:
            tally.append(amount)
            continue
        elif code == HOLE_CARDS:
            kind, data, visible_to = "hole_cards", {"cards": [CARD_NAMES[amount], CARD_NAMES[detail]]}, (seat,)
        elif code == BOARD:
            board.append(CARD_NAMES[amount])
            if detail + 1 < BOARD_SIZES[street]:
                continue
            kind, seat, data, board = "board", None, {"street": STREETS[street], "cards": board}, []
        elif code == BLIND:
            kind, data = "blind", {"amount": amount, "all_in": all_in}
        elif code == SHOW:
            cards = [CARD_NAMES[detail // 52], CARD_NAMES[detail % 52]]
            kind, data = "show", {"cards": cards, "hand": _hand_name(amount)}
        elif code == HAND_START:
            data = {"button": seat, "small_blind": detail, "big_blind": amount, "stacks": tally}
            kind, seat, tally = ROUND_START, None, []
        elif code == HAND_END:
            kind, seat, data, tally = ROUND_END, None, {"rewards": tally}, []
        elif code == WIN:
            kind, data = "win", {"amount": amount, "pot": detail}
        elif code == REFUND:
            kind, data = "refund", {"amount": amount}
        elif code == ANTE:
            kind, data = "ante", {"amount": amount, "dead": bool(detail), "all_in": all_in}
        else:
            kind, data = "bust", {}
        events.append(as_event((kind, hand, seat, data, visible_to)))
    return events


def decision_behind(news: list[Event]) -> Event:
    """The plain decision that led to these events, of which the first is its fold, check, call, bet or raise."""
    kind, hand, seat, data, _ = news[0]
    told = {"move": "all_in" if data["all_in"] and kind != "call" else kind, "source": "agent"}
    if data["added"]:
        told["amount"] = data["amount"]
    return as_event((DECISION, hand, seat, told, (seat,)))


_SENTENCES = {
    "ante": "{who} antes {amount}",
    "blind": "{who} posts a blind of {amount}",
    "hole_cards": "{who} is dealt {cards}",
    "fold": "{who} folds",
    "check": "{who} checks",
    "call": "{who} calls {added}",
    "bet": "{who} bets {amount}",
    "raise": "{who} raises to {amount}",
    "board": "The {street} is {cards}",
    "refund": "{who} takes back {amount} uncalled",
    "show": "{who} shows {cards}: {hand}",
    "win": "{who} wins {amount} from {which_pot}",
    "bust": "{who} is out of the tournament",
}


def narrate(event: Event, names: Sequence[str]) -> str:
    data = event.data
    if event.kind == ROUND_START:
        blinds = f"{data['small_blind']}/{data['big_blind']}"
        return f"Hand {event.round}: blinds {blinds}, {names[data['button']]} has the button."
    if event.kind == ROUND_END:
        nets = ", ".join(f"{name} {net:+}" for name, net in zip(names, data["rewards"], strict=True) if net)
        return f"Hand {event.round} ends: {nets or 'no chips change hands'}."
    words = {
        "who": "" if event.seat is None else names[event.seat],
        "cards": " ".join(data.get("cards", ())),
        "which_pot": f"side pot {data['pot']}" if data.get("pot") else "the pot",
    }
    return _SENTENCES[event.kind].format_map(data | words) + (" and is all in." if data.get("all_in") else ".")
