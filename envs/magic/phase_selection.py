"""Choosing cards to find, discard, keep or put back, a card at a time."""

from typing import Any

from liarsarena.core.moves import Move
from liarsarena.envs.magic.matching import match
from liarsarena.envs.magic.phase_engine import AMEND
from liarsarena.envs.magic.phase_forms import Pick, form, picked
from liarsarena.envs.magic.phase_prompt import Prompt, action
from liarsarena.envs.magic.phase_words import plain, words
from liarsarena.envs.magic.questions import Option, Question

_SELECTIONS = {
    "ScryChoice": "Scry: choose the cards to keep on top, topmost first (the others go to the bottom)",
    "SurveilChoice": "Surveil: choose the cards to keep on top, topmost first (the others go to your graveyard)",
    "SearchChoice": "Search: choose the cards to find",
    "DiscardToHandSize": "Discard down to your maximum hand size",
    "DiscardChoice": "Choose the cards to discard",
    "ConniveDiscard": "Choose the cards to discard",
    "RevealChoice": "Choose among the revealed cards",
    "MulliganDecision": "Choose the cards to put on the bottom of your library",
}
_KEEPING_ON_TOP = {"ScryChoice": "on the bottom", "SurveilChoice": "into your graveyard"}
"""With where the other cards go."""
_IN_ANY_ORDER = ("Library", "preserve")
_THE_REST = Pick(None, None, Move("done"))
"""In a draft, the picks after this one order the cards that were not chosen."""
_PURPOSE = ("kind", "effect_kind", "zone", "destination", "library_position", "kept_destination", "rest_destination")


def candidates(prompt: Prompt) -> list[int]:
    """The cards that a prompt chooses among."""
    if prompt.kind == "MulliganDecision":
        return list(prompt.game.player(prompt.seat)["hand"])
    fields = ("selectable_cards", "cards", "choices", "legal_targets", "eligible", "permanents", "creatures")
    named: list[Any] = next((prompt.data[field] for field in fields if field in prompt.data), [])
    listed = [number for entry in prompt.listed("SelectCards") for number in entry["data"]["cards"]]
    return [number for number in dict.fromkeys([*named, *listed]) if isinstance(number, int)]


def _accepts(prompt: Prompt, cards: list[int]) -> bool:
    return _is_one_of_each_type(prompt, cards) or prompt.game.accepts(prompt.seat, action("SelectCards", cards=cards))


def _is_one_of_each_type(prompt: Prompt, cards: list[int]) -> bool:
    """Where the choice is "for each card type, a card of that type"."""
    constraint = prompt.data.get("constraint") or {}
    if constraint.get("type") != "DistinctCardTypes" or not prompt.data.get("up_to"):
        return False
    types = [prompt.card(number)["card_types"]["core_types"] for number in cards]
    return match(types, [[kind] for kind in constraint["categories"]]) is not None


def _choice(prompt: Prompt, number: int, verb: str) -> Pick:
    move = Move("choose", objects=(prompt.id(number),), label=f"{verb} {prompt.label(number)}")
    return Pick(number, prompt.likeness(number), move)


def selection(prompt: Prompt) -> Question:
    data, kind, chosen = prompt.data, prompt.kind, picked(prompt)
    if _THE_REST in prompt.draft:
        return _order_of_the_rest(prompt)
    listed = [entry["data"]["cards"] for entry in prompt.listed("SelectCards")]
    cards, sizes = candidates(prompt), set(map(len, listed))
    count = min([len(cards), *(data[field] for field in ("count", "keep_count") if field in data)])
    if kind in _KEEPING_ON_TOP:
        sizes = {0, len(cards)}
    elif not listed or kind == "SearchChoice":  # A long list is cut short, or left out.
        sizes.add(count)
        sizes |= {0} if data.get("up_to") or data.get("allows_partial_find") else set()
    elif max(sizes) == 1:
        cards = [number for number in cards if [number] in listed or _accepts(prompt, [number])]
    elif data.get("up_to"):
        sizes.add(count)
    least, most = min(sizes), max(sizes)
    has_order = kind in (*_KEEPING_ON_TOP, "MulliganDecision") or kind.endswith("Order")
    has_order |= data.get("kept_destination") == "Library" or "library_position" in data
    picks = [
        _choice(prompt, n, "keep on top" if kind in _KEEPING_ON_TOP else "choose")
        for n in (cards if kind in (*_KEEPING_ON_TOP, "DigChoice") else prompt.in_order(cards))
        if n not in chosen and len(chosen) < most
    ]
    if len(picks) == least - len(chosen) and not has_order:
        picks = picks[:1]  # All must be taken.
    is_limited = (data.get("constraint") or {}).get("type", "None") != "None"
    if is_limited and not least:  # Then every part of a legal answer is legal too.
        picks = [pick for pick in picks if _accepts(prompt, [*chosen, pick.value])]
    is_plain = kind in _SELECTIONS and bool(listed) and not is_limited
    is_plain &= not data.get("unless_filter")
    is_sure = is_plain or sorted(chosen) in map(sorted, listed) or _is_one_of_each_type(prompt, chosen)
    answer = action("SelectCards", cards=chosen) if len(chosen) >= least else None
    purpose = ", ".join(f"{words(field)}: {plain(data[field])}" for field in _PURPOSE if data.get(field))
    text = _SELECTIONS.get(kind) or f"{words(kind).capitalize()}{f' ({purpose})' * bool(purpose)}"
    text += ", topmost first" * (has_order and kind not in _SELECTIONS)
    text = f"{prompt.about(text)} Choose {most if least == most else f'{least} to {most}'}"
    text += ", one at a time." if most > 1 else "."
    ending = "choose no more" if chosen else "choose none"
    if kind in _KEEPING_ON_TOP and picks:
        ending = f"put {'the others' if chosen else 'them all'} {_KEEPING_ON_TOP[kind]}"
    asked = form(prompt, text, picks, answer, is_sure, ending)
    is_ordered = kind == "ScryChoice" or (data.get("rest_destination"), data.get("rest_order")) == _IN_ANY_ORDER
    if not is_ordered or len({prompt.likeness(number) for number in data["cards"] if number not in chosen}) < 2:
        return asked
    draft = (*prompt.draft, _THE_REST)
    return prompt.ask(
        asked.text, (o._replace(actions=(), draft=draft) if o.key == "done" else o for o in asked.options)
    )


def _order_of_the_rest(prompt: Prompt) -> Question:
    """The cards that were not chosen go back into the library in the order that the engine's prompt has them."""
    values, cards = picked(prompt), prompt.data["cards"]
    chosen, placed = values[: values.index(None)], values[values.index(None) + 1 :]
    left = [number for number in cards if number not in chosen + placed]
    order = [*placed, *left]
    actions = [action("SelectCards", cards=chosen)]
    if order != [number for number in cards if number not in chosen]:
        actions.insert(0, action(AMEND, cards=[*chosen, *order]))
    done = Move("done", label=f"use the order {', '.join(map(prompt.label, order))}")
    picks = {prompt.likeness(number): _choice(prompt, number, "next put") for number in reversed(left)}
    options = [Option(pick.move, (), (*prompt.draft, pick), pick.key) for pick in reversed(picks.values())]
    text = "Order the other cards, topmost first."
    return prompt.ask(text, [Option(done, tuple(actions), key="done"), *options * (len(picks) > 1)])
