"""Mana abilities and the ways to pay a cost. The engine lists neither, and left alone it taps what it likes."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from liarsarena.core.moves import Move
from liarsarena.envs.magic.matching import match
from liarsarena.envs.magic.phase_engine import Json
from liarsarena.envs.magic.phase_filters import is_met, is_phased_out
from liarsarena.envs.magic.phase_prompt import CANCEL, PASS, Prompt, action
from liarsarena.envs.magic.phase_table import is_summoning_sick
from liarsarena.envs.magic.phase_words import COLORS, ability_text, costs_of, mana_text, parts, symbol
from liarsarena.envs.magic.questions import Option, Question

MAX_PLANS = 16
"""With more ways to pay than this, sources are tapped one at a time."""
_MAX_SEARCH = 2000

Unit = dict[str, int | None]
"""One mana: for each colour that it can be, the index of the ability that makes it so."""


class Source(NamedTuple):
    """An object with mana abilities whose tap cost, if they have one, can be paid."""

    card: Json
    abilities: dict[int, Json]

    def likeness(self) -> str:
        fields = (
            "name",
            "zone",
            "tapped",
            "power",
            "toughness",
            "counters",
            "attachments",
            "damage_marked",
            "is_token",
        )
        return repr(
            [*(self.card.get(field) for field in fields), self.card.get("chosen_attributes"), [*self.abilities]]
        )

    def units(self) -> list[Unit] | None:
        """What it makes, if tapping it does nothing else and always works."""
        ways = []
        for index, ability in self.abilities.items():
            effect, extras = ability["effect"], ("sub_ability", "condition", "activation_restrictions")
            if ability["cost"] != {"type": "Tap"} or any(map(ability.get, extras)) or len(effect) > 2:
                return None
            made = effect["produced"]
            count = made.get("count", {}).get("value")
            if made["type"] == "Fixed":
                ways.append([{color: index} for color in made["colors"]])
            elif made["type"] == "Colorless" and isinstance(count, int):
                ways.append([{"Colorless": index}] * count)
            elif made["type"] == "AnyOneColor" and count == 1:
                ways.append([dict.fromkeys(made["color_options"], index)])
            else:
                return None
        if all(len(way) == 1 for way in ways):
            return [{color: index for way in ways for color, index in way[0].items()}]
        return [dict(unit) for unit in ways[0]] if len(ways) == 1 else None


def sources(prompt: Prompt) -> list[Source]:
    game, found = prompt.game, []
    hand = game.zone("hand", prompt.seat) if game.pool.mana_from_hand else []
    for card in (*game.zone("battlefield"), *hand):
        if card["controller"] != prompt.seat or card["id"] in prompt.ledger.announced:
            continue
        can_tap = not card["tapped"] and not is_summoning_sick(card)
        abilities = {
            index: usable
            for index, ability in enumerate(card["abilities"])
            if ability.get("is_mana_ability")
            and ability.get("activation_zone", "Battlefield") == card["zone"]
            and (can_tap or {"type": "Tap"} not in costs_of(ability))
            and (usable := _as_things_stand(prompt, ability))
        }
        if abilities and not is_phased_out(card):
            found.append(Source(card, abilities))
    return sorted(found, key=lambda source: prompt.ledger.ids[source.card["id"]])


def _as_things_stand(prompt: Prompt, ability: Json) -> Json | None:
    """The ability without the restrictions that are plainly met, or None if one plainly is not."""
    if not (limits := ability.get("activation_restrictions")):
        return ability
    verdicts = [is_met(prompt, limit) for limit in limits]
    doubtful = [limit for limit, verdict in zip(limits, verdicts, strict=True) if verdict is None]
    return None if False in verdicts else ability | {"activation_restrictions": doubtful}


def spends_a_card(source: Source) -> bool:
    kinds = {cost.get("type") for ability in source.abilities.values() for cost in costs_of(ability)}
    return bool(kinds & {"Sacrifice", "Exile", "Discard"})


def _grouped(available: Sequence[Source]) -> list[list[Source]]:
    groups: dict[str, list[Source]] = {}
    for source in available:
        groups.setdefault(source.likeness(), []).append(source)
    return list(groups.values())


def _activation(source: Source, index: int | None) -> Json:
    return action("ActivateAbility", source_id=source.card["id"], ability_index=index)


def _is_payable(cost: Json, life: int) -> bool:
    """Whether a part of a mana ability's cost can be paid beyond doubt."""
    if cost.get("type") == "PayLife":
        return cost["amount"].get("value", life) < life
    return cost.get("type") == "Tap" or {"type": "SelfRef"} in (cost.get("target"), cost.get("filter"))


