"""Tables for the terminal."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd
from rich import box
from rich.table import Column, Table
from rich.text import Text

from liarsarena.core.text import printable

if TYPE_CHECKING:
    from liarsarena.arena import Tournament

LIVE_ROWS = 16


def standings(board: pd.DataFrame) -> Table:
    table = _table(("Episodes", "Reward", "Mean", "95% interval", "Firsts", "Place"), "Standings")
    decimals = 0 if board["mean"].abs().max() >= 20 else 2
    for row in board.itertuples():
        interval = "" if math.isnan(row.low) else f"{row.low:+,.{decimals}f} to {row.high:+,.{decimals}f}"
        reward, mean = f"{row.reward:+,.{decimals}f}", f"{row.mean:+,.{decimals}f}"
        name = Text(printable(row.Index))
        table.add_row(name, f"{row.episodes:,}", reward, mean, interval, f"{row.firsts:,}", f"{row.mean_place:.2f}")
    return table


def usage(tournament: "Tournament", live: bool = False) -> Table:
    """Each model's decisions, defaults and cost. A `live` table has every player, and the rewards so far."""
    tally, ledger, models = tournament.tally, tournament.ledger, tournament.config.model_players
    figures = ["Episodes", "Reward"] * live + ["Decisions", "Defaults", "Cost"] * bool(models)
    table = _table(figures, None if live else "Models")
    for name in sorted(tally.names, key=lambda name: -tally.rewards[name])[:LIVE_ROWS] if live else models:
        cells = [f"{tally.episodes[name]:,}", f"{tally.rewards[name]:+,.1f}".removesuffix(".0")] * live
        if name in models:
            known = ledger.costs.get(name)
            cost = "unknown" if known is None else f"{'over ' * bool(ledger.unpriced[name])}{known:,.4f}"
            cells += [f"{tally.decisions[name]:,}", f"{tally.defaults[name]:,}", cost]
        table.add_row(Text(printable(name)), *cells)
    return table


def _table(figures: Sequence[str], title: str | None) -> Table:
    return Table(
        Column("Player", overflow="fold"),
        *(Column(name, justify="right", no_wrap=True) for name in figures),
        box=box.SIMPLE_HEAD,
        title=title,
        pad_edge=False,
        show_edge=False,
        collapse_padding=True,
    )
