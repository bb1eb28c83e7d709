"""Rank correlation and paired tests."""

from math import factorial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtr

from liarsarena.analysis.intervals import t_margin

MOST_EXACT_PAIRS = 200


class Correlation(NamedTuple):
    rho: float
    p: float
    """Two-sided, from the t distribution, but never below the chance of a perfect order by luck."""
    n: int


class Difference(NamedTuple):
    pairs: int
    difference: float
    low: float
    high: float
    t: float
    p: float
    wilcoxon_p: float


def spearman(first: ArrayLike, second: ArrayLike) -> Correlation:
    """Over the pairs in which neither is missing. Under three of them, or a constant, has no correlation."""
    pairs = _whole_pairs(first, second)
    if len(pairs) < 3 or not np.ptp(pairs, axis=0).all():
        return Correlation(np.nan, np.nan, len(pairs))
    rho, freedom = float(pd.DataFrame(pairs).corr("spearman").iloc[0, 1]), len(pairs) - 2
    statistic = rho * np.sqrt(freedom / (1 - rho**2)) if abs(rho) < 1 else np.inf
    return Correlation(rho, max(_two_sided(statistic, freedom), 2 / factorial(len(pairs))), len(pairs))


def paired_test(first: ArrayLike, second: ArrayLike) -> Difference:
    """The mean of `first - second` with a t interval, and two-sided t and Wilcoxon tests. Wilcoxon drops zeros."""
    from scipy.stats import wilcoxon  # Half a second, which the standings must not pay.

    gaps = np.subtract(*_whole_pairs(first, second).T)
    count, mean = len(gaps), float(gaps.mean()) if len(gaps) else np.nan
    error = gaps.std(ddof=1) / np.sqrt(count) if count > 1 else np.nan
    margin, statistic = float(t_margin(error, count - 1)), float(mean / error) if error else np.nan
    changes = gaps[gaps != 0]
    method = "exact" if len(changes) <= MOST_EXACT_PAIRS else "approx"
    ranked = float(wilcoxon(changes, method=method).pvalue) if len(changes) else np.nan
    return Difference(count, mean, mean - margin, mean + margin, statistic, _two_sided(statistic, count - 1), ranked)


def _two_sided(statistic: float, freedom: int) -> float:
    return float(2 * stdtr(freedom, -abs(statistic)))


def _whole_pairs(first: ArrayLike, second: ArrayLike) -> np.ndarray:
    pairs = np.column_stack([np.asarray(first, float), np.asarray(second, float)])
    return pairs[~np.isnan(pairs).any(axis=1)]
