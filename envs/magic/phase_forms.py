"""Large choices, a step at a time. The engine lists only a few answers to these, but accepts any legal one."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from liarsarena.core.moves import Move
from liarsarena.envs.magic.phase_engine import Json
from liarsarena.envs.magic.phase_prompt import Prompt, action
from liarsarena.envs.magic.phase_words import own_text, words
from liarsarena.envs.magic.questions import Option, Question


class Pick(NamedTuple):
    """One part of an answer."""

    value: Any
    """In the engine's terms."""
    key: Hashable
    move: Move


def form(prompt: Prompt, text: str, picks: Sequence[Pick], answer: Json | None, is_sure: bool, ending: str) -> Question:
    """Offer `picks`, and `answer` if it is legal. Where it may never become so, offer a way back."""
    draft, options = prompt.draft, []
    is_legal = answer is not None and (
        is_sure or answer in prompt.game.listed() or prompt.game.accepts(prompt.seat, answer)
    )
    if is_legal:
        options.append(Option(Move("done", label=ending), (answer,), key="done"))
    unlike = {pick.key: pick for pick in reversed(picks)}
    options += [Option(pick.move, (), (*draft, pick), pick.key) for pick in picks if unlike[pick.key] is pick]
    if draft:
        text += f" So far: {'; '.join(pick.move.label for pick in draft)}."
        if not is_legal and (answer is not None or not picks):
            options.append(Option(Move("undo", label="take back the last step"), (), draft[:-1]))
    return prompt.ask(text, options)


def picked(prompt: Prompt) -> list[Any]:
    return [pick.value for pick in prompt.draft]


def attackers(prompt: Prompt) -> Question:
    data, chosen = prompt.data, picked(prompt)
    free = prompt.in_order(set(data["valid_attacker_ids"]) - {number for number, _ in chosen})
    picks = []
    for number in free:
        for target in data.get("valid_attack_targets_by_attacker", {}).get(str(number), data["valid_attack_targets"]):
            id, label = prompt.target({"Player" if target["type"] == "Player" else "Object": target["data"]})
            move = Move("attack", objects=(prompt.id(number), id), label=f"attack {label} with {prompt.label(number)}")
            picks.append(Pick([number, target], attack_key(number, target), move))
    sizes = [len(entry["data"]["attacks"]) for entry in prompt.listed("DeclareAttackers")]
    count = len(data["valid_attacker_ids"])
    is_free = {0, count} <= set(sizes) and sizes.count(1) >= count and not data.get("attacker_constraints")
    ending = "declare these attackers and no more" if chosen else "do not attack"
    answer = action("DeclareAttackers", attacks=chosen, bands=[])
    question = form(prompt, "Declare attackers, one at a time.", picks, answer, is_free, ending)
    at_player = [pick for pick in picks if pick.value[1]["type"] == "Player"]
    if len(at_player) < 2:
        return question
    move = Move("attack_all", label=f"attack your opponent with all {len(at_player)} creatures that are left")
    everything = Option(move, (), (*prompt.draft, *at_player), frozenset(pick.key for pick in at_player))
    return question._replace(options=(*question.options, everything))


def attack_key(number: int, target: Json) -> Hashable:
    return number, target["type"], target["data"]


def _open_blocks(prompt: Prompt, chosen: list[list[int]]) -> Iterator[list[int]]:
    """Each blocker and attacker that can still be paired."""
    data = prompt.data
    for number in prompt.in_order(data["valid_blocker_ids"]):
        capacity = data.get("block_capacities", {}).get(str(number), 1)
        if capacity is None or sum(blocker == number for blocker, _ in chosen) < capacity:
            attackers = prompt.in_order(data["valid_block_targets"].get(str(number), ()))
            yield from ([number, attacker] for attacker in attackers if [number, attacker] not in chosen)


