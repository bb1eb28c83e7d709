"""Hold'em's events: decoded from the kernels' log, and told in words."""

from collections.abc import Sequence
from typing import Any

from liarsarena.cards.names import hand_name
from liarsarena.cards.notation import CARD_NAMES
from liarsarena.core.events import ROUND_END, ROUND_START, Event
from liarsarena.envs.poker import state
from liarsarena.envs.poker.state import BOARD_SIZES, STREETS

_TURNS = {state.FOLDED: "fold", state.CHECKED: "check", state.CALLED: "call", state.BET: "bet", state.RAISED: "raise"}
TURN_KINDS = frozenset(_TURNS.values())
"""The kinds of event that a decision leads to. An all-in is the call, bet or raise that it amounts to."""
UNKNOWN_CARD = "??"


def decode(entries: list[tuple[Any, ...]]) -> list[Event]:
    events: list[Event] = []
    add, tally, board = events.append, list[int](), list[str]()
    for kind, seat, street, all_in, hand, amount, detail in entries:
        if kind == state.TALLY:
            tally.append(amount)
        elif kind in _TURNS:
            data = {"street": STREETS[street], "amount": amount, "added": detail, "all_in": all_in}
            add(Event(_TURNS[kind], hand, seat, data))
        elif kind == state.HOLE_CARDS:
            add(Event("hole_cards", hand, seat, {"cards": [CARD_NAMES[amount], CARD_NAMES[detail]]}, (seat,)))
        elif kind == state.BOARD:
            board.append(CARD_NAMES[amount])
            if detail + 1 == BOARD_SIZES[street]:
                add(Event("board", hand, None, {"street": STREETS[street], "cards": board}))
                board = []
        elif kind == state.BLIND:
            add(Event("blind", hand, seat, {"amount": amount, "all_in": all_in}))
        elif kind == state.ANTE:
            add(Event("ante", hand, seat, {"amount": amount, "dead": bool(detail), "all_in": all_in}))
        elif kind == state.HAND_START:
            data = {"button": seat, "small_blind": detail, "big_blind": amount, "stacks": tally}
            add(Event(ROUND_START, hand, None, data))
            tally = []
        elif kind == state.HAND_END:
            add(Event(ROUND_END, hand, None, {"rewards": tally}))
            tally = []
        elif kind == state.SHOW:
            add(
                Event(
                    "show",
                    hand,
                    seat,
                    {"cards": [CARD_NAMES[card] for card in divmod(detail, 52)], "hand": hand_name(amount)},
                )
            )
        elif kind == state.WIN:
            add(Event("win", hand, seat, {"amount": amount, "pot": detail}))
        elif kind == state.REFUND:
            add(Event("refund", hand, seat, {"amount": amount}))
        elif kind == state.BUST:
            add(Event("bust", hand, seat, {}))
    return events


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
