"""Scripted deals and guns: from `reset`'s options to the kernels, and from a record back to options."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from liarsarena.core.checks import unknown, whole_number
from liarsarena.core.events import ROUND_START, Event
from liarsarena.core.kernel_state import UNSCRIPTED, Array
from liarsarena.envs.liars_bar.cards import COPIES, RANKS, TARGETS, parse_card
from liarsarena.envs.liars_bar.state import (
    CHAMBERS,
    HAND_SIZE,
    SCRIPT_WIDTH,
    SCRIPTED_BULLETS,
    SCRIPTED_HANDS,
    SCRIPTED_SHOTS,
    SCRIPTED_STARTER,
    SCRIPTED_TARGET,
)

_DEAL_KEYS = ("target", "hands", "starter")


def make_script(options: Mapping[str, Any], num_seats: int) -> Array:
    deals = options.get("deals") or []
    if isinstance(deals, str) or not isinstance(deals, Sequence):
        raise ValueError("deals must be a list with one {'target': ..., 'hands': [...]} for each round")
    script = np.full((max(len(deals), 1), SCRIPT_WIDTH), UNSCRIPTED, np.int8)
    for number, deal in enumerate(deals):
        try:
            _fill_deal(script[number], {} if deal is None else deal, num_seats)
        except ValueError as error:
            raise ValueError(f"deals[{number}]: {error}") from None
    if options.get("starter") is not None:
        script[0, SCRIPTED_STARTER] = whole_number("starter", options["starter"], 0, num_seats - 1)
    _fill_guns(script[0], options, num_seats)
    return script


def _by_seat(values: Mapping[str, Any], name: str, num_seats: int) -> Sequence[Any]:
    given = values.get(name)
    if given is None:
        return [None] * num_seats
    if not isinstance(given, list | tuple | np.ndarray) or len(given) != num_seats:
        raise ValueError(f"{name} must list {num_seats} entries, one for each seat, with None for one left open")
    return list(given)


def _fill_guns(row: Array, options: Mapping[str, Any], num_seats: int) -> None:
    alive = 0
    guns = zip(_by_seat(options, "bullets", num_seats), _by_seat(options, "shots", num_seats), strict=True)
    for seat, (bullet, shots) in enumerate(guns):
        most = CHAMBERS - 1
        if bullet is not None:
            row[SCRIPTED_BULLETS + seat] = whole_number(f"bullets[{seat}]", bullet, 0, CHAMBERS - 1)
            most = bullet + 1
        if shots is not None:
            row[SCRIPTED_SHOTS + seat] = whole_number(f"shots[{seat}]", shots, 0, most)
        alive += bullet is None or (shots or 0) <= bullet
    if alive < 2:
        raise ValueError("these shots and bullets leave fewer than two players alive")


def _fill_deal(row: Array, deal: Mapping[str, Any], num_seats: int) -> None:
    if not isinstance(deal, Mapping):
        raise ValueError(f"expected a dict of 'target' and 'hands', not {deal!r:.60}")
    for key in deal:
        if key not in _DEAL_KEYS:
            raise ValueError(unknown("key", key, _DEAL_KEYS))
    if deal.get("target") is not None:
        if (target := parse_card(deal["target"])) not in TARGETS:
            raise ValueError(f"the target is one of {', '.join(TARGETS)}, not {target}")
        row[SCRIPTED_TARGET] = RANKS.index(target)
    if deal.get("starter") is not None:
        row[SCRIPTED_STARTER] = whole_number("starter", deal["starter"], 0, num_seats - 1)
    dealt = Counter[str]()
    for seat, hand in enumerate(_by_seat(deal, "hands", num_seats)):
        if hand is not None:
            cards = hand.replace(",", " ").split() if isinstance(hand, str) else hand
            if not isinstance(cards, Sequence) or len(cards) != HAND_SIZE:
                raise ValueError(f"a hand has {HAND_SIZE} cards, such as 'Q Q K A Joker', unlike {hand!r:.60}")
            dealt.update(cards := [parse_card(card) for card in cards])
            row[SCRIPTED_HANDS + seat * HAND_SIZE :][:HAND_SIZE] = [RANKS.index(card) for card in cards]
    for rank, copies in zip(RANKS, COPIES, strict=True):
        if dealt[rank] > copies:
            raise ValueError(f"the hands hold {dealt[rank]} of {rank}, and the deck has {copies}")


def script_of(events: Sequence[Event]) -> dict[str, Any]:
    options: dict[str, Any] = {"deals": []}
    for kind, _, seat, data, _ in events:
        if kind == ROUND_START:
            options.setdefault("shots", data["shots"])
            hands = [None] * len(data["shots"])
            options["deals"].append({"target": data["target"], "starter": data["starter"], "hands": hands})
        elif kind == "guns":
            options.setdefault("bullets", data["bullets"])
        elif kind == "hand":
            options["deals"][-1]["hands"][seat] = data["cards"]
    return options
