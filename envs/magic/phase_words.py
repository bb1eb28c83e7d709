"""The engine's names and costs in plain words."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from liarsarena.envs.magic.phase_engine import Json
from liarsarena.envs.magic.view import STEPS

COLORS = {"White": "W", "Blue": "U", "Black": "B", "Red": "R", "Green": "G", "Colorless": "C"}
_PHASES = (
    "Untap", "Upkeep", "Draw", "PreCombatMain", "BeginCombat", "DeclareAttackers", "DeclareBlockers", "CombatDamage",
    "EndCombat", "PostCombatMain", "End", "Cleanup",
)  # fmt: skip
STEP_OF = dict(zip(_PHASES, STEPS, strict=True))
_COUNTERS = {"P1P1": "+1/+1", "M1M1": "-1/-1"}


@cache
def parts(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[A-Z][a-z]*|[^A-Z]+", name))


def words(name: str) -> str:
    """`FirstStrike` as `first strike`."""
    return " ".join(parts(name)).lower().replace("_", " ")


def counter_name(kind: Any) -> str:
    return _COUNTERS.get(kind, kind) if isinstance(kind, str) else plain(kind)


def symbol(shard: str) -> str:
    """`WhiteBlue` as `{W/U}`."""
    marks = [COLORS.get(part) or {"Two": "2"}.get(part, part[0]) for part in parts(shard)]
    return "{" + "/".join(sorted(marks, key=lambda mark: mark == "P")) + "}"


def mana_text(cost: Json) -> str:
    shards, generic = cost.get("shards", ()), cost.get("generic", 0)
    return f"{{{generic}}}" * bool(generic or not shards) + "".join(map(symbol, shards))


def mana_value(cost: Json) -> int:
    return cost.get("generic", 0) + sum(shard != "X" for shard in cost.get("shards", ()))


def plain(value: Any) -> str:
    """Any small value of the engine's that names no object: a keyword, a cost, a chosen attribute."""
    if isinstance(value, dict):
        if "shards" in value or value.get("type") == "NoCost":
            return mana_text(value)
        kind = value.get("type")
        fields = [
            f"{words(key)} {plain(field)}" if not kind and key[0].isupper() else plain(field)
            for key, field in value.items()
            if key != "type" and not isinstance(field, bool) and field not in (None, [], {})
        ]
        silent = kind in (None, "Fixed", "Mana", "Composite", "Typed", "SingleColor")
        return " ".join(filter(None, ["" if silent else words(kind or ""), *fields]))
    if isinstance(value, list):
        return ", ".join(map(plain, value))
    return words(value) if isinstance(value, str) and value.isalpha() else str(value)


def own_text(description: str | None, name: str) -> str:
    """An ability's text on one line, with its card's name put back."""
    return " ".join((description or "").replace("~", name).split())


def ability_text(ability: Json, name: str) -> str:
    """The engine has no text for the activated abilities of basic lands, or of tokens such as Treasure."""
    if text := own_text(ability.get("description"), name):
        return text
    cost = ", ".join(_cost_text(part, name) for part in costs_of(ability))
    limits = plain(ability.get("activation_restrictions") or [])
    return f"{cost}: {effect_text(ability)}" + f" Activate only {limits}." * bool(limits)


def costs_of(ability: Json) -> list[Json]:
    cost = ability.get("cost") or {}
    return cost.get("costs", [cost]) if cost.get("type") != "OneOf" else [cost]


def _cost_text(cost: Json, name: str) -> str:
    match cost:
        case {"type": "Tap"}:
            return "{T}"
        case {"type": "Sacrifice", "target": {"type": "SelfRef"}}:
            return f"Sacrifice {name}"
    return plain(cost)


def effect_text(ability: Json | None) -> str:
    if not ability:
        return ""
    match effect := ability.get("effect", {}):
        case {"type": "Mana", "produced": {"type": "Fixed", "colors": colors}}:
            text = f"Add {''.join(map(symbol, colors))}"
        case {"type": "Mana", "produced": {"type": "AnyOneColor" | "Colorless", "count": {"value": count}} as made}:
            text = f"Add {' or '.join(symbol(color) * count for color in made.get('color_options', ['Colorless']))}"
        case {"type": "TargetOnly", "target": {"type_filters": kinds, "controller": "You", "properties": []}}:
            text = f"Target {plain(kinds)} you control"
        case {"type": "Draw", "count": {"value": count}}:
            text = f"Draw {count}"
        case {"type": "GainLife", "amount": {"value": amount}}:
            text = f"Gain {amount} life"
        case _:
            text = words(effect.get("type", "")).capitalize()
    return f"{text}. {effect_text(ability.get('sub_ability'))}".strip()


def titles(state: Json, seat: int) -> Iterator[str]:
    """A player's emblems and designations."""
    for number in state["command_zone"]:
        emblem = state["objects"][str(number)]
        if emblem["controller"] == seat:
            yield f"Emblem: {' '.join(ability_texts(emblem)) or emblem['name']}"
    for key, title in (("monarch", "Is the monarch"), ("initiative", "Has the initiative")):
        if state.get(key) == seat:
            yield title
    if seat in state.get("city_blessing", ()):
        yield "Has the city's blessing"
    if state["day_night"]:
        yield f"It is {plain(state['day_night'])}"


def ability_texts(card: Json, prefix: str = "") -> list[str]:
    """The text of each ability that an object has now, or with the prefix `base_`, that it has by itself."""
    kinds = ("abilities", "trigger_definitions", "static_definitions", "replacement_definitions")
    abilities = [entry.get("definition", entry) for kind in kinds for entry in card.get(prefix + kind, ())]
    texts = (own_text(ability.get("description"), card["name"]) for ability in abilities)
    return list(dict.fromkeys(filter(None, texts)))