def mana_options(prompt: Prompt, available: Sequence[Source], draft: tuple[object, ...] = ()) -> Iterator[Option]:
    """A move for each mana ability that can be activated, once for each set of like sources."""
    game = prompt.game
    may_be_forbidden, life = game.has_any(game.pool.forbid_mana), game.player(prompt.seat)["life"]
    for source, *_ in _grouped(available):
        card, number = source.card, source.card["id"]
        for index, ability in source.abilities.items():
            # In mid-payment such an ability wrecks the engine's game. It can be used beforehand, or by `auto_pay`.
            if prompt.kind == "ManaPayment" and any(cost.get("type") == "Mana" for cost in costs_of(ability)):
                continue
            limits = ability.get("activation_restrictions")
            can_pay = all(_is_payable(cost, life) for cost in costs_of(ability))
            # Most limits only count permanents, so one trial serves for as long as those stay.
            is_lasting = can_pay and limits and all("ObjectCount" in str(limit) for limit in limits)
            if (can_pay and not limits and not may_be_forbidden) or game.accepts(
                prompt.seat, _activation(source, index), game.board() if is_lasting else None
            ):
                label = f"use {prompt.label(number)}: {ability_text(ability, card['name'])}"
                move = Move("tap", objects=(prompt.id(number), str(index + 1)), label=label)
                yield Option(move, (_activation(source, index),), draft)


def _spendings(pool: list[Json], shards: Sequence[Sequence[str]], total: int) -> list[Option]:
    """Each way to pay a spell's cost from unspent mana alone that leaves other mana unspent."""
    by_color = [units for color in COLORS if (units := [unit for unit in pool if unit["color"] == color])]
    options = []
    for counts in product(*(range(min(len(units), total) + 1) for units in by_color)):
        spent = [unit for units, count in zip(by_color, counts, strict=True) for unit in units[:count]]
        if len(spent) == total and match(shards, [[unit["color"]] for unit in spent]) is not None:
            mana = tuple(symbol(unit["color"]) for unit in spent)
            left = "".join(symbol(unit["color"]) for units in by_color for unit in units if unit not in spent)
            pins = (action("SpendPoolMana", pip_id=unit["pip_id"]) for unit in spent)
            move = Move("spend", objects=mana, label=f"pay with {''.join(mana)} from your pool, leaving {left}")
            options.append(Option(move, (*pins, PASS)))
    return options


def _plans(prompt: Prompt, cost: Json, plain: Sequence[Source], then: Json) -> list[Option] | None:
    """Each way to pay that taps nothing needless and leaves other things untapped. None if we cannot list them."""
    shards = [parts(shard) for shard in cost.get("shards", ())]
    total, groups = len(shards) + cost.get("generic", 0), _grouped(plain)
    pool = prompt.game.player(prompt.seat)["mana_pool"]["mana"]
    ranges = [range(min(len(group), total) + 1) for group in groups]
    if any(part not in COLORS for shard in shards for part in shard) or prod(map(len, ranges)) > _MAX_SEARCH:
        return None
    if any(unit["restrictions"] for unit in pool):
        return None
    if then == PASS and len(ways := _spendings(pool, shards, total)) > 1:
        return ways
    floating: list[Unit] = [{unit["color"]: None} for unit in pool]
    makes = [group[0].units() or [] for group in groups]
    enough: list[tuple[int, ...]] = []
    plans = []
    for counts in sorted((counts for counts in product(*ranges) if sum(counts) <= total), key=sum):
        units = [unit for made, count in zip(makes, counts, strict=True) for unit in made * count] + floating
        if len(units) < total or any(all(map(int.__ge__, counts, fewer)) for fewer in enough):
            continue
        if (colors := match(shards, units)) is None:
            continue
        enough.append(counts)
        if len(enough) > MAX_PLANS:
            return None
        taps = [source for group, count in zip(groups, counts, strict=True) for source in group[:count]]
        # With mana to spare, which of it to spend is asked next.
        ending = () if then == PASS and taps and len(units) > total and len({*map(str, units)}) > 1 else (then,)
        plans.append(_plan(prompt, taps, [source for source in plain if source not in taps], colors, ending))
    return [option for _, option in sorted(plans, key=lambda plan: plan[0])]


