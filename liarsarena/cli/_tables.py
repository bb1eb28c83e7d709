"""Tables for the terminal."""

import math
from collections.abc import Iterator, Sequence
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
    """Players who cannot be told apart have a span of ranks."""
    is_rated, decimals = "rating" in board, _decimals(board["mean"])
    figures = ["Rank", "Episodes", "Rating" if is_rated else "Reward", "Mean", "95% interval", "Firsts", "Place"]
    table = _table(figures, "Standings")
    for row in board.itertuples():
        rank = "-".join(str(rank) for rank in dict.fromkeys((row.best_rank, row.worst_rank)) if rank)
        chips = [
            _signed(row.rating if is_rated else row.reward, decimals),
            _signed(row.mean, decimals),
            _span(row.low, row.high, decimals),
        ]
        table.add_row(
            Text(printable(row.Index)), rank, f"{row.episodes:,}", *chips, f"{row.firsts:,}", f"{row.mean_place:.2f}"
        )
    return table


def poker_figures(board: pd.DataFrame) -> Table:
    table = _table(
        ("Mean", "95% interval", "bb/100", "Won", "VPIP", "PFR", "AF"), "Without the luck of the cards, and style"
    )
    decimals = _decimals(board["adjusted"])
    for row in board.sort_values("adjusted", ascending=False, kind="stable").itertuples():
        chips = _signed(row.adjusted, decimals), _span(row.adjusted_low, row.adjusted_high, decimals)
        shares = (f"{share:.0%}" for share in (row.hands_won / row.hands, row.vpip, row.pfr))
        aggression = "" if math.isnan(row.af) else f"{row.af:.1f}"
        table.add_row(Text(printable(row.Index)), *chips, _signed(row.adjusted_bb_per_100, 0), *shares, aggression)
    return table


def differences(ablation: pd.DataFrame) -> Iterator[Table]:
    """A table for each condition and measure."""
    decimals = _decimals(ablation["difference"])
    for (condition, measure, baseline), rows in ablation.groupby(["condition", "measure", "baseline"], sort=False):
        title = f"{condition} less {baseline}: {'luck-adjusted reward' if measure == 'adjusted' else measure}"
        table = _table(("Pairs", "Difference", "95% interval", "t", "p", "Wilcoxon p"), title)
        for row in rows.reset_index().itertuples():
            chips = _signed(row.difference, decimals), _span(row.low, row.high, decimals), _signed(row.t, 2)
            chances = ("" if math.isnan(p) else f"{p:.3f}" for p in (row.p, row.wilcoxon_p))
            table.add_row(Text(printable(row.player)), f"{row.pairs:,}", *chips, *chances)
        yield table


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


def _decimals(figures: pd.Series) -> int:
    return 0 if figures.abs().max() >= 20 else 2


def _signed(figure: float, decimals: int) -> str:
    return "" if math.isnan(figure) else f"{figure:+z,.{decimals}f}"


def _span(low: float, high: float, decimals: int) -> str:
    return "" if math.isnan(low) else f"{_signed(low, decimals)} to {_signed(high, decimals)}"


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
