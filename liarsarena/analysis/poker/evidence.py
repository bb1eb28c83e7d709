"""One player's hands and turns, counted for the real sample and for resampled sessions at once.

Every figure is an array. Its first item is the real value, and the others come from resamples of whole units, so an
axis written as plain arithmetic gets its interval for free.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import rel_entr

from liarsarena.analysis.intervals import t_margin

RESAMPLES = 200
MOST_BLOCKS = 200
"""Beyond this many units, some are resampled together."""

Figure = NDArray[np.float64]


class Part(NamedTuple):
    value: Figure
    samples: int
    bounds: tuple[float, float] = (0, 1)


class Score(NamedTuple):
    value: Figure
    samples: int
    is_confident: bool
    parts: dict[str, Part]


class Evidence:
    """Both tables have a `unit` column. `fills` says whether a missing part takes the paper's substitute."""

    def __init__(self, hands: pd.DataFrame, turns: pd.DataFrame, fills: bool = False) -> None:
        units = pd.Index(np.union1d(hands["unit"], turns["unit"]))
        self.hands, self.turns = (
            table.assign(block=units.get_indexer(table["unit"]) % MOST_BLOCKS) for table in (hands, turns)
        )
        self.fills = fills
        self._blocks = blocks = min(max(len(units), 1), MOST_BLOCKS)
        drawn = np.random.default_rng(0).multinomial(blocks, np.full(blocks, 1 / blocks), RESAMPLES)
        self._weights = np.vstack([np.ones(blocks), drawn])

    def total(self, rows: pd.DataFrame, values: Any = 1) -> Figure:
        weights = np.broadcast_to(np.asarray(values, float), len(rows))
        return self._weights @ np.bincount(rows["block"], weights, self._blocks)

    def mean(self, rows: pd.DataFrame, values: Any) -> Part:
        """Over the rows whose value is not missing."""
        values = np.asarray(values, float)
        known = ~np.isnan(values)
        return Part(self.total(rows, np.where(known, values, 0)) / self.total(rows, known), int(known.sum()))

    def counts(self, rows: pd.DataFrame, groups: Any, kinds: Any) -> tuple[list[Any], Figure]:
        """The groups' names, and how often each numbered kind occurs in each, as [resample, group, kind]."""
        codes, names = pd.factorize(np.asarray(groups))
        shape = (self._blocks, len(names), int(np.max(kinds, initial=0)) + 1)
        cells = np.ravel_multi_index((rows["block"], codes, kinds), shape) if len(rows) else np.zeros(0, int)
        return list(names), np.tensordot(self._weights, np.bincount(cells, minlength=np.prod(shape)).reshape(shape), 1)

    def constant(self, value: float) -> Figure:
        return np.full(RESAMPLES + 1, value)

    def filled(self, figure: Figure, substitute: float) -> Figure:
        return self.constant(substitute) if self.fills and np.isnan(figure[0]) else figure

    def interval(self, figure: Figure, bounds: tuple[float, float] = (0, 1)) -> tuple[float, float]:
        """A t interval, with the standard error of the resamples."""
        resampled = figure[1:][~np.isnan(figure[1:])]
        if self._blocks < 2 or len(resampled) < 2:
            return np.nan, np.nan
        margin = t_margin(resampled.std(ddof=1) * np.sqrt(self._blocks / (self._blocks - 1)), self._blocks - 1)
        return np.clip(figure[0] - margin, *bounds), np.clip(figure[0] + margin, *bounds)


def divergence(one: Any, other: Any) -> Any:
    """The Jensen-Shannon divergence in bits, along the last axis, of counts or shares."""
    one, other = (shares / shares.sum(axis=-1, keepdims=True) for shares in (one, other))
    middle = (one + other) / 2
    return (rel_entr(one, middle) + rel_entr(other, middle)).sum(axis=-1) / (2 * np.log(2))
