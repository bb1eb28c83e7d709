"""Tables for the terminal."""

import math

import pandas as pd
from rich import box
from rich.table import Column, Table
from rich.text import Text

from liarsarena.core.text import printable


def standings(board: pd.DataFrame) -> Table:
    figures = ("Episodes", "Reward", "Mean", "95% interval", "Firsts", "Place")
    table = Table(
        Column("Player", overflow="fold"),
        *(Column(name, justify="right", no_wrap=True) for name in figures),
        box=box.SIMPLE_HEAD,
        title="Standings",
        pad_edge=False,
        show_edge=False,
        collapse_padding=True,
    )
    decimals = 0 if board["mean"].abs().max() >= 20 else 2
    for row in board.itertuples():
        interval = "" if math.isnan(row.low) else f"{row.low:+,.{decimals}f} to {row.high:+,.{decimals}f}"
        reward, mean = f"{row.reward:+,.{decimals}f}", f"{row.mean:+,.{decimals}f}"
        name = Text(printable(row.Index))
        table.add_row(name, f"{row.episodes:,}", reward, mean, interval, f"{row.firsts:,}", f"{row.mean_place:.2f}")
    return table
