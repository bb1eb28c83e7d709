"""Who is better than whom, allowing for the company that each kept."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import stdtr

from liarsarena.analysis.intervals import ONE_SIDED, t_margin

MAX_PLAYERS = 2_000
_ROUNDING = 1e-9


class Ratings(NamedTuple):
    table: pd.DataFrame
    """`rating`, `rating_low` and `rating_high` for each player."""
    chances: pd.DataFrame
    """The chance that the row's true rating is above the column's. Missing where nothing links the two."""


def rate(results: pd.DataFrame) -> Ratings:
    """Fit reward = own rating - the table's mean rating, by least squares, with errors clustered by `unit`.

    When everybody sits at every table, a rating is the mean reward and a chance is that of a paired t test.
    """
    player, names = results["player"].factorize(sort=True)
    if len(names) > MAX_PLAYERS:
        raise ValueError(f"ratings are for up to {MAX_PLAYERS:,} players, and these records have {len(names):,}")
    episode, unit = results["episode"].factorize()[0], results["unit"].factorize()[0]
    seats = np.bincount(episode)[episode]

    def by(rows: np.ndarray, values: np.ndarray) -> csr_array:
        return csr_array((values, (rows, player)), shape=(rows.max(initial=0) + 1, len(names)))

    def above_table(values: np.ndarray) -> np.ndarray:
        return values - np.bincount(episode, values)[episode] / seats

    company = by(episode, seats**-0.5)
    design = np.diag(np.bincount(player)) - (company.T @ company).toarray()
    inverse = np.linalg.pinv(design, rtol=_ROUNDING, hermitian=True)
    reward = above_table(results["reward"].to_numpy(float))
    rating = inverse @ np.bincount(player, reward)

    units = results.groupby(player)["unit"].nunique().to_numpy()
    unshrunk = np.sqrt(units / np.maximum(units - 1, 1))
    scores = by(unit, (reward - above_table(rating[player])) * unshrunk[player])
    covariance = inverse @ (scores.T @ scores).toarray() @ inverse
    variance = covariance.diagonal()
    margin = t_margin(np.sqrt(variance.clip(0)), units - 1)
    table = {"rating": rating, "rating_low": rating - margin, "rating_high": rating + margin}

    noise = _ROUNDING * np.abs(reward).max(initial=0)
    lead, fewest = rating[:, None] - rating, np.minimum.outer(units, units)
    error = np.sqrt((variance[:, None] + variance - 2 * covariance).clip(0))
    has_spread = error > noise + 1e-6 * np.sqrt(variance.max(initial=0))
    # The same lead every time has no spread to go by, and counts as that many coin tosses won.
    unbroken = 0.5 + np.sign(lead) * (np.abs(lead) > noise) * (0.5 - 0.5 ** (fewest + 1))
    chances = np.where(has_spread, stdtr(fewest - 1, lead / np.where(has_spread, error, 1)), unbroken)
    is_linked = np.eye(len(names)) - inverse @ design > 0.5 / MAX_PLAYERS
    chances[~is_linked | (fewest < 2) | np.eye(len(names), dtype=bool)] = np.nan
    index = pd.Index(names, name="player")
    return Ratings(pd.DataFrame(table, index), pd.DataFrame(chances, index, index.rename("opponent")))


def ranks(chances: pd.DataFrame) -> pd.DataFrame:
    """The best and the worst rank that noise allows each player, and whom it cannot be told from."""
    ahead = chances.to_numpy() > ONE_SIDED
    tied = ~(ahead | ahead.T | np.eye(len(ahead), dtype=bool))
    columns = {
        "best_rank": 1 + ahead.sum(axis=0),
        "worst_rank": len(ahead) - ahead.sum(axis=1),
        "tied_with": [tuple(chances.columns[row]) for row in tied],
    }
    return pd.DataFrame(columns, chances.index)
