"""Deals afresh, inside the engine's saved state, every card that one seat has not seen."""

import random
from typing import Any

from liarsarena.envs.magic.ledger import Ledger
from liarsarena.envs.magic.phase_engine import Game, Json

# What belongs to a card's place rather than to the card.
_PLACE = (
    "id", "card_id", "owner", "controller", "base_controller", "zone", "incarnation", "timestamp", "face_down",
    "casting_permissions", "foretold",
)  # fmt: skip
_BLANK: Json = {
    "name": "",
    "mana_value": 0,
    **dict.fromkeys(("core_types", "subtypes", "supertypes", "keywords", "colors", "trigger_definitions"), ()),
    **dict.fromkeys(("power", "toughness", "base_power", "base_toughness", "trigger_source_context")),
}
# Prompts about a card that is still secret. The opponent has priority again instead.
_UNANNOUNCED = ("AlternativeCastChoice", "ModalFaceChoice", "CastingVariantChoice")


def redeal(game: Game, ledger: Ledger, seat: int, seed: int, findable: frozenset[str]) -> None:
    """Each unseen place keeps its engine number and gets a new card. `findable` is what the opponent may search for.

    The result depends only on the places, on which cards are unseen, and on the seed. The ledger is edited to match.
    """
    state, rng = game.editable(), random.Random(seed)
    objects, prompt = state["objects"], state["waiting_for"]
    asked = (prompt.get("data") or {}).get("player")
    unseen: set[int] = set()
    for owner, player in enumerate(state["players"]):
        library = player["library"]
        if ledger.searched == owner:
            library.sort(key=ledger.ids.__getitem__)
        exiled = [number for number in state["exile"] if objects[str(number)]["owner"] == owner]
        places = [*sorted([*player["hand"], *exiled], key=ledger.ids.__getitem__), *library]
        places = [number for number in places if not ledger.knows(seat, number)]
        names = sorted(objects[str(number)]["name"] for number in places)
        rng.shuffle(names)
        for number, name in zip(places, names, strict=True):
            old = objects[str(number)]
            objects[str(number)] = game.pool.untouched.get(name, old) | {key: old[key] for key in _PLACE if key in old}
            if number in ledger.names:
                ledger.names[number] = name
        if ledger.searched == owner:
            if asked != seat:
                prompt["data"]["cards"] = [n for n in library if objects[str(n)]["name"] in findable]
            rng.shuffle(library)
        unseen.update(places)
    if prompt["type"] in _UNANNOUNCED and not ledger.knows(seat, prompt["data"]["object_id"]):
        state["waiting_for"] = {"type": "Priority", "data": {"player": asked}}
    for field in state.keys() & {"zone_changes_this_turn", "resolved_rules_journal"}:
        state[field] = _blanked(state[field], unseen)
    state.update(rng_seed=rng.getrandbits(63), rng_word_pos=0)
    game.restore(state)


def _blanked(notes: Any, unseen: set[int]) -> Any:
    """The engine's notes on this turn, without their accounts of the cards that were drawn or put back."""
    if isinstance(notes, list):
        return [_blanked(part, unseen) for part in notes]
    if not isinstance(notes, dict):
        return notes
    if notes.get("from_zone") in ("Hand", "Library") and "name" in notes and notes.get("object_id") in unseen:
        return notes | _BLANK
    return {field: _blanked(part, unseen) for field, part in notes.items()}
