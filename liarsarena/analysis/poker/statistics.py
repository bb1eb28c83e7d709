"""Poker's columns of the leaderboard."""

import pandas as pd

from liarsarena.analysis.intervals import mean_intervals
from liarsarena.analysis.poker.hands import Batch
from liarsarena.analysis.poker.tables import Numbered, hands_with_luck, joined

_SUMMED = [
    "hands",
    "won",
    "entered",
    "raised",
    "calls",
    "bets_and_raises",
    "reward",
    "blinds_won",
    "adjusted",
    "adjusted_blinds",
]


def episode_totals(episodes: Numbered) -> pd.DataFrame:
    """Sums for each `episode` and `player`. Only one batch of hands is in memory at a time."""
    return _summed(joined(episodes, _batch_totals)[0])


def statistics(totals: pd.DataFrame) -> pd.DataFrame:
    """A row for each player, from `episode_totals` with their `unit`.

    One hand without a luck figure leaves the player with none: the hands that get shown are no fair sample.
    """
    sums = totals.groupby("player")[_SUMMED].sum()
    style = {
        "hands": sums["hands"],
        "hands_won": sums["won"],
        "vpip": sums["entered"] / sums["hands"],
        "pfr": sums["raised"] / sums["hands"],
        "af": sums["bets_and_raises"] / sums["calls"].where(sums["calls"] > 0),
    }
    means = {
        "adjusted": mean_intervals(totals, "adjusted"),
        "bb_per_100": 100 * mean_intervals(totals, "blinds_won", "hands"),
        "adjusted_bb_per_100": 100 * mean_intervals(totals, "adjusted_blinds", "hands"),
    }
    named = [table.set_axis([name, f"{name}_low", f"{name}_high"], axis=1) for name, table in means.items()]
    return pd.concat([*named, pd.DataFrame(style)], axis=1)


def _batch_totals(batch: Batch, seed: int) -> pd.DataFrame:
    rows = hands_with_luck(batch, seed)
    in_blinds = {
        "blinds_won": rows["reward"] / rows["big_blind"],
        "adjusted_blinds": rows["adjusted"] / rows["big_blind"],
    }
    return _summed(rows.assign(hands=1, **in_blinds))


def _summed(rows: pd.DataFrame) -> pd.DataFrame:
    keys = [rows["episode"], rows["player"]]
    return rows[_SUMMED].groupby(keys).sum().mask(rows[_SUMMED].isna().groupby(keys).any()).reset_index()
