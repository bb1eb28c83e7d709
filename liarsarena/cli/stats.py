"""`liarsarena stats`."""

from pathlib import Path
from typing import Annotated

import typer


def stats(
    paths: Annotated[list[Path], typer.Argument(help="Games of Liar's Bar, or folders of them.")],
    between: Annotated[
        tuple[str, str] | None, typer.Option(metavar="A B", help="List the challenges between two players instead.")
    ] = None,
    blunders: Annotated[int, typer.Option(min=0, help="How many of the costliest endgame moves to list.")] = 3,
) -> None:
    """Print the tables of Liar's Bar games: totals, head to head, and what each player gave up in endgames."""
    from rich.console import Console

    from liarsarena.analysis.run import Run
    from liarsarena.cli import _liars_bar as show
    from liarsarena.core.text import printable
    from liarsarena.records.files import read_all

    run = Run(*read_all(*paths))
    tables, origins = run.liars_bar, [Path(episode.origin).name for episode in run.episodes]
    if between:
        typer.echo("\n".join(show.challenges(tables.challenges(*between), between, origins)))
        return
    for table in show.summary(tables):
        Console().print(table, "")
    for line in show.blunders(tables.endgames, blunders, origins):
        typer.echo(line)
    for episode in run.episodes:
        for fault in episode.faults:
            typer.echo(printable(f"Damaged: {Path(episode.origin).name}, {fault}"))
