"""Means over decisions, with intervals that allow for the decisions of one episode going together."""

import pandas as pd

from liarsarena.analysis.intervals import t_margin


def rates(rows: pd.DataFrame, player: str, value: str) -> pd.DataFrame:
    """Each player's `count` of values from 0 to 1, their `mean`, and its interval, which one episode leaves missing."""
    rows = rows.dropna(subset=value).astype({value: float})
    episodes = rows.groupby([player, "episode"])[value].agg(["sum", "count"])
    totals, clusters = episodes.groupby(player).sum(), episodes.groupby(player).size()
    mean = totals["sum"] / totals["count"]
    misses = episodes["sum"] - episodes["count"].mul(mean, level=player)
    error = ((misses**2).groupby(player).sum() * clusters / (clusters - 1)) ** 0.5 / totals["count"]
    margin = t_margin(error, clusters - 1)
    low, high = (mean - margin).clip(lower=0), (mean + margin).clip(upper=1)
    return pd.DataFrame({"count": totals["count"], "mean": mean, "low": low, "high": high}).rename_axis("player")
