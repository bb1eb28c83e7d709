"""What a report's tables are made of."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

MISSING = "–"
LETTERS_ACROSS = 56
"""Of names, along the top of a matrix. Longer ones are turned on their side."""


class Bar(NamedTuple):
    """Places from 0 to 1 along a column's scale. The ends are None where there is no interval."""

    point: float
    low: float | None
    high: float | None
    zero: float


class Cell(NamedTuple):
    text: str
    detail: str = ""
    """Shown beside the text, in small."""
    hint: str = ""
    """Shown on hover."""
    bar: Bar | None = None
    shade: float | None = None
    """From -1 to 1."""
    style: str = ""


class Column(NamedTuple):
    label: str
    cells: Sequence[Cell]
    detail: str = ""

    def longest(self, field: str) -> int:
        return max(len(getattr(cell, field)) for cell in self.cells)


class Table(NamedTuple):
    players: Sequence[str]
    columns: Sequence[Column]
    style: str = ""


def matrix(players: Sequence[str], cell: Callable[[str, str], Cell]) -> Table:
    """A cell for each player and opponent."""
    columns = [Column(other, [Cell("") if one == other else cell(one, other) for one in players]) for other in players]
    is_crowded = len(players) * max(map(len, players)) > LETTERS_ACROSS
    return Table(players, columns, "matrix crowded" if is_crowded else "matrix")


def written(value: float, spec: str) -> str:
    return MISSING if pd.isna(value) else format(value, spec).replace("-", "−")


def signed_spec(values: pd.Series | pd.DataFrame) -> str:
    """Decimals only where the figures are small."""
    return f"+z,.{0 if (values.abs() >= 20).any(axis=None) else 2}f"


def plain(label: str, values: Iterable[float], spec: str = ",.0f") -> Column:
    return Column(label, [Cell(written(value, spec)) for value in values])


def estimates(label: str, rows: pd.DataFrame, spec: str = "", scale: Sequence[float] = ()) -> Column:
    """From rows of a value and the ends of its interval. The bars share the `scale`, or else one that fits them."""
    spec, figures = spec or signed_spec(rows.iloc[:, 0]), rows.to_numpy(float)
    known = np.append(figures[np.isfinite(figures)], [0, *scale])
    start, width = known.min(), np.ptp(known) or 1
    cells = []
    for value, low, high in figures:
        has_interval = np.isfinite([low, high]).all()
        left, right = ((low - start) / width, (high - start) / width) if has_interval else (None, None)
        bar = None if np.isnan(value) else Bar((value - start) / width, left, right, -start / width)
        detail = f"{written(low, spec)} to {written(high, spec)}" if has_interval else ""
        cells.append(Cell(written(value, spec), detail, bar=bar))
    return Column(label, cells)


def with_interval(table: pd.DataFrame, name: str) -> pd.DataFrame:
    return table[[name, f"{name}_low", f"{name}_high"]]
