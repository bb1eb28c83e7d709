"""Scripted deals: from `reset`'s options to the kernels, and from a record back to options."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from liarsarena.cards.notation import parse_cards
from liarsarena.core.checks import unknown, whole_number
from liarsarena.core.events import ROUND_START, Event
from liarsarena.core.kernel_state import UNSCRIPTED, Array
from liarsarena.envs.poker.state import FIRST_HOLE, SCRIPTED_BUTTON


def make_script(options: Mapping[str, Any], num_seats: int) -> Array:
    deals = options.get("deals") or []
    if isinstance(deals, str) or not isinstance(deals, Sequence):
        raise ValueError("deals must be a list with one {'hands': [...], 'board': ...} for each hand")
    script = np.full((max(len(deals), 1), SCRIPTED_BUTTON + 1), UNSCRIPTED, np.int8)
    if options.get("button") is not None:
        script[0, SCRIPTED_BUTTON] = whole_number("button", options["button"], 0, num_seats - 1)
    for number, deal in enumerate(deals):
        try:
            _fill(script[number], {} if deal is None else deal, num_seats)
        except (TypeError, ValueError) as error:
            raise ValueError(f"deals[{number}]: {error}") from None
    return script


def _fill(row: Array, deal: Mapping[str, Any], num_seats: int) -> None:
    if not isinstance(deal, Mapping):
        raise ValueError(f"expected a dict of 'hands' and 'board', not {deal!r}")
    for key in deal:
        if key not in ("hands", "board"):
            raise ValueError(unknown("key", key, ("hands", "board")))
    hands = [None] * num_seats if deal.get("hands") is None else deal["hands"]
    if isinstance(hands, str) or len(hands) != num_seats:
        raise ValueError(f"hands must list {num_seats} hands, one for each seat, with None for a random one")
    board = parse_cards("" if deal.get("board") is None else deal["board"])
    if len(board) > FIRST_HOLE:
        raise ValueError(f"a board has at most 5 cards, not {len(board)}")
    row[: len(board)] = board
    for seat, hand in enumerate(hands):
        if hand is not None:
            if len(cards := parse_cards(hand)) != 2:
                raise ValueError(f"a hand has 2 cards, unlike {hand!r}")
            row[FIRST_HOLE + 2 * seat : FIRST_HOLE + 2 * seat + 2] = cards
    parse_cards([card for card in row[:SCRIPTED_BUTTON].tolist() if card != UNSCRIPTED])  # Names a repeated card.


def script_of(events: Sequence[Event]) -> dict[str, Any]:
    options: dict[str, Any] = {"deals": []}
    for event in events:
        if event.kind == ROUND_START:
            options.setdefault("button", event.data["button"])
            options["deals"].append({"hands": [None] * len(event.data["stacks"]), "board": []})
        elif event.kind == "hole_cards":
            options["deals"][-1]["hands"][event.seat] = event.data["cards"]
        elif event.kind == "board":
            options["deals"][-1]["board"] += event.data["cards"]
    return options
