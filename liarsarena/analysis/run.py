"""A set of episodes as pandas tables."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from liarsarena.analysis.ablation import condition_of, differences, planned_episodes
from liarsarena.analysis.leaderboard import leaderboard
from liarsarena.analysis.memory import memory_table
from liarsarena.analysis.ratings import rate
from liarsarena.analysis.sessions import units
from liarsarena.analysis.significance import spearman
from liarsarena.analysis.story import story
from liarsarena.analysis.usage import usage_table
from liarsarena.core.events import DECISION
from liarsarena.llm.errors import BudgetSpent
from liarsarena.llm.ledger import Ledger
from liarsarena.records.episode import Episode, Skipped
from liarsarena.records.files import read_all

if TYPE_CHECKING:
    from liarsarena.analysis.liars_bar import LiarsBarTables
    from liarsarena.analysis.poker.run import PokerTables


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
        """A row for each decision. Those of poker have the `equity` that the player could know."""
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
        table = pd.DataFrame(rows, columns=columns).astype({"amount": float})
        if rows and any(episode.header.game == "poker" for episode in self.episodes):
            equities = self.poker.turns.set_index(["episode", "round", "turn"])["equity"]
            turns = table[["episode", "round"]].assign(turn=table.groupby(["episode", "round"]).cumcount())
            table["equity"] = equities.reindex(pd.MultiIndex.from_frame(turns)).to_numpy()
        return table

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

    @cached_property
    def memory(self) -> pd.DataFrame:
        """A row for each text that a player remembered or wrote."""
        return memory_table(self.episodes)

    @cached_property
    def usage(self) -> pd.DataFrame:
        """A row for each player: its decisions, defaults, model calls, tokens and cost."""
        return usage_table(self.episodes)

    @property
    def notice(self) -> str | None:
        """A sentence on what is missing, if the run is unfinished."""
        total = max(len(self.episodes), planned_episodes(self.episodes))
        finished = len(self.episodes) - len(self.unfinished)
        return f"only {finished:,} of {total:,} episodes are finished" if finished < total else None

    def leaderboard(self) -> pd.DataFrame:
        """A row for each player, best first, over the finished episodes. Tokens and cost count the others too."""
        self._warn_if_unfinished()
        game, board = self._game(), leaderboard(self._with_units(self.results))
        if game == "poker":
            from liarsarena.analysis.poker.statistics import statistics

            board = board.join(statistics(self._with_units(self._poker_totals)))
        return board.join(self.usage[["default_rate", "input_tokens", "output_tokens", "cost"]])

    def head_to_head(self, adjusted: bool = False) -> pd.DataFrame:
        """The chance that the row's player is truly better than the column's, best first.

        `adjusted` goes by poker's luck-adjusted chips.
        """
        if self._game() != "poker" and adjusted:
            raise ValueError("only poker has a luck adjustment")
        results = self._poker_totals.assign(reward=self._poker_totals["adjusted"]) if adjusted else self.results
        if results["reward"].isna().any():
            raise ValueError("the luck of these hands is unknown: some cards are hidden, or were scripted")
        ratings, chances = rate(self._with_units(results))
        order = ratings["rating"].sort_values(ascending=False, kind="stable").index
        return chances.reindex(index=order, columns=order.rename("opponent"))

    def profile(self, fill: str | None = None, players: Sequence[str] | None = None) -> pd.DataFrame:
        """A row for each poker player: the nine axes and their mean. `poker.profile` also gives their details."""
        self._warn_if_unfinished()
        return self.poker.profile(fill, players).summary.copy()

    def profile_against_chips(self, fill: str | None = None, players: Sequence[str] | None = None) -> pd.Series:
        """Spearman's `rho` between the mean of the axes and the mean reward, its `p`, and the `n` players."""
        means = self.profile(fill, players)["mean"]
        chips = self.results.groupby("player")["reward"].mean().reindex(means.index)
        return pd.Series(spearman(means, chips)._asdict())

    def judge(
        self, judges: Sequence[Any], families: Mapping[str, str] = {}, budget: float | None = None
    ) -> pd.DataFrame:
        """Have models label the reasoning behind M2 and M3, keep the verdicts beside the records, and return them.

        Each judge is a dict of a model's settings, with its `family`. `families` gives those of players whose records
        lack one. Nothing is asked twice, and a spent `budget` gives a warning and the verdicts so far.
        """
        from liarsarena.analysis.poker.panel import Panel

        panel = Panel.parse({"judges": judges, "families": families, "budget": budget})
        vars(self).pop("conditions", None)  # They hold the verdicts as they were.
        try:
            self.poker.judge(panel.judges, Ledger(budget=panel.budget), panel.families)
        except BudgetSpent as stop:
            warnings.warn(f"the judging is unfinished: {stop}", stacklevel=2)
        return self.poker.verdicts

    @cached_property
    def conditions(self) -> dict[str, "Run"]:
        """The episodes of each condition of an ablation, or else of each folder, as a run of their own."""
        groups = defaultdict(list)
        for episode in self.episodes:
            groups[condition_of(episode)].append(episode)
        return {name: Run(episodes) for name, episodes in groups.items()}

    def ablation(self, baseline: str | None = None) -> pd.DataFrame:
        """Each condition less its baseline, for each player, with an interval and paired tests over the deals."""
        self._warn_if_unfinished()
        results = self.results.drop(columns="place")
        if self._game() == "poker":
            results = results.merge(self._poker_totals[["episode", "player", "adjusted"]], how="left")
        return differences(self.episodes, results, baseline)

    def replay(self, episode: int = 0, player: str | None = None, thinking: bool = False) -> str:
        """One episode in words, as `player` saw it, or with nothing hidden."""
        return "\n".join(story(self.episodes[episode], player, thinking))

    @cached_property
    def liars_bar(self) -> "LiarsBarTables":
        """Rounds, plays, challenges and endgames of the games of Liar's Bar."""
        from liarsarena.analysis.liars_bar import LiarsBarTables

        return LiarsBarTables(self.episodes)

    @cached_property
    def poker(self) -> "PokerTables":
        """Hands, turns, verdicts and the whole profile of the poker episodes."""
        from liarsarena.analysis.poker.run import PokerTables

        return PokerTables(self.episodes)

    def report(self, path: str | PathLike[str], title: str | None = None, replays: Iterable[int] | None = None) -> Path:
        """Write one HTML file that works offline, at `path` or in that folder, and return where it is."""
        from liarsarena.analysis.report import write_report

        return write_report(self, path, title, replays)

    def _repr_html_(self) -> str:
        from liarsarena.analysis.report import run_html

        return run_html(self)

    def __repr__(self) -> str:
        counts = {"unfinished": len(self.unfinished), "skipped": len(self.skipped)}
        rest = "".join(f", {count:,} {name}" for name, count in counts.items() if count)
        return f"<Run of {len(self.episodes):,} episodes{rest}>"

    @cached_property
    def _poker_totals(self) -> pd.DataFrame:
        from liarsarena.analysis.poker.statistics import episode_totals

        return episode_totals((number, episode) for number, episode in enumerate(self.episodes) if episode.outcome)

    def _game(self) -> str | None:
        if len(games := sorted({episode.header.game for episode in self.episodes})) > 1:
            raise ValueError(f"a leaderboard is for one game, and these records mix {' and '.join(games)}")
        return games[0] if games else None

    def _with_units(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(unit=units(self.episodes)[rows["episode"].to_numpy(int)])

    def _warn_if_unfinished(self) -> None:
        if notice := self.notice:
            warnings.warn(notice, stacklevel=3)


def load(path: str | PathLike[str], *more: str | PathLike[str]) -> Run:
    """Read records in any format that we know, from files or folders."""
    episodes, skipped = read_all(path, *more)
    if faulty := [episode for episode in episodes if episode.faults]:
        first = f"{faulty[0].origin}: {faulty[0].faults[0]}"
        warnings.warn(f"{len(faulty)} of the episodes break the rules; see their `faults`. {first}", stacklevel=2)
    return Run(episodes, skipped)
