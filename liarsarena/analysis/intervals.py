"""Intervals on mean rewards that hold with few, skewed sessions."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

CONFIDENCE = 0.95
ONE_SIDED = (1 + CONFIDENCE) / 2

_SKEW_SHIFT = (2 * ndtri(ONE_SIDED) ** 2 + 1) / 6  # The first Edgeworth term of the t statistic.
_SKEW_DAMPING = 5  # A few sessions tell the skew badly. Set by simulation.


def t_margin(standard_error: Any, freedom: Any) -> Any:
    """Half of a t interval, which is missing with no degree of freedom."""
    return stdtrit(freedom, ONE_SIDED) * standard_error


def mean_intervals(rows: pd.DataFrame, total: str, count: str | None = None) -> pd.DataFrame:
    """For each `player`, the `mean` of `total` over `count` (or over rows), with `low` and `high` across `unit`s.

    It is a t interval, moved toward the long tail. Ten sessions often miss that tail altogether, as when a player
    busts in each, so the spread and the skew also count one session drawn from the whole field.
    """
    sums = rows.assign(total=rows[total], count=rows[count] if count else 1, missing=rows[total].isna())
    sums = sums.groupby(["player", "unit"])[["total", "count", "missing"]].sum()
    players = sums.groupby("player")
    units, overall = players.size(), players.sum()
    mean = (overall["total"] / overall["count"]).where(overall["missing"] == 0)
    typical_count = overall["count"] / units
    residual = (sums["total"] - sums["count"].mul(mean, level="player")).div(typical_count, level="player")
    field = residual.add(mean, level="player")
    # On the scale of a typical unit, so that a player who sat for one hand does not set everybody's spread.
    weight = sums["count"].where(field.notna())
    field -= (field * weight).sum() / weight.sum() if weight.any() else 0
    second, third = (
        (residual**power).groupby("player").sum() + (field**power * weight / weight.sum()).sum() for power in (2, 3)
    )
    shift = _SKEW_SHIFT * (third / second).fillna(0) / (units + _SKEW_DAMPING)
    margin = np.hypot(shift, t_margin(np.sqrt(second) / units, units)).where(units > 1)
    return pd.DataFrame({"mean": mean, "low": mean + shift - margin, "high": mean + shift + margin}, dtype=float)
