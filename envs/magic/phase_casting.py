"""Whether what the engine lists can be completed. For some spells it looks for no target, and nothing to pay with.

Trying one on a copy costs as much as thirty actions. So a spell that plainly can be cast is not tried, and the verdict
on any other is kept while what it depends on stays the same. Only the engine ever takes a spell off the list.
"""

from collections.abc import Hashable, Iterator

from liarsarena.envs.magic import phase_filters as filters
from liarsarena.envs.magic.phase_engine import Json, Refused
from liarsarena.envs.magic.phase_payment import sources, spends_a_card
from liarsarena.envs.magic.phase_prompt import PASS, Prompt
from liarsarena.envs.magic.phase_words import mana_value

_ALWAYS_THERE = ("Any", "Player", "Controller", "ParentTarget", "SelfRef")
_SHIELDS = ("Hexproof", "Shroud", "Protection")
_AT_MOST_X = {"type": "Cmc", "comparator": "LE", "value": {"type": "Ref", "qty": {"type": "Variable", "name": "X"}}}


def can_be_cast(prompt: Prompt, entry: Json) -> bool:
    game, card = prompt.game, prompt.card(entry["data"]["object_id"])
    if card["name"] not in game.pool.listed_unchecked:
        return True
    face = game.pool.faces[card["name"]]
    modes = [list(_targets(ability)) for ability in face["abilities"] if ability["kind"] == "Spell"]
    modal = face.get("modal") or {}
    is_simple = " // " not in game.pool.texts[card["name"]] and not modal.get("mode_costs")
    ready = sum(all(_has_target(prompt, card, wanted) for wanted in mode) for mode in modes)
    if is_simple and ready >= modal.get("min_choices", len(modes)) and _can_pay_extra(prompt, face):
        return True
    wanted = [wanted for mode in modes for wanted in mode]
    candidates = _candidates(prompt, wanted) if is_simple and not _extra_cost(face) else None
    x = _largest_x(prompt, card) if candidates and "X" in card["mana_cost"].get("shards", ()) else None
    return game.accepts(prompt.seat, entry, _everything(prompt) if candidates is None else (candidates, x))


def can_be_activated(prompt: Prompt, entry: Json, costs: list[Json]) -> bool:
    """The engine may count a permanent as its own sacrifice, and then not accept it."""
    for cost in costs:
        found = filters.matching(prompt, cost["target"]) if cost.get("type") == "Sacrifice" else None
        if found and all(card["id"] == entry["data"]["source_id"] for card, _ in found):
            return prompt.game.accepts(prompt.seat, entry, "as its own sacrifice")
    return True


def can_go_on(prompt: Prompt, entry: Json) -> bool:
    """Whether a spell can be completed after this choice of modes, or of costs."""
    data = prompt.data
    if entry["type"] == "SelectModes" and "X" in data.get("pending_cast", {}).get("cost", {}).get("shards", ()):
        return prompt.game.accepts(prompt.seat, entry)  # There may be no X that gives a mode a target.
    if entry["type"] != "DecideOptionalCost":
        return True
    # X may have been set so high that only the optional cost's discount brings it within reach.
    has_x = any("X" in prompt.card(number)["mana_cost"].get("shards", ()) for number in prompt.ledger.announced)
    if data["cost"]["type"] != "Choice" and not has_x:
        return True
    trial = prompt.game.copy()
    try:
        trial.apply(prompt.seat, entry)
    except Refused:
        return False
    # The engine does not count on mana that uses up a card.
    return trial.prompt()["type"] != "ManaPayment" or PASS in trial.listed() or any(map(spends_a_card, sources(prompt)))


def may_cost_a_source(prompt: Prompt, card: Json) -> bool:
    """Whether the permanent that is sacrificed to cast this spell could be one that makes mana."""
    cost = _extra_cost(prompt.game.pool.faces.get(card["name"], {}))
    if cost.get("type") != "Sacrifice":
        return False
    found = filters.matching(prompt, cost["target"]) or ()
    return not {other["id"] for other, _ in found}.isdisjoint(source.card["id"] for source in sources(prompt))


def _targets(ability: Json | None) -> Iterator[Json]:
    while ability:
        if (wanted := ability["effect"].get("target")) and wanted["type"] not in _ALWAYS_THERE:
            yield wanted
        ability = ability.get("sub_ability")


def _has_target(prompt: Prompt, spell: Json, wanted: Json) -> bool:
    return any(
        not any(shield in str(card["keywords"]) for shield in _SHIELDS)
        and (not rest or (rest == [_AT_MOST_X] and _is_within_x(prompt, spell, card)))
        for card, rest in filters.matching(prompt, wanted) or ()
    )


def _is_within_x(prompt: Prompt, spell: Json, card: Json) -> bool:
    return mana_value(card["mana_cost"]) <= _largest_x(prompt, spell) and not prompt.game.is_repricing()


def _largest_x(prompt: Prompt, spell: Json) -> int:
    """Counting one mana for each source."""
    mana = len(sources(prompt)) + len(prompt.game.player(prompt.seat)["mana_pool"]["mana"])
    return (mana - mana_value(spell["mana_cost"])) // max(spell["mana_cost"].get("shards", []).count("X"), 1)


def _extra_cost(face: Json) -> Json:
    """What must be paid besides mana."""
    cost = face.get("additional_cost") or {"type": "Optional"}
    return {} if cost["type"] in ("Optional", "Kicker") else cost["data"] if cost["type"] == "Required" else cost


def _can_pay_extra(prompt: Prompt, face: Json) -> bool:
    match cost := _extra_cost(face):
        case {"type": "Discard", "count": {"value": int(number)}} if not cost.get("filter"):
            return len(prompt.game.player(prompt.seat)["hand"]) > number
        case {"type": "Sacrifice", "count": int(number)}:
            found = filters.matching(prompt, cost["target"]) or ()
            return len({card["id"] for card, rest in found if card["controller"] == prompt.seat and not rest}) >= number
    return not cost


def _candidates(prompt: Prompt, wanted: list[Json]) -> frozenset[str] | None:
    """The permanents that could be targets, if nothing else could."""
    found = [filters.matching(prompt, one) for one in wanted]
    if None in found:
        return None
    fields = ("id", "incarnation", "keywords", "power", "toughness", "color", "tapped")
    return frozenset(repr([card[field] for field in fields]) for some in found for card, _ in some or ())


def _everything(prompt: Prompt) -> Hashable:
    game, player = prompt.game, prompt.game.player(prompt.seat)
    piles = *(len(game.player(seat)["graveyard"]) for seat in range(2)), *player["hand"]
    untapped = sum(not card["tapped"] for card in game.zone("battlefield") if card["controller"] == prompt.seat)
    return game.board(), tuple(prompt.ledger.stack), piles, untapped, len(player["mana_pool"]["mana"])
