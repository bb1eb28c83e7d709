"""Deals afresh, inside the engine's saved state, every card that one seat has not seen."""

import random

from liarsarena.envs.magic.ledger import Ledger
from liarsarena.envs.magic.phase_engine import Game, Json

# What belongs to a card's place rather than to the card.
_PLACE = ("id", "card_id", "owner", "controller", "base_controller", "zone", "incarnation", "timestamp", "face_down")
_PLACE += ("casting_permissions", "foretold")  # type: ignore[assignment]
# Prompts about a card that is still secret. The opponent has priority again instead.
_UNANNOUNCED = ("AlternativeCastChoice", "ModalFaceChoice", "CastingVariantChoice")


def redeal(game: Game, ledger: Ledger, seat: int, seed: int, findable: frozenset[str]) -> None:
    """Each unseen place keeps its engine number and gets a new card. `findable` is what the opponent may search for.

    The result depends only on the places, on which cards are unseen, and on the seed. The ledger is edited to match.
    """
    state, rng = game.editable(), random.Random(seed)
    objects, prompt = state["objects"], state["waiting_for"]
    asked = (prompt.get("data") or {}).get("player")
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
        _forget(state, set(places))
    if prompt["type"] in _UNANNOUNCED and not ledger.knows(seat, prompt["data"]["object_id"]):
        state["waiting_for"] = {"type": "Priority", "data": {"player": asked}}
    state.update(rng_seed=rng.getrandbits(63), rng_word_pos=0)
    game.restore(state)


def _forget(state: Json, unseen: set[int]) -> None:
    """The engine's notes on this turn name the cards that were drawn."""
    blank: Json = {field: [] for field in ("core_types", "subtypes", "supertypes", "keywords", "colors")}
    blank |= dict.fromkeys(("power", "toughness", "base_power", "base_toughness", "trigger_source_context"))
    blank |= {"name": "", "mana_value": 0, "trigger_definitions": []}
    state["zone_changes_this_turn"] = [
        record | blank if record["object_id"] in unseen and record["from_zone"] in ("Hand", "Library") else record
        for record in state.get("zone_changes_this_turn", ())
    ]
