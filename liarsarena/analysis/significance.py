"""Rank correlation and paired tests. `scipy.stats` is slow to import, so it loads on use."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from liarsarena.analysis.intervals import t_margin

MOST_EXACT_PAIRS = 200


class Correlation(NamedTuple):
    rho: float
    p: float
    """Two-sided, from the t distribution."""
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
    from scipy.stats import spearmanr

    pairs = _whole_pairs(first, second)
    if len(pairs) < 3 or not np.ptp(pairs, axis=0).all():
        return Correlation(np.nan, np.nan, len(pairs))
    result = spearmanr(pairs)
    return Correlation(float(result.statistic), float(result.pvalue), len(pairs))


def paired_test(first: ArrayLike, second: ArrayLike) -> Difference:
    """The mean of `first - second` with a t interval, and two-sided t and Wilcoxon tests. Wilcoxon drops zeros."""
    from scipy.stats import t, wilcoxon

    gaps = np.subtract(*_whole_pairs(first, second).T)
    count, mean = len(gaps), float(gaps.mean()) if len(gaps) else np.nan
    error = gaps.std(ddof=1) / np.sqrt(count) if count > 1 else np.nan
    margin, statistic = float(t_margin(error, count - 1)), float(mean / error) if error else np.nan
    changes = gaps[gaps != 0]
    method = "exact" if len(changes) <= MOST_EXACT_PAIRS else "approx"
    ranked = float(wilcoxon(changes, method=method).pvalue) if len(changes) else np.nan
    p = float(2 * t.sf(abs(statistic), count - 1))
    return Difference(count, mean, mean - margin, mean + margin, statistic, p, ranked)


def _whole_pairs(first: ArrayLike, second: ArrayLike) -> np.ndarray:
    pairs = np.column_stack([np.asarray(first, float), np.asarray(second, float)])
    return pairs[~np.isnan(pairs).any(axis=1)]
