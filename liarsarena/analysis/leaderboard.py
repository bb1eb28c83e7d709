"""Standings with their uncertainty."""

import pandas as pd

from liarsarena.analysis.intervals import mean_intervals
from liarsarena.analysis.ratings import MAX_PLAYERS, ranks, rate


def leaderboard(results: pd.DataFrame) -> pd.DataFrame:
    """A row for each player, best first. Where the results name no `unit` of evidence, each episode is one."""
    results = results if "unit" in results else results.assign(unit=results["episode"])
    players = results.assign(first=results["place"] == 1).groupby("player")
    sums = players.agg(episodes=("reward", "size"), reward=("reward", "sum"))
    rest = players.agg(spread=("reward", "std"), firsts=("first", "sum"), mean_place=("place", "mean"))
    board = sums.join([mean_intervals(results, "reward"), rest])
    if not 0 < len(board) <= MAX_PLAYERS:
        board = board.assign(best_rank=None, worst_rank=None, tied_with=None)
        return board.sort_values("mean", ascending=False, kind="stable")
    ratings, chances = rate(results)
    tables_differ = board["episodes"].min() < results["episode"].nunique()
    board = board.join([ranks(chances), ratings] if tables_differ else ranks(chances))
    return board.sort_values("rating" if tables_differ else "mean", ascending=False, kind="stable")
