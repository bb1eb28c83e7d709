"""Checking rounds that were played elsewhere, each from its own snapshot, so that damage does not spread."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from liarsarena.core.events import DECISION, ROUND_START, TALK, Event
from liarsarena.envs.liars_bar.cards import RANKS
from liarsarena.envs.liars_bar.env import LiarsBarEnv
from liarsarena.envs.liars_bar.events import narrate
from liarsarena.envs.liars_bar.rounds import Round, replay


def faults_of(rounds: Sequence[Round], names: Sequence[str], last_must_challenge: bool = False) -> dict[int, str]:
    """The first fault in each round that has one, by its number."""
    env, faults = LiarsBarEnv(num_players=len(names), last_must_challenge=last_must_challenge), dict[int, str]()
    news = env.follow()
    for round, following in zip_longest(rounds, rounds[1:]):
        try:
            replay(env, round, names, following)
        except ValueError as error:
            faults[round.number] = str(error).removeprefix("deals[0]: ")
            news()
            continue
        ruled = _facts(news())
        own = [event for event in ruled if event.round == 1]
        if fault := _difference(_facts(round.events), own, round.number, names):
            faults[round.number] = fault
        elif following and following.number == round.number + 1 and round.number not in faults:
            opening = [event for event in ruled[len(own) :] if event.kind in (ROUND_START, "guns")]
            if not round.finished:
                faults[round.number] = "it has no result, yet another round follows"
            elif fault := _difference(following.events[:2], opening, following.number, names):
                faults[following.number] = fault
    return faults


def _facts(events: Sequence[Event]) -> list[Event]:
    """The game's own events, with cards in order."""

    def tidy(data: dict[str, Any]) -> dict[str, Any]:
        piles = {name: sorted(data[name], key=RANKS.index) for name in ("cards", "left") if name in data}
        return data | piles

    return [event._replace(data=tidy(event.data)) for event in events if event.kind not in (DECISION, TALK)]


def _difference(recorded: Sequence[Event], ruled: Sequence[Event], number: int, names: Sequence[str]) -> str:
    pairs = [(one, other and other._replace(round=number)) for one, other in zip_longest(recorded, ruled)]
    differing = [(one, other) for one, other in pairs if one != other]
    if not differing:
        return ""
    # A wrong hand shows first in the public count of cards, but the cards themselves say more.
    one, other = next((pair for pair in differing[:2] if _is_wrong_hand(*pair)), differing[0])
    if one and other and _is_wrong_hand(one, other):
        played, left, due = (" ".join(cards) or "nothing" for cards in (*one.data.values(), other.data["left"]))
        return f"{names[one.seat or 0]} plays {played} and is left with {left}, where the rules leave {due}"
    says, rules = (f'"{narrate(event, names)}"' if event else "nothing more" for event in (one, other))
    return f"the record has {says}, where the rules give {rules}"


def _is_wrong_hand(one: Event | None, other: Event | None) -> bool:
    return bool(one and other and one.kind == other.kind == "cards_played" and one.data["left"] != other.data["left"])
