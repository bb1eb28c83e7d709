"""`liarsarena run`."""

from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Annotated

import typer


def run(
    config: Annotated[Path | None, typer.Argument(help="An arena.toml. Without one, scripted agents play.")] = None,
    out: Annotated[Path | None, typer.Option(help="A new folder for the records. [default: under runs/]")] = None,
    game: Annotated[str | None, typer.Option(help="The game. [default: poker]")] = None,
    players: Annotated[str | None, typer.Option(help="Agents, such as tight,loose,random.")] = None,
    episodes: Annotated[int | None, typer.Option(help="How many to play. [default: 50]")] = None,
    seed: Annotated[int | None, typer.Option(help="Decides the deals and the seating. [default: 0]")] = None,
) -> None:
    """Play and record a tournament, and print the standings."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from liarsarena import arena
    from liarsarena.arena.config import read_config
    from liarsarena.cli._tables import standings
    from liarsarena.core.text import printable

    field = players and [{"agent": name.strip()} for name in players.split(",")]
    given = {"game": game, "players": field, "episodes": episodes, "seed": seed}
    values = (read_config(config) if config else {}) | {
        name: value for name, value in given.items() if value is not None
    }
    settings = arena.ArenaConfig.parse(values)
    out = out or _new_folder(settings.game)
    errors = Console(stderr=True)
    with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=errors, transient=True) as progress:
        task = progress.add_task("Playing", total=settings.episodes)
        finished = arena.run(settings, out, lambda: progress.advance(task))
    Console().print(standings(finished.leaderboard()))
    typer.echo(printable(f"Records are in {out}"))


def _new_folder(game: str) -> Path:
    stem = f"{game}-{datetime.now():%Y%m%d-%H%M%S}"
    folders = (Path("runs", stem + f"-{copy}" * (copy > 1)) for copy in count(1))
    return next(folder for folder in folders if not folder.exists())
