"""The engine's plainest descriptions of permanents, such as "an artifact you control", read without asking it."""

from typing import Any

from liarsarena.envs.magic.phase_engine import Json
from liarsarena.envs.magic.phase_prompt import Prompt

_TYPES = ("Permanent", "Artifact", "Creature", "Enchantment", "Land", "Planeswalker", "Battle")
_ON_BATTLEFIELD = {"type": "InZone", "zone": "Battlefield"}


def matching(prompt: Prompt, wanted: Json) -> list[tuple[Json, list[Json]]] | None:
    """Each permanent of the wanted types and controller, with what else is asked of it. None for any other filter."""
    found = []
    for way in wanted["filters"] if wanted["type"] == "Or" else [wanted]:
        kinds, side = way.get("type_filters"), way.get("controller")
        rest = [asked for asked in way.get("properties", ()) if asked != _ON_BATTLEFIELD]
        if not kinds or not all(map(_is_plain, kinds)) or side not in (None, "You", "Opponent") or "Zone" in str(rest):
            return None
        found += [
            (card, rest)
            for card in prompt.game.zone("battlefield")
            if side in (None, "You" if card["controller"] == prompt.seat else "Opponent")
            and all(_is(card, kind) for kind in kinds)
            and not is_phased_out(card)
        ]
    return found


def count(prompt: Prompt, wanted: Json) -> int | None:
    """How many permanents fit a filter, if their types and controllers settle it."""
    found = matching(prompt, wanted)
    if found is None or any(rest for _, rest in found):
        return None
    return len({card["id"] for card, _ in found})


def is_met(prompt: Prompt, restriction: Json) -> bool | None:
    """For "activate only if you control..." and so many permanents. None for any other restriction."""
    match restriction.get("data"):
        case {
            "condition": {
                "lhs": {"qty": {"type": "ObjectCount", "filter": wanted}},
                "comparator": "GE",
                "rhs": {"type": "Fixed", "value": least},
            }
        } if (number := count(prompt, wanted)) is not None:
            return number >= least
    return None


def is_phased_out(card: Json) -> bool:
    return "PhasedOut" in str(card.get("phase_status"))


def _is_plain(kind: Any) -> bool:
    return kind in _TYPES if isinstance(kind, str) else "Subtype" in kind or kind.get("Non") in _TYPES


def _is(card: Json, kind: Any) -> bool:
    types = card["card_types"]
    if isinstance(kind, str):
        return kind == "Permanent" or kind in types["core_types"]
    return kind["Subtype"] in types["subtypes"] if "Subtype" in kind else not _is(card, kind["Non"])
