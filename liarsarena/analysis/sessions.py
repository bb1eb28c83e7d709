"""Which episodes belong together."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from liarsarena.records.episode import Episode

FEWEST_FILES = 10


def sessions(episodes: Sequence[Episode]) -> NDArray[np.intp]:
    """Each episode's session. Imported hands from one file make one session."""
    return _numbered([_sitting(number, episode) for number, episode in enumerate(episodes)])


def units(episodes: Sequence[Episode]) -> NDArray[np.intp]:
    """Each episode's unit of evidence: its session, together with every replay of the same deals.

    A handful of files would say next to nothing about the spread, so there each imported hand is its own unit.
    """
    sittings = [_sitting(number, episode) for number, episode in enumerate(episodes)]
    if len(set(sittings)) < FEWEST_FILES:
        sittings = list(range(len(episodes)))
    seeds = [episode.header.seed for episode in episodes]
    return _numbered([sitting if seed is None else (seed,) for sitting, seed in zip(sittings, seeds, strict=True)])


def _sitting(number: int, episode: Episode) -> Hashable:
    is_one_of_many = episode.header.seed is None and episode.origin.endswith("]")
    return episode.origin.rpartition(" [")[0] if is_one_of_many else number


def _numbered(keys: list[Hashable]) -> NDArray[np.intp]:
    return pd.Series(keys, dtype=object).factorize()[0]
