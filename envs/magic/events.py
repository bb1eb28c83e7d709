"""Magic's events in words. They name each object as `@12 Name` and each player by seat, and need no engine."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from liarsarena.core.events import ROUND_END, ROUND_START, Event
from liarsarena.core.text import printable
from liarsarena.envs.magic.ledger import UNSEEN

HAPPENINGS = frozenset({"cast", "activate", "trigger", "attack", "block"})
"""What a seat that is passing wants to be woken for, when its opponent does it."""

_SENTENCES = {
    "setup": "{who} goes first. The decks, by seat, are {decks}.",
    ROUND_START: "Turn {turn}: {who}.",
    ROUND_END: "Turn {turn} ends.",
    "step": "[{step}]",
    "mulligan": "{who} takes a mulligan.",
    "keep": "{who} keeps their hand.",
    "see": "{who} sees {cards} in {owner}'s {zone}.",
    "reveal": "{who} reveals {cards}.",
    "search": "{who} searches a library.",
    "shuffle": "{who}'s library is shuffled.",
    "play_land": "{who} plays {card}.",
    "mana": "{who} gets {mana} from {cards}.",
    "cast": "{who} casts {card}.",
    "activate": "{who} activates {source}, as {card}: {text}",
    "trigger": "{source} triggers for {who}, as {card}: {text}",
    "target": "{source} targets {target}.",
    "choose": "{who} chooses: {text}.",
    "cancel": "{who} takes back a spell or ability that was not completed.",
    "refused": "The engine refused {who}'s move, {move}: {reason}.",
    "resolve": "{card} resolves.",
    "counter": "{card} is countered.",
    "token": "{who} creates {card}.",
    "attack": "{who} attacks {target} with {cards}.",
    "block": "{who} blocks {target} with {cards}.",
    "damage": "{source} deals {amount} damage to {target}.",
    "prevent": "{amount} damage is prevented.",
    "life": "{who} goes to {life} life ({change:+}).",
    "counters": "{target} gets {change:+} {kind} counters.",
    "tap": "{card} becomes tapped.",
    "untap": "{card} untaps.",
    "transform": "{card} transforms.",
    "chance": "{who} gets {result} by chance.",
    "win": "{who} wins the game.",
    "tie": "The game is a draw.",
    "truncated": "The game is stopped without a result: {reason}.",
}
_THINGS = ("target", "owner")
_SHARED_ZONES = {
    "stack": "the stack",
    "battlefield": "the battlefield",
    "exile": "exile",
    "outside": "outside the game",
}


def narrate(event: Event, names: Sequence[str]) -> str:
    who, data = names[event.seat or 0], event.data
    if event.kind == "draw":
        return f"{who} draws {data['count']} card{'s' * (data['count'] != 1)}."
    if event.kind == "move":
        new = f" as {data['new']}" if data["new"] else ""
        source, to = (_SHARED_ZONES.get(data[end]) or f"{who}'s {data[end]}" for end in ("from", "to"))
        how = f" ({data['how']})" if "how" in data else ""
        card = UNSEEN.capitalize() if data["card"] == UNSEEN else data["card"]
        return printable(f"{card} goes from {source} to {to}{new}{how}.")
    if event.kind == "see" and (data["owner"], data["zone"]) == (event.seat, "hand"):
        return printable(f"New in {who}'s hand: {', '.join(data['cards'])}.")
    if event.kind == "size":
        sizes = zip(data["cards"], data["sizes"], strict=True)
        return printable(", ".join(f"{card} is {size or 'no longer a creature'}" for card, size in sizes) + ".")
    words: dict[str, Any] = {
        key: ", ".join(value) if isinstance(value, list) else value for key, value in data.items() if key != "rewards"
    }
    words |= {key: names[data[key]] for key in _THINGS if isinstance(data.get(key), int)}
    return printable(_SENTENCES[event.kind].format(who=who, turn=event.round, **words))


def count_habits(events: Sequence[Event]) -> dict[int, Counter[str]]:
    counts = {seat: Counter[str]() for seat in range(2)}
    active = None
    for kind, _, seat, data, _ in events:
        if seat is None:
            continue
        if kind == ROUND_START:
            active, counts[seat]["turns"] = seat, 1
        elif kind == "cast":
            counts[seat]["spells" if seat == active else "responses"] += 1
        elif kind in ("attack", "block"):
            counts[seat][f"{kind}ers"] += len(data["cards"])
    return counts


def describe_habits(counts: Counter[str]) -> str:
    return (
        f"own turns {counts['turns']}, spells in them {counts['spells']}, spells in the opponent's turns "
        f"{counts['responses']}, attackers {counts['attackers']}, blockers {counts['blockers']}"
    )