def _plan(
    prompt: Prompt, taps: list[Source], left: list[Source], colors: dict[int, str], ending: tuple[Json, ...]
) -> tuple[tuple[int, int], Option]:
    """One way to pay, after a key that puts first those that spare creatures and keep the most colours."""
    actions, place = [], 0
    for source in taps:
        units = source.units() or []
        color = colors.get(place, next(iter(units[0])))
        index = units[0][color]
        actions.append(_activation(source, index))
        if len(source.abilities[index or 0]["effect"]["produced"].get("color_options", ())) > 1:
            actions.append(action("ChooseManaColor", choice={"type": "SingleColor", "data": color}, count=1))
        place += len(units)
    numbers = prompt.in_order(source.card["id"] for source in taps)
    spared = ", ".join(f"{count} {name}" for name, count in Counter(source.card["name"] for source in left).items())
    label = f"pay with {', '.join(map(prompt.label, numbers)) or 'the mana in your pool'}"
    label += f", leaving {spared}" * bool(spared)
    creatures = sum("Creature" in source.card["card_types"]["core_types"] for source in taps)
    kept = {color for source in left for unit in source.units() or () for color in unit}
    move = Move("pay", objects=tuple(map(prompt.id, numbers)), label=label)
    return (creatures, -len(kept)), Option(move, (*actions, *ending))


def payment(prompt: Prompt, cost: Json | None, then: Json, what: str, spare: int | None = None) -> Question:
    """How to pay `cost` before sending `then`. `spare` is a source that the cost itself taps."""
    available = [source for source in sources(prompt) if source.card["id"] != spare]
    is_usual = not prompt.game.has_any(prompt.game.pool.forbid_mana | prompt.game.pool.alter_mana)
    plain = [source for source in available if is_usual and source.units()]
    can_finish = prompt.key(then) in map(prompt.key, prompt.game.listed())
    helpers = [prompt.as_listed(entry) for entry in prompt.listed("TapForConvoke")]
    plans = _plans(prompt, cost, plain, then) if cost is not None and can_finish else None
    text = f"Pay {mana_text(cost) if cost else 'the cost'} for {what}."
    if plans and not helpers and (len(plain) == len(available) or _taps_nothing(plans[0].move)):
        return prompt.ask(text, plans)
    options = plans or []
    if can_finish:
        label = "pay from your pool, and let the engine tap whatever else is needed"
        options.append(Option(Move("auto_pay", label=label), (then,)))
    options += [*mana_options(prompt, available, prompt.draft), *helpers]
    if not can_finish:
        options.append(take_back(prompt))
    return prompt.ask(text, options)


def _taps_nothing(move: Move) -> bool:
    return move.name == "spend" or not move.objects


def take_back(prompt: Prompt) -> Option:
    actions = () if prompt.draft else (CANCEL,)
    return Option(
        Move("cancel", label="take it back"), actions, key="cancel", announcement=("cancel", {}) if actions else None
    )


def printed_cost(prompt: Prompt, card: Json) -> Json | None:
    """What a spell costs, if nothing can have changed that."""
    game = prompt.game
    is_printed = card["zone"] == "Hand" and card["name"] in game.pool.cost_as_printed and not game.is_repricing()
    return card["mana_cost"] if is_printed else None


def spell_payment(prompt: Prompt) -> Question:
    """For a spell, or for an ability with X in its cost."""
    for number in prompt.ledger.announced:
        cost = printed_cost(prompt, prompt.card(number))
        if cost and set(prompt.ledger.stack[number].notes) <= {"do not pay"}:
            return payment(prompt, cost, PASS, prompt.label(number))
    pending = prompt.game.state().get("pending_cast") or {}
    number = pending.get("object_id", 0)
    what = prompt.label(number) if number in prompt.ledger.ids else "this"
    taps_itself = {"type": "Tap"} in costs_of({"cost": pending.get("activation_cost")})
    return payment(prompt, pending.get("cost"), PASS, what, number if taps_itself else None)
