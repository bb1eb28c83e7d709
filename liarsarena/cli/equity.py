"""`liarsarena equity`"""

from math import isnan
from typing import Annotated

from typer import Argument, Option


def equity(
    hands: Annotated[list[str], Argument(help="2 to 10 hands or ranges, such as AhKh, 22+,A2s+,KQo or random.")],
    board: Annotated[str, Option(help="Up to five board cards, such as 2c7d9h.")] = "",
    dead: Annotated[str, Option(help="Cards that are out of the deck.")] = "",
    trials: Annotated[int, Option(help="How many deals to sample.")] = 1_000_000,
    exact: Annotated[bool, Option("--exact", help="Count every deal instead of sampling.")] = False,
    seed: Annotated[int, Option(help="The same seed gives the same result.")] = 0,
    threads: Annotated[int | None, Option(help="Every core by default.")] = None,
) -> None:
    """Print each player's share of the pot at showdown."""
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    from liarsarena import cards

    shares = cards.equity(hands, board, dead, None if exact else trials, seed, threads)
    figures = (Column(heading, justify="right", no_wrap=True) for heading in ("Equity", "Standard error"))
    table = Table(Column("Hand", overflow="fold"), *figures, box=None, pad_edge=False)
    for hand, share, error in zip(hands, shares, shares.standard_errors, strict=True):
        table.add_row(Text(hand), f"{share:.3%}", "exact" if exact else "unknown" if isnan(error) else f"{error:.3%}")
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(table)
    if not exact:
        console.print(f"Trials: {trials:,}. Seed: {seed}.")
