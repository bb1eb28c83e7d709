"""The events of Liar's Bar: decoded from the kernels' log, and told in words."""

from collections.abc import Iterable, Sequence
from typing import Any

from liarsarena.core.events import ROUND_END, ROUND_START, Event, decision_event
from liarsarena.core.moves import Choice, Move
from liarsarena.core.text import counted
from liarsarena.envs.liars_bar import state
from liarsarena.envs.liars_bar.cards import RANKS, names_of
from liarsarena.envs.liars_bar.state import CHAMBERS, NOBODY


def round_start(round: int, target: str, starter: int, shots: list[int], bullets: list[int]) -> list[Event]:
    alive = [fired <= bullet for fired, bullet in zip(shots, bullets, strict=True)]
    return [
        Event(ROUND_START, round, None, {"target": target, "starter": starter, "shots": shots, "alive": alive}),
        Event("guns", round, None, {"bullets": bullets}, ()),
    ]


def hand(round: int, seat: int, cards: Sequence[str]) -> Event:
    return Event("hand", round, seat, {"cards": list(cards)}, (seat,))


def play(round: int, seat: int, target: str, cards: Sequence[str], left: Sequence[str], automatic: bool) -> list[Event]:
    claim = {"count": len(cards), "target": target, "held": len(left), "automatic": automatic}
    return [
        *([forced(round, seat, Move("play", objects=tuple(cards)))] if automatic else []),
        Event("play", round, seat, claim),
        Event("cards_played", round, seat, {"cards": list(cards), "left": list(left)}, (seat,)),
    ]


def answer(round: int, seat: int, kind: str, claimant: int) -> Event:
    return Event(kind, round, seat, {"claimant": claimant})


def reveal(round: int, seat: int, cards: Sequence[str], lie: bool) -> Event:
    return Event("reveal", round, seat, {"cards": list(cards), "lie": lie})


def shot(round: int, seat: int, shots: int, hit: bool) -> Event:
    return Event("shot", round, seat, {"shots": shots, "hit": hit})


def round_end(round: int, shooter: int | None, winner: int | None) -> Event:
    return Event(ROUND_END, round, None, {"shooter": shooter, "winner": winner})


def forced(round: int, seat: int, move: Move) -> Event:
    return decision_event(round, seat, move, Choice(move, source="forced"))


def decode(entries: Iterable[tuple[Any, ...]]) -> list[Event]:
    events: list[Event] = []
    add, shots, bullets = events.append, list[int](), list[int]()
    for kind, seat, target, flag, round, amount, detail in entries:
        if kind == state.GUN:
            shots.append(amount)
            bullets.append(detail)
        elif kind == state.DEALT:
            add(hand(round, seat, names_of(amount)))
        elif kind == state.PLAYED:
            events += play(round, seat, RANKS[target], names_of(amount), names_of(detail), flag)
        elif kind == state.ROUND_BEGUN:
            events += round_start(round, RANKS[target], seat, shots, bullets)
            shots, bullets = [], []
        elif kind == state.PASSED:
            add(answer(round, seat, "pass", amount))
        elif kind == state.CHALLENGED:
            if flag:
                add(forced(round, seat, Move("challenge")))
            add(answer(round, seat, "challenge", amount))
        elif kind == state.REVEALED:
            add(reveal(round, seat, names_of(amount), flag))
        elif kind == state.SHOT:
            add(shot(round, seat, amount, flag))
        elif kind == state.ROUND_ENDED:
            add(round_end(round, None if seat == NOBODY else seat, None if amount == NOBODY else amount))
    return events


def decision_behind(news: list[Event]) -> Event:
    """The plain decision that led to these events."""
    kind, round, seat, _, _ = news[0]
    cards = tuple(news[1].data["cards"]) if kind == "play" else ()
    return decision_event(round, seat or 0, Move(kind, objects=cards))


def narrate(event: Event, names: Sequence[str]) -> str:
    kind, round, seat, data, _ = event
    who, cards = names[seat or 0], " ".join(data.get("cards", ()))
    if kind == ROUND_START:
        guns = zip(names, data["shots"], data["alive"], strict=True)
        fired = ", ".join(f"{name} {shots}" for name, shots, alive in guns if alive)
        return (
            f"Round {round}: the target is {data['target']}, and {names[data['starter']]} starts. Shots taken: {fired}."
        )
    if kind == ROUND_END:
        if data["winner"] is not None:
            return f"Round {round} ends: {names[data['winner']]} is the last one alive, and wins."
        return f"Round {round} ends{' with no shot' * (data['shooter'] is None)}."
    if kind == "guns":
        fatal = ", ".join(f"{name} {bullet + 1}" for name, bullet in zip(names, data["bullets"], strict=True))
        return f"The shot that holds each bullet: {fatal}."
    if kind == "play":
        if data["automatic"]:
            return f"{who} alone has cards left, and must put down all {data['count']}."
        return f"{who} puts down {counted(data['count'], 'card')} as {data['target']}, and holds {data['held']}."
    if kind in ("pass", "challenge"):
        return f"{who} {'challenges' if kind == 'challenge' else 'does not challenge'} {names[data['claimant']]}."
    if kind == "reveal":
        return f"{who}'s play is turned over: {cards}, {'a lie' if data['lie'] else 'the truth'}."
    if kind == "shot":
        return f"{who} takes shot {data['shots']} of {CHAMBERS}, and {'is out' if data['hit'] else 'survives'}."
    return {"hand": f"{who} is dealt {cards}.", "cards_played": f"{who}'s cards, face down: {cards}."}[kind]
