"""Playing episodes again, for what their records do not hold: observations, masks and prompts."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, TypeVar

from liarsarena.core.env import GameEnv
from liarsarena.core.events import DECISION, ROUND_START, Event, decided
from liarsarena.core.moves import IllegalMove
from liarsarena.core.registry import make
from liarsarena.core.text import counted
from liarsarena.records.episode import Episode
from liarsarena.records.rerun import Diverged, rerun

T = TypeVar("T")

_OF_NO_MATTER = GameEnv.asides | {"show", "talk"}


class Rows(Generic[T]):
    """The rows that `rows_of` gives for each episode and its number. One that the rules cannot follow gives none."""

    def __init__(self, episodes: Sequence[Episode], rows_of: Callable[[int, Episode], list[T]]) -> None:
        self._episodes, self._rows_of = episodes, rows_of
        self._count, self._left_out = 0, list[str]()

    def __iter__(self) -> Iterator[T]:
        for number, episode in enumerate(self._episodes):
            try:
                rows = self._rows_of(number, episode)
            except (Diverged, IllegalMove) as error:
                self._left_out.append(f"{episode.origin}: {error}")
                continue
            self._count += len(rows)
            yield from rows
        if not self._count:
            raise ValueError(f"there is no decision to write{self._remark()}")

    def summary(self, where: object) -> str:
        return f"Wrote {counted(self._count, 'decision')} to {where}{self._remark()}"

    def _remark(self) -> str:
        if not self._left_out:
            return ""
        return f". Left out {counted(len(self._left_out), 'episode')} that our env cannot play. {self._left_out[0]}"


def turns(episode: Episode) -> Iterator[tuple[GameEnv, Event]]:
    """The env before each decision, with that decision. Raises Diverged or IllegalMove if the rules differ."""
    return _imported(episode) if episode.header.seed is None else rerun(episode)


def _imported(episode: Episode) -> Iterator[tuple[GameEnv, Event]]:
    """Other formats order their cards and show their hands in their own way, so only the course of play must agree."""
    if episode.faults:
        raise Diverged(episode.faults[0])
    try:
        env = make(episode.header.game, **(episode.header.settings or _poker_table(episode.events)))
        news = env.follow()
        env.reset(seed=0, options=env.script(episode.events))
    except ValueError as error:
        raise Diverged(f"the game cannot be set up: {error}") from None
    for event in episode.events:
        if event.kind == DECISION and event.data["source"] != "forced":
            if env.is_over or env.seat_of(env.agent_selection) != event.seat:
                raise Diverged(f"{env.round_name} {event.round}: the order of play is not ours")
            yield env, event
            env.step(decided(event))
    theirs, ours = (
        [(event.kind, event.seat, event.data.get("amount")) for event in events if event.kind not in _OF_NO_MATTER]
        for events in (episode.events, news())
    )
    if ours[: len(theirs)] != theirs:
        raise Diverged("the forced bets or the payouts are not ours")


def _poker_table(events: Sequence[Event]) -> dict[str, Any]:
    """An imported hand has no settings, so it gets the table that its events show."""
    start = next(event.data for event in events if event.kind == ROUND_START)
    if any("??" in event.data.get("cards", ()) for event in events):
        raise ValueError("some hole cards are unknown")
    if any(stack % 1 for stack in start["stacks"]):
        raise ValueError("the stacks are not whole chips")
    antes = [event.data for event in events if event.kind == "ante"]
    return {
        "stacks": start["stacks"],
        "blinds": (start["small_blind"], start["big_blind"]),
        "ante": max((ante["amount"] for ante in antes), default=0),
        "big_blind_ante": any(ante["dead"] for ante in antes),
        "max_hands": 1,
        "cash": True,
    }
