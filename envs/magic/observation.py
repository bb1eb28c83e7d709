"""A seat's table and moves as numbers."""

from collections.abc import Mapping, Sequence

import numpy as np

from liarsarena.core.moves import Move
from liarsarena.core.spaces import layout
from liarsarena.envs.magic.questions import player_id
from liarsarena.envs.magic.view import STEPS, Card, Table

NUM_ACTIONS = 128
MAX_OBJECTS = 96
HIGH = 1000
ZONES = ("stack", "battlefield", "hand", "library_top", "graveyard", "exile")
MOVE_NAMES = (
    "pass", "wait", "pass_until", "play", "cast", "activate", "mana", "tap", "pay", "auto_pay", "cancel", "target",
    "attack", "attack_all", "block", "assign", "choose", "order", "done", "undo", "keep", "mulligan", "yes", "no",
    "modes", "number", "name", "option", "more", "spend",
)  # fmt: skip
KEYWORDS = (
    "flying", "reach", "first strike", "double strike", "deathtouch", "trample", "lifelink", "vigilance", "menace",
    "hexproof", "indestructible", "defender",
)  # fmt: skip
OBJECT_FEATURES = (
    "card", "zone", "is_mine", "is_land", "is_creature", "mana_value", "power", "toughness", "damage", "counters",
    "tapped", "summoning_sick", "attacking", "blocking", "target", *KEYWORDS,
)  # fmt: skip
MOVE_FEATURES = ("name", "number", "first_object", "second_object", "card")
LAYOUT = layout(
    turn=1,
    is_my_turn=1,
    step=len(STEPS),
    me=11,
    opponent=11,
    objects=MAX_OBJECTS * len(OBJECT_FEATURES),
    moves=NUM_ACTIONS * len(MOVE_FEATURES),
)
WIDTH = LAYOUT["moves"].stop
ME, OPPONENT = MAX_OBJECTS + 1, MAX_OBJECTS + 2
"""Where a feature points at an object by its row from 1, these stand for the players."""

_MOVE_CODES = {name: code for code, name in enumerate(MOVE_NAMES, 1)}
_NO_KEYWORDS = (0,) * len(KEYWORDS)


def encode(table: Table, seat: int, turn: int, moves: Sequence[Move], codes: Mapping[str, int]) -> np.ndarray:
    """`codes` numbers the cards of the two decks from 1."""
    sides = table.sides[seat], table.sides[1 - seat]
    head = [turn, table.active == seat, *(step == table.step for step in STEPS)]
    for side in sides:
        poison = dict(side.counters).get("poison", 0)
        head += [
            side.life,
            poison,
            side.hand_size,
            side.library_size,
            side.lands_played,
            *map(side.mana.count, "WUBRGC"),
        ]
    placed = [(1, card) for card in table.stack]
    placed += [(code, card) for code, zone in enumerate(ZONES[1:], 2) for side in sides for card in getattr(side, zone)]
    placed = placed[:MAX_OBJECTS]
    rows: dict[str | int, int] = {card.id: row for row, (_, card) in enumerate(placed, 1) if card.id}
    rows |= {seat: ME, 1 - seat: OPPONENT, player_id(seat, seat): ME, player_id(1 - seat, seat): OPPONENT}
    cards = {card.id: card for card in table.cards()} if moves else {}

    def row(thing: str | int | None) -> int:
        return rows.get(thing.partition(" ")[0] if isinstance(thing, str) else -1 if thing is None else thing, 0)

    def features(zone: int, card: Card) -> tuple[int, ...]:
        return (
            codes.get(card.name, 0), zone, card.controller == seat, "Land" in card.types, "Creature" in card.types,
            card.mana_value, card.power or 0, card.toughness or 0, card.damage, sum(n for _, n in card.counters),
            card.tapped, card.summoning_sick, row(card.attacking), row(card.blocking[0]) if card.blocking else 0,
            row(card.targets[0]) if card.targets else 0,
            *([keyword in card.keywords for keyword in KEYWORDS] if card.keywords else _NO_KEYWORDS),
        )  # fmt: skip

    def move_features(move: Move) -> tuple[int, ...]:
        first, second = (*move.objects, "", "")[:2]
        number = next((int(part) for part in move.objects if part.isdecimal()), 0)
        name = cards[first].name if first in cards else first
        return _MOVE_CODES.get(move.name, len(MOVE_NAMES) + 1), number, row(first), row(second), codes.get(name, 0)

    values = np.zeros(WIDTH, np.float32)
    values[: len(head)] = head
    for name, entries in (("objects", [features(*entry) for entry in placed]), ("moves", map(move_features, moves))):
        flat = [value for entry in entries for value in entry]
        values[LAYOUT[name].start : LAYOUT[name].start + len(flat)] = flat
    return values.clip(0, HIGH, out=values)