def _can_be_completed(prompt: Prompt, chosen: list[list[int]]) -> bool:
    """Whether enough blockers are left for each blocked attacker that needs several, as with menace."""
    for attacker, requirement in prompt.data.get("block_requirements", {}).items():
        if 0 < sum(blocked == int(attacker) for _, blocked in chosen) < requirement["count"]:
            helpers = (pair for pair in _open_blocks(prompt, chosen) if pair[1] == int(attacker))
            return any(_can_be_completed(prompt, [*chosen, pair]) for pair in helpers)
    return True


def blockers(prompt: Prompt) -> Question:
    chosen, picks = picked(prompt), []
    for number, attacker in _open_blocks(prompt, chosen):
        if _can_be_completed(prompt, [*chosen, [number, attacker]]):
            label = f"block {prompt.label(attacker)} with {prompt.label(number)}"
            move = Move("block", objects=(prompt.id(number), prompt.id(attacker)), label=label)
            picks.append(Pick([number, attacker], (number, attacker), move))
    listed = [entry["data"]["assignments"] for entry in prompt.listed("DeclareBlockers")]
    is_free = [] in listed and all([pair] in listed for pair in chosen)
    is_free &= not prompt.game.has_any(prompt.game.pool.limit_blocks)
    ending = "declare these blockers and no more" if chosen else "do not block"
    answer = action("DeclareBlockers", assignments=chosen)
    return form(prompt, "Declare blockers, one at a time.", picks, answer, is_free, ending)


def crew(prompt: Prompt) -> Question:
    """Creatures to tap for a Vehicle or a Mount."""
    chosen, (example, *_) = picked(prompt), prompt.listed(prompt.kind)
    picks = [
        Pick(number, number, Move("choose", objects=(prompt.id(number),), label=f"tap {prompt.label(number)}"))
        for number in prompt.in_order(prompt.data["eligible_creatures"])
        if number not in chosen
    ]
    answer = action(prompt.kind, **example["data"] | {"creature_ids": chosen}) if chosen else None
    return form(prompt, f"{words(prompt.kind).capitalize()}: choose creatures.", picks, answer, False, "tap these")


def several_targets(prompt: Prompt) -> Question:
    """Any number of permanents and players, as for proliferate."""
    chosen, picks = picked(prompt), []
    for target in prompt.data["eligible"]:
        if target not in chosen:
            id, label = prompt.target(target)
            picks.append(Pick(target, str(target), Move("choose", objects=(id,), label=f"choose {label}")))
    answer = action("SelectTargets", targets=chosen)
    return form(prompt, prompt.about(words(prompt.kind).capitalize()), picks, answer, False, "choose no more")


def trigger_keys(prompt: Prompt) -> list[Hashable]:
    """Triggers are alike if their text is, unless it speaks of their own source."""
    return [
        (trigger["source_id"] if "~" in trigger["description"] else trigger["source_name"], trigger["description"])
        for trigger in prompt.data["triggers"]
    ]


def trigger_order(prompt: Prompt) -> Question:
    chosen, picks = picked(prompt), []
    for index, (trigger, key) in enumerate(zip(prompt.data["triggers"], trigger_keys(prompt), strict=True)):
        if index not in chosen:
            number, name = trigger["source_id"], trigger["source_name"]
            source = prompt.ledger.public(number) if number not in prompt.ledger.hidden else name
            label = f"put on the stack the trigger of {source}: {own_text(trigger['description'], name)}"
            picks.append(Pick(index, key, Move("order", objects=(str(index + 1),), label=label)))
    answer = None if picks else action("OrderTriggers", order=chosen)
    text = "Order your triggers. The one that you put on the stack first resolves last."
    return form(prompt, text, picks, answer, True, "use this order")


