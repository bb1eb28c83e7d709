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
    from liarsarena.core.text import counted, printable
    from liarsarena.records.files import read_all

    if between and between[0] == between[1]:
        raise ValueError("--between takes two different players")
    run = Run(*read_all(*paths))
    tables, origins = run.liars_bar, _short_names([episode.origin for episode in run.episodes])
    if between:
        typer.echo("\n".join(show.challenges(tables.challenges(*between), between, origins)))
        return
    for table in show.summary(tables):
        Console().print(table, "")
    for line in show.blunders(tables.endgames, blunders, origins):
        typer.echo(line)
    for origin, episode in zip(origins, run.episodes, strict=True):
        for fault in episode.faults:
            typer.echo(printable(f"Damaged: {origin}, {fault}"))
    games = [episode for episode in run.episodes if episode.header.game == "liars_bar"]
    if unfinished := sum(episode.outcome is None for episode in games):
        typer.echo(f"{counted(unfinished, 'unfinished game')}: counted in all but games, wins and survival points.")
    if others := len(run.episodes) - len(games) + len(run.skipped):
        typer.echo(f"Left out {counted(others, 'record')} of something other than Liar's Bar.")


def _short_names(origins: list[str]) -> list[str]:
    """The files' names, unless two folders share one, as any two runs do."""
    names = [Path(origin).name for origin in origins]
    return names if len(set(names)) == len(set(origins)) else origins
