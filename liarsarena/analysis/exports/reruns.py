"""Playing episodes again, for what their records do not hold: observations, masks and prompts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Generic, TypeVar

from liarsarena.core.events import ROUND_START
from liarsarena.core.text import counted
from liarsarena.records.episode import Episode
from liarsarena.records.rerun import Diverged

T = TypeVar("T")


class Rows(Generic[T]):
    """The rows that `make` gives for each episode and its number. One that the rules cannot follow gives none."""

    def __init__(self, episodes: Sequence[Episode], make: Callable[[int, Episode], list[T]]) -> None:
        self._episodes, self._make = episodes, make
        self._count, self._left_out = 0, list[str]()

    def __iter__(self) -> Iterator[T]:
        for number, episode in enumerate(self._episodes):
            try:
                rows = self._make(number, _with_table(episode))
            except Diverged as error:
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


def _with_table(episode: Episode) -> Episode:
    """An imported poker hand has no settings, so it gets the table that its events show."""
    if episode.header.game != "poker" or episode.header.settings:
        return episode
    start = next(event.data for event in episode.events if event.kind == ROUND_START)
    antes = [event.data for event in episode.events if event.kind == "ante"]
    settings = {
        "stacks": start["stacks"],
        "blinds": (start["small_blind"], start["big_blind"]),
        "ante": max((ante["amount"] for ante in antes), default=0),
        "big_blind_ante": any(ante["dead"] for ante in antes),
        "max_hands": 1,
        "cash": True,
    }
    return replace(episode, header=episode.header.model_copy(update={"settings": settings}))
