"""Each of the engine's prompts as a question with all of its answers."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from liarsarena.core.moves import Move
from liarsarena.envs.magic import phase_forms as forms
from liarsarena.envs.magic import phase_payment as mana
from liarsarena.envs.magic.phase_casting import can_be_activated, can_be_cast, can_go_on, may_cost_a_source
from liarsarena.envs.magic.phase_engine import AMEND, Json
from liarsarena.envs.magic.phase_prompt import PASS, Prompt, action
from liarsarena.envs.magic.phase_selection import selection
from liarsarena.envs.magic.phase_words import ability_text, costs_of, mana_text, own_text, plain, symbol, words
from liarsarena.envs.magic.questions import Option, Question

PASS_PRIORITY = Option(Move("pass", label="pass priority"), (PASS,), key=("PassPriority", "[]"))
_MANA_MENU = ("mana",)
_MANUAL = {"type": "Manual"}
# Shortcuts for the engine's own user interface, and the way out of a spell, which is offered only at a dead end.
_NOT_MOVES = {"CancelCast", "DecideOptionalEffectAndRemember", "ChooseReplacementAndRemember", "UntapLandForMana"}
_NOT_MOVES |= {"TapLandForMana", "Concede", "BackToManaPayment"}
_DETAILS = ("cost", "normal_cost", "alternative_cost", "keyword", "choice_type", "legend_name", "total_cost")
_PUBLIC = {"ChooseOption", "DecideOptionalCost", "ChooseAlternativeCast", "PayUnlessCost", "ChooseBranch"}


def question(prompt: Prompt, full_control: bool) -> Question:
    if prompt.draft[:1] == ("pay",) and prompt.kind in ("Priority", "UnlessPayment"):
        return mana.payment(prompt, *prompt.draft[1:])
    if prompt.kind == "Priority":
        return _mana_menu(prompt) if prompt.draft else _priority(prompt, full_control)
    if prompt.kind != "ManaPayment" and prompt.game.is_dead_end():
        asked = prompt.ask("", ())
    elif prompt.kind in _ASKERS:
        asked = _ASKERS[prompt.kind](prompt)
    elif prompt.listed("SelectCards") or (not _listed_moves(prompt) and prompt.data.keys() & {"cards", "choices"}):
        asked = selection(prompt)
    else:
        asked = _as_listed(prompt)
    if asked.options:
        return _keep_paying_by_hand(prompt, asked)
    if back := prompt.listed("BackToManaPayment"):
        return asked._replace(options=(prompt.as_listed(back[0]),))
    return asked._replace(options=(mana.take_back(prompt),) * bool(prompt.listed("CancelCast")))


def _keep_paying_by_hand(prompt: Prompt, asked: Question) -> Question:
    """The engine would tap what it likes for an ability with X, and for a spell whose modes need targets chosen."""
    pending = prompt.data.get("pending_cast") or {}
    if pending.get("payment_mode", _MANUAL) == _MANUAL:
        return asked
    is_modal = prompt.source in prompt.ledger.announced and prompt.card(pending["object_id"]).get("modal")
    if prompt.kind != "ChooseXValue" and not (prompt.kind == "TargetSelection" and is_modal):
        return asked
    amendment = action(AMEND, pending_cast=pending | {"payment_mode": _MANUAL})
    return asked._replace(options=tuple(o._replace(actions=(amendment, *o.actions)) for o in asked.options))


def _listed_moves(prompt: Prompt) -> list[Json]:
    return [entry for entry in prompt.game.listed() if entry["type"] not in _NOT_MOVES]


def _priority(prompt: Prompt, full_control: bool) -> Question:
    entries = [entry for entry in _listed_moves(prompt) if entry != PASS]
    options = _distinct(option for entry in entries if (option := _play(prompt, entry)))
    # Mana with nothing to spend it on is no real option, unless making it uses up a card.
    has_use = bool(options) or full_control or _is_about_to_pay(prompt)
    if has_use or prompt.game.pool.spend_for_mana:
        available = mana.sources(prompt)
        if available and (has_use or any(map(mana.spends_a_card, available))):
            label = "activate a mana ability now (casting a spell asks for its payment anyway)"
            options.append(Option(Move("mana", label=label), (), _MANA_MENU))
    if prompt.ledger.stack:
        top = prompt.ledger.label(next(reversed(prompt.ledger.stack)))
        text = f"You have priority. If both players pass, {top} resolves."
    else:
        text = "You have priority. If both players pass, this step ends."
    return Question(prompt.seat, text, (PASS_PRIORITY, *options), is_priority=True)


def _is_about_to_pay(prompt: Prompt) -> bool:
    """For "you may pay" the engine taps what it likes, so this is the last chance to make the mana oneself."""
    if not prompt.ledger.stack:
        return False
    name, _, notes = next(reversed(prompt.ledger.stack.values()))
    return any("may pay {" in text for text in (*notes, prompt.game.pool.texts.get(name, ""))) and (
        prompt.game.zone("stack")[-1]["controller"] == prompt.seat
    )


def _mana_menu(prompt: Prompt) -> Question:
    abilities = list(mana.mana_options(prompt, mana.sources(prompt)))
    back = Option(Move("cancel", label="activate none"), key=None if abilities else "cancel")
    return prompt.ask("Activate a mana ability.", [back, *abilities])


def _play(prompt: Prompt, entry: Json) -> Option | None:
    """Something to do with priority."""
    data = entry.get("data") or {}
    number = data.get("object_id", data.get("source_id", 0))
    card, key = prompt.card(number), prompt.key(entry)
    where = (
        f" from {'the ' * (card['zone'] != 'Exile')}{card['zone'].lower()}" if card and card["zone"] != "Hand" else ""
    )
    if entry["type"] == "PlayLand":
        move = Move("play", objects=(prompt.id(number),), label=f"play {prompt.label(number)}{where}")
        return Option(move, (entry,), key=key)
    if entry["type"] == "CastSpell":
        if not can_be_cast(prompt, entry):
            return None
        label = f"cast {prompt.label(number)} {mana_text(card['mana_cost'])}{where}"
        move = Move("cast", objects=(prompt.id(number),), label=label)
        # The engine would take the sacrifice first, and with it mana that the spell may need.
        if may_cost_a_source(prompt, card):
            return Option(move, (), ("pay", mana.printed_cost(prompt, card), entry, prompt.label(number)), key)
        return Option(move, (_paid_by_hand(entry),), key=key)
    if entry["type"] != "ActivateAbility":
        return prompt.as_listed(entry)._replace(actions=(_paid_by_hand(entry),))
    index = data["ability_index"]
    ability = card["abilities"][index] if index < len(card["abilities"]) else {}
    costs = costs_of(ability)
    if ability.get("is_mana_ability") or not can_be_activated(prompt, entry, costs):
        return None
    text = ability_text(ability, card["name"]) if ability else f"ability {index + 1}"
    move = Move(
        "activate", objects=(prompt.id(number), str(index + 1)), label=f"activate {prompt.label(number)}: {text}"
    )
    prices = [cost["cost"] for cost in costs if cost.get("type") == "Mana" and mana_text(cost["cost"]) != "{0}"]
    if len(prices) != 1 or "X" in prices[0]["shards"]:
        return Option(move, (entry,), key=key)
    # The engine takes no instructions on paying for an ability, so the mana goes into the pool first.
    price = None if ability.get("cost_reduction") else prices[0]
    spare = number if {"type": "Tap"} in costs else None
    return Option(move, (), ("pay", price, entry, f"the ability of {prompt.label(number)}", spare), key)


def _paid_by_hand(entry: Json) -> Json:
    if "payment_mode" not in (entry.get("data") or {}):
        return entry
    return action(entry["type"], **entry["data"] | {"payment_mode": _MANUAL})


def _distinct(options: Iterator[Option]) -> list[Option]:
    """One of each set of like options, in the order of our ids, and no two with the same move."""

    def order(option: Option) -> list[Any]:
        pieces = re.split(r"(\d+)", " ".join(option.move.objects))
        return [option.move.name != "play", option.move.name, *(int(p) if p.isdigit() else p for p in pieces)]

    kept: dict[Any, Option] = {}
    moves = set()
    for option in sorted(options, key=order):
        if option.key not in kept:
            while option.move in moves:
                option = option._replace(move=replace(option.move, objects=(*option.move.objects, "other")))
            kept[option.key] = option
            moves.add(option.move)
    return list(kept.values())


def _as_listed(prompt: Prompt) -> Question:
    """Any prompt that needs nothing more, and any that we have never met."""
    data, entries = prompt.data, [entry for entry in _listed_moves(prompt) if can_go_on(prompt, entry)]
    details = [f"{words(field)}: {plain(data[field])}" for field in _DETAILS if data.get(field)]
    if isinstance(offer := data.get("kind"), dict):
        card: int = offer.get("object_id") or offer.get("hit_card") or 0
        details += [words(offer["type"]), *[prompt.label(card)] * bool(card)]
        details += [f"cost: {plain(offer['cost'])}"] if "cost" in offer else []
    text = prompt.about(words(prompt.kind).capitalize() + f" ({'; '.join(details)})" * bool(details))
    return prompt.ask(text, _distinct(_listed_option(prompt, entry) for entry in entries))


def _listed_option(prompt: Prompt, entry: Json) -> Option:
    kind, data = entry["type"], entry.get("data") or {}
    option = prompt.as_listed(entry)._replace(actions=(_paid_by_hand(entry),))
    if kind == "ChooseTarget":
        id, label = prompt.target(data["target"]) if data["target"] else (None, "")
        move = (
            Move("target", objects=(id,), label=f"target {label}")
            if id
            else Move("done", label="choose no more targets")
        )
        option = option._replace(move=move)
    elif kind in ("DecideOptionalEffect", "DecideOptionalCost", "PayUnlessCost", "PayCombatTax"):
        name = "yes" if data.get("accept", data.get("pay")) else "no"
        label = {"yes": "pay", "no": "do not pay"}[name] if "pay" in data else name
        if (cost := prompt.data.get("cost") or {}).get("type") == "Choice":
            label = f"pay {plain(cost['data'][name == 'no'])}"
        option = option._replace(move=Move(name, label=label))
        if kind == "PayUnlessCost" and name == "yes" and cost.get("type") == "Mana":
            option = option._replace(actions=(), draft=("pay", cost["cost"], entry, "this"))
    elif kind == "ChooseManaColor" and data["choice"]["type"] == "SingleColor":
        option = option._replace(move=replace(option.move, label=f"choose {symbol(data['choice']['data'])}"))
    elif kind == "ChooseLegend":
        option = option._replace(move=replace(option.move, label=f"keep {prompt.label(data['keep'])}"))
    elif kind == "SelectModes":
        source = "it" if prompt.source is None else prompt.ledger.names[prompt.source]
        modes = [own_text(prompt.data["modal"]["mode_descriptions"][index], source) for index in data["indices"]]
        move = Move(
            "modes", objects=tuple(str(index + 1) for index in data["indices"]), label=" + ".join(modes) or "no mode"
        )
        option = option._replace(move=move, announcement=("choose", {"text": move.label.rstrip(".")}))
    elif kind in ("ChooseReplacement", "ChooseBranch"):
        described = prompt.data.get("candidates") or prompt.data.get("branch_descriptions") or []
        if (index := data["index"]) < len(described):
            choice = described[index]
            label = choice if isinstance(choice, str) else f"{choice['source_name']}: {choice['description']}"
            option = option._replace(move=Move("option", objects=(str(index + 1),), label=own_text(label, "it")))
    if kind in _PUBLIC and option.actions:
        option = option._replace(announcement=("choose", {"text": _public_text(option)}))
    return option


def _public_text(option: Option) -> str:
    return option.move.label.replace("yourself", "themselves").replace("your opponent", "the opponent")


def _mulligan(prompt: Prompt) -> Question:
    pending = prompt.data["pending"][0]
    if pending["phase"]["type"] == "BottomCards":
        return selection(prompt)
    taken, options = pending["mulligan_count"], []
    labels = {
        "Keep": "keep this hand" + f", and put {taken} of its cards on the bottom" * bool(taken),
        "Mulligan": f"shuffle it away and draw a new seven, of which {taken + 1} will go on the bottom",
    }
    for choice, label in labels.items():
        entry = action("MulliganDecision", choice={"type": choice})
        if entry in prompt.game.listed() and (choice == "Keep" or taken < 7):
            name = choice.lower()
            options.append(Option(Move(name, label=label), (entry,), key=prompt.key(entry), announcement=(name, {})))
    return prompt.ask("Keep your opening hand, or take a mulligan.", options)


def _number(prompt: Prompt) -> Question:
    kind, field, name = (
        ("ChooseX", "value", "X") if prompt.kind == "ChooseXValue" else ("SubmitPayAmount", "amount", "amount")
    )
    options = []
    sets_targets = prompt.data.get("pending_cast", {}).get("deferred_target_selection")
    for value in range(prompt.data.get("min", 0), prompt.data["max"] + 1):
        entry, label = action(kind, **{field: value}), f"{name} = {value}"
        if sets_targets and entry not in prompt.game.listed() and not prompt.game.accepts(prompt.seat, entry):
            continue
        move = Move("number", objects=(str(value),), label=label)
        options.append(Option(move, (entry,), key=prompt.key(entry), announcement=("choose", {"text": label})))
    return prompt.ask(prompt.about(f"Choose {'X' if name == 'X' else 'the amount to pay'}"), options)


def _named(prompt: Prompt) -> Question:
    """For a card name, the engine lists some that it can see. Those of both decks tell nothing."""
    is_card = prompt.data["choice_type"] == "CardName"
    names = sorted(prompt.game.pool.texts) if is_card else prompt.data["options"]
    if not names:
        return _as_listed(prompt)
    options = []
    for name in names:
        entry, move = action("ChooseOption", choice=name), Move("name", objects=(name,), label=f"choose {name}")
        options.append(Option(move, (entry,), key=prompt.key(entry), announcement=("choose", {"text": name})))
    source = ((prompt.data.get("source") or {}).get("prompt") or {}).get("display_name")
    return prompt.ask(f"Choose: {plain(prompt.data['choice_type'])}{f', for {source}' * bool(source)}.", options)


def _mana_source(prompt: Prompt) -> Question:
    """The engine will not give up a permanent for mana unless it is told to."""
    options = []
    for choice in prompt.data["options"]:
        number, entry = choice["source"]["object_id"], action("ActivateManaSource", selection=choice)
        if prompt.game.accepts(prompt.seat, entry):
            objects = prompt.id(number), plain(choice["mana_type"]), str(choice["ability_index"])
            options.append(
                Option(Move("tap", objects=objects, label=f"use {prompt.label(number)}"), (entry,), key=objects)
            )
    return prompt.ask("Choose a source of the mana that is still needed.", _distinct(iter(options)))


_ASKERS: dict[str, Callable[[Prompt], Question]] = {
    "MulliganDecision": _mulligan,
    "ManaPayment": mana.spell_payment,
    "ManaSourceSelection": _mana_source,
    "ChooseXValue": _number,
    "PayAmountChoice": _number,
    "NamedChoice": _named,
    "DeclareAttackers": forms.attackers,
    "DeclareBlockers": forms.blockers,
    "OrderTriggers": forms.trigger_order,
    "AssignCombatDamage": forms.combat_damage,
    "AssignBlockerDamage": forms.blocker_damage,
    "DistributeAmong": forms.distribution,
    "CrewVehicle": forms.crew,
    "SaddleMount": forms.crew,
    "ProliferateChoice": forms.several_targets,
    "ChooseObjectsSelection": forms.several_targets,
}