def _split(
    prompt: Prompt, total: int, targets: list[Json], least: Callable[[list[int], int], int], answer: Any
) -> Question:
    """Share `total` out. `least` gives the smallest share of the next target, from those so far and what is left."""
    chosen = picked(prompt)
    left, text = total - sum(chosen), prompt.about(f"Divide {total} among {_labels(prompt, targets)}")
    if len(chosen) == len(targets):
        return form(prompt, text, [], answer(chosen), True, "divide it so")
    reserved = (len(targets) - len(chosen) - 1) * (prompt.kind == "DistributeAmong")
    id, label = prompt.target(targets[len(chosen)])
    picks = [
        Pick(share, (len(chosen), share), Move("assign", objects=(id, str(share)), label=f"assign {share} to {label}"))
        for share in range(left if len(chosen) == len(targets) - 1 else least(chosen, left), left - reserved + 1)
    ]
    return form(prompt, text, picks, None, True, "")


def _labels(prompt: Prompt, targets: list[Json]) -> str:
    return ", ".join(prompt.target(target)[1] for target in targets)


def combat_damage(prompt: Prompt) -> Question:
    data = prompt.data
    numbers = [blocker["blocker_id"] for blocker in data["blockers"]]
    lethal = [blocker["lethal_minimum"] for blocker in data["blockers"]]
    targets: list[Json] = [{"Object": number} for number in numbers]
    if data.get("trample"):
        defender = data["attack_target"]
        targets.append({"Player" if defender["type"] == "Player" else "Object": defender["data"]})

    def least(chosen: list[int], left: int) -> int:
        # Damage tramples over only once every blocker has a lethal share.
        if len(chosen) < len(numbers) - 1:
            return 0
        return min(lethal[-1], left) if all(map(int.__ge__, chosen, lethal)) else left

    def answer(shares: list[int]) -> Json:
        assignments = [list(pair) for pair in zip(numbers, shares, strict=False)]
        over = sum(shares[len(numbers) :])
        return action("AssignCombatDamage", assignments=assignments, trample_damage=over, controller_damage=0)

    question = _split(prompt, data["total_damage"], targets, least, answer)
    unusual = [
        prompt.as_listed({**entry, "data": {**entry["data"], "assignments": []}})._replace(actions=(entry,))
        for entry in prompt.listed("AssignCombatDamage")
        if not prompt.draft and (entry["data"]["mode"] != "Normal" or entry["data"]["controller_damage"])
    ]
    text = f"Assign the combat damage of {prompt.label(data['attacker_id'])}. {question.text}"
    return prompt.ask(text, [*question.options, *unusual])


def blocker_damage(prompt: Prompt) -> Question:
    numbers = prompt.data["attackers"]

    def answer(shares: list[int]) -> Json:
        return action("AssignBlockerDamage", assignments=[list(pair) for pair in zip(numbers, shares, strict=True)])

    return _split(prompt, prompt.data["total_damage"], [{"Object": n} for n in numbers], lambda *_: 0, answer)


def distribution(prompt: Prompt) -> Question:
    targets = prompt.data["targets"]

    def answer(shares: list[int]) -> Json:
        return action("DistributeAmong", distribution=[list(pair) for pair in zip(targets, shares, strict=True)])

    return _split(prompt, prompt.data["total"], targets, lambda *_: 1, answer)


def steps_to(prompt: Prompt, entry: Json) -> Iterator[Hashable]:
    """The keys of the picks that make up one of the engine's own answers."""
    data = entry.get("data") or {}
    match entry["type"]:
        case "DeclareAttackers":
            yield from (attack_key(*attack) for attack in data["attacks"])
        case "DeclareBlockers":
            yield from map(tuple, data["assignments"])
        case "SelectCards":
            yield from map(prompt.likeness, data["cards"])
        case "CrewVehicle" | "SaddleMount":
            yield from data["creature_ids"]
        case "SelectTargets":
            yield from map(str, data["targets"])
        case "OrderTriggers":
            yield from map(trigger_keys(prompt).__getitem__, data["order"])
        case "AssignCombatDamage":
            shares = dict(data["assignments"])
            yield from enumerate(shares.get(blocker["blocker_id"], 0) for blocker in prompt.data["blockers"])
        case "AssignBlockerDamage" | "DistributeAmong":
            yield from enumerate(share for _, share in data.get("assignments") or data["distribution"])
