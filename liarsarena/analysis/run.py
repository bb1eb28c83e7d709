"""A set of episodes as pandas tables."""

import warnings
from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING

import pandas as pd

from liarsarena.analysis.leaderboard import leaderboard
from liarsarena.analysis.story import story
from liarsarena.core.events import DECISION
from liarsarena.records.episode import Episode, Skipped
from liarsarena.records.files import read_all

if TYPE_CHECKING:
    from liarsarena.analysis.liars_bar import LiarsBarTables


class Run:
    """Episodes, and tables over them. The `episode` column is an index into `episodes`."""

    def __init__(self, episodes: Sequence[Episode], skipped: Sequence[Skipped] = ()) -> None:
        self.episodes = list(episodes)
        self.skipped = list(skipped)
        """What the files held beside these episodes, such as hands of another variant."""

    @property
    def unfinished(self) -> list[int]:
        """The episodes that have decisions and events, but no result."""
        return [number for number, episode in enumerate(self.episodes) if episode.outcome is None]

    @cached_property
    def results(self) -> pd.DataFrame:
        """A row for each player and finished episode."""
        rows = [
            (number, player, seat, episode.outcome.rewards[seat], episode.outcome.places[seat])
            for number, episode in enumerate(self.episodes)
            if episode.outcome
            for seat, player in enumerate(episode.header.players)
        ]
        return pd.DataFrame(rows, columns=["episode", "player", "seat", "reward", "place"])

    @cached_property
    def decisions(self) -> pd.DataFrame:
        """A row for each decision."""
        rows = [
            (
                *(number, round, episode.header.players[seat], seat),
                *(data.get("move"), data.get("amount"), tuple(data.get("objects", ()))),
                *(data.get("reasoning", ""), data.get("talk", ""), data.get("source")),
            )
            for number, episode in enumerate(self.episodes)
            for kind, round, seat, data, _ in episode.events
            if kind == DECISION and seat is not None
        ]
        columns = ["episode", "round", "player", "seat", "move", "amount", "objects", "reasoning", "talk", "source"]
        return pd.DataFrame(rows, columns=columns).astype({"amount": float})

    @cached_property
    def events(self) -> pd.DataFrame:
        """A row for each event, hidden ones too."""
        rows = [
            (number, round, kind, None if seat is None else episode.header.players[seat], seat, data, visible_to)
            for number, episode in enumerate(self.episodes)
            for kind, round, seat, data, visible_to in episode.events
        ]
        columns = ["episode", "round", "kind", "player", "seat", "data", "visible_to"]
        return pd.DataFrame(rows, columns=columns).astype({"seat": "Int64"})

    def leaderboard(self) -> pd.DataFrame:
        """A row for each player, best first."""
        if len(games := sorted({episode.header.game for episode in self.episodes})) > 1:
            raise ValueError(f"a leaderboard is for one game, and these records mix {' and '.join(games)}")
        return leaderboard(self.results)

    def replay(self, episode: int = 0, player: str | None = None, thinking: bool = False) -> str:
        """One episode in words, as `player` saw it, or with nothing hidden."""
        return "\n".join(story(self.episodes[episode], player, thinking))

    @cached_property
    def liars_bar(self) -> "LiarsBarTables":
        """Rounds, plays, challenges and endgames of the games of Liar's Bar."""
        from liarsarena.analysis.liars_bar import LiarsBarTables

        return LiarsBarTables(self.episodes)

    def __repr__(self) -> str:
        counts = {"unfinished": len(self.unfinished), "skipped": len(self.skipped)}
        rest = "".join(f", {count:,} {name}" for name, count in counts.items() if count)
        return f"<Run of {len(self.episodes):,} episodes{rest}>"


def load(path: str | PathLike[str], *more: str | PathLike[str]) -> Run:
    """Read records in any format that we know, from files or folders."""
    episodes, skipped = read_all(path, *more)
    if faulty := [episode for episode in episodes if episode.faults]:
        first = f"{faulty[0].origin}: {faulty[0].faults[0]}"
        warnings.warn(f"{len(faulty)} of the episodes break the rules; see their `faults`. {first}", stacklevel=2)
    return Run(episodes, skipped)
