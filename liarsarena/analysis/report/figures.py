"""The figures that every game has."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from liarsarena.analysis.intervals import ONE_SIDED
from liarsarena.analysis.ratings import MAX_PLAYERS
from liarsarena.analysis.report import charts
from liarsarena.analysis.report.cells import (
    Cell,
    Column,
    Table,
    estimates,
    matrix,
    plain,
    signed_spec,
    with_interval,
    written,
)
from liarsarena.analysis.run import Run

MOST_ROWS = 40
COLOURS = 10
"""The style sheet has this many, and a chart shows no more players."""
FULL_WIDTH, HALF_WIDTH = 1200, 600


class Figure(NamedTuple):
    title: str
    body: Table | charts.Chart | dict[str, str]
    caption: str = ""
    style: str = ""
    """`half` shares its row with another figure, and `folded` starts closed."""


class Figures:
    """Over the episodes of one game. Each method yields nothing where there is nothing to show."""

    def __init__(self, run: Run, colours: dict[str, str]) -> None:
        self.run, self.colours = run, colours
        board = run.leaderboard()
        self.everybody = len(board)
        self.board = _busiest(board, MOST_ROWS)
        self.players: list[str] = self.board.index.tolist()
        self.charted: list[str] = _busiest(board, COLOURS).index.tolist()
        for player in self.charted:  # A player keeps its colour through the whole report.
            colours.setdefault(player, f"colour-{len(colours) % COLOURS}")

    def brief(self) -> Iterator[Figure]:
        if self.players:
            yield from (*self.standings(), *self.progress())

    def full(self) -> Iterator[Figure]:
        if self.players:
            yield from (*self.brief(), *self.head_to_head(), *self.of_the_game())
        yield from (*self.cost(), *self.set_up())

    def standings(self) -> Iterator[Figure]:
        board = self.board
        ranks = [
            Cell(f"{best}" if best == worst else f"{best}–{worst}")
            for best, worst in zip(board["best_rank"], board["worst_rank"], strict=True)
        ]
        columns = [
            *([Column("Rank", ranks)] if self.everybody <= MAX_PLAYERS else []),
            *self.means(),
            *([estimates("Rating", with_interval(board, "rating"))] if "rating" in board else []),
            plain("Total", board["reward"], signed_spec(board["reward"])),
            plain("Episodes", board["episodes"]),
            plain("Firsts", board["firsts"]),
            plain("Mean place", board["mean_place"], ".2f"),
        ]
        caption = "Bars are 95% intervals. A range of ranks is a tie: the results cannot tell those places apart."
        if "rating" in board:
            caption += " The tables differed, so the order is by rating, which allows for each player's opponents."
        yield Figure("Standings", Table(self.players, columns), caption + self._among(self.players))

    def means(self) -> list[Column]:
        return [estimates("Mean reward", self.board[["mean", "low", "high"]])]

    def progress(self) -> Iterator[Figure]:
        results = self.run.results[self.run.results["player"].isin(self.charted)]
        rewards = results.pivot_table("reward", "episode", "player", "sum").reindex(
            self.run.results["episode"].unique()
        )
        yield self.cumulative(rewards, "Episodes", "Reward")

    def cumulative(self, rewards: pd.DataFrame, steps: str, unit: str) -> Figure:
        totals = rewards.reindex(columns=self.charted).fillna(0).cumsum().set_axis(range(1, len(rewards) + 1))
        chart = charts.lines(
            totals.reindex(range(len(totals) + 1), fill_value=0), self.colours, steps, unit, FULL_WIDTH
        )
        caption = f"Running totals over the finished episodes.{self._among(self.charted)}"
        return Figure(f"Cumulative {unit.lower()}", chart, caption)

    def head_to_head(self) -> Iterator[Figure]:
        if self.everybody > MAX_PLAYERS:
            return
        chances = self.run.head_to_head()
        table = matrix(self.charted, lambda one, other: _chance(chances.at[one, other]))
        caption = (
            "The chance that the row's player is truly better than the column's. "
            f"Bold is beyond {ONE_SIDED:.1%} either way.{self._among(self.charted)}"
        )
        if chances.notna().any(axis=None):
            yield Figure("Head to head", table, caption, "half")

    def of_the_game(self) -> Iterator[Figure]:
        yield from ()

    def cost(self) -> Iterator[Figure]:
        usage = self.run.usage.reindex(self.players) if self.players else self.run.usage.head(MOST_ROWS)
        usage = usage[(usage["calls"] > 0) | (usage["defaults"] > 0)]
        columns = [
            plain("Cost", usage["cost"], ",.4f"),
            plain("Tokens in", usage["input_tokens"]),
            plain("Tokens out", usage["output_tokens"]),
            plain("Decisions", usage["decisions"]),
            plain("Calls", usage["calls"]),
            plain("Look-ups", usage["look_ups"]),
            plain("Rejected", usage["rejected"]),
            plain("Defaults", usage["default_rate"], ".1%"),
            plain("Seconds a call", usage["latency"], ".2f"),
        ]
        caption = (
            "Over decisions and reflections, in unfinished episodes too. Cost is missing where a price is unknown. "
            "A default is the move made for a player that failed to choose."
        )
        if len(usage):
            yield Figure("Cost", Table(usage.index.tolist(), columns), caption)

    def set_up(self) -> Iterator[Figure]:
        headers = [episode.header for episode in self.run.episodes]
        shared = {
            name: _setting(value)
            for name, value in (headers[0].settings if headers else {}).items()
            if value is not None and all(header.settings.get(name) == value for header in headers)
        }
        if shared:
            yield Figure("Settings", shared, "Those that all the episodes share.", "folded")

    def _among(self, shown: list[str]) -> str:
        if len(shown) == self.everybody:
            return ""
        return f" Of {self.everybody:,} players, these are the {len(shown)} with the most episodes."


def ablation(run: Run) -> Iterator[Figure]:
    """A table for each condition that has a baseline."""
    for (condition, baseline), rows in run.ablation().groupby(["condition", "baseline"], sort=False):
        measures = {name: part.droplevel(["condition", "measure"]) for name, part in rows.groupby("measure")}
        raw, columns = measures["reward"], []
        for name, label in (("reward", "Difference"), ("adjusted", "Luck-adjusted")):
            if name in measures:
                columns += [
                    estimates(label, measures[name][["difference", "low", "high"]]),
                    Column("p, t test", [_p_value(p) for p in measures[name]["p"]]),
                    Column("p, Wilcoxon", [_p_value(p) for p in measures[name]["wilcoxon_p"]]),
                ]
        table = Table(raw.index.tolist(), [*columns, plain("Deals", raw["pairs"])])
        yield Figure(f"{condition} less {baseline}", table, "Mean reward on the same deals, with 95% intervals.")


def _busiest(board: pd.DataFrame, count: int) -> pd.DataFrame:
    """The players with the most episodes, in the order of the standings."""
    return board[board["episodes"].rank(method="first", ascending=False) <= count]


def _p_value(p: float) -> Cell:
    return Cell("<0.001" if p < 0.001 else written(p, ".3f"))


def _chance(chance: float) -> Cell:
    if np.isnan(chance):
        return Cell(written(chance, ""))
    text = ">99%" if chance > 0.99 else "<1%" if chance < 0.01 else f"{chance:.0%}"
    return Cell(text, shade=2 * chance - 1, style="sure" if max(chance, 1 - chance) > ONE_SIDED else "")


def _setting(value: Any) -> str:
    """In brief, and with no path of the machine that it ran on."""
    if isinstance(value, list):
        return ", ".join("/".join(map(_setting, item)) if isinstance(item, list) else _setting(item) for item in value)
    if isinstance(value, dict):
        return _setting(value.get("name", [f"{name} {_setting(item)}" for name, item in value.items()]))
    if isinstance(value, str):
        return PurePath(value).name if PurePath(value).is_absolute() else value
    return f"{value:.4g}" if isinstance(value, float) else str(value).lower()
