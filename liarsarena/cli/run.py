"""`liarsarena run`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def run(
    config: Annotated[Path | None, Argument(help="An arena.toml. Without one, scripted agents play.")] = None,
    out: Annotated[Path | None, Option(help="The folder for the records. [default: under runs/]")] = None,
    game: Annotated[str | None, Option(help="The game. [default: poker]")] = None,
    players: Annotated[str | None, Option(help="Agents, names from the file, or MODEL@URL: tight,loose.")] = None,
    episodes: Annotated[int | None, Option(help="How many to play. [default: 50]")] = None,
    seed: Annotated[int | None, Option(help="Decides the deals and the seating. [default: random]")] = None,
    duplicate: Annotated[bool | None, Option(help="Play each deal from every seat.")] = None,
    budget: Annotated[float | None, Option(help="Stop before the models cost more than this.")] = None,
    workers: Annotated[int | None, Option(help="Processes for scripted episodes. [default: all cores]")] = None,
    ray: Annotated[str | None, Option(metavar="ADDRESS", help="Play scripted episodes on this Ray cluster.")] = None,
) -> None:
    """Play and record a tournament, or resume it, print the standings, and write its report."""
    from liarsarena.arena import Ablation, ArenaConfig, Tournament
    from liarsarena.cli._tournament import conduct, conduct_ablation, configured

    values = configured(
        config, players, game=game, episodes=episodes, seed=seed, duplicate=duplicate, budget=budget, workers=workers
    )
    settings = ArenaConfig.parse(values)
    if settings.conditions:
        conduct_ablation(Ablation(settings, out, ray=ray))
    else:
        conduct(Tournament(settings, out, ray=ray), show_progress=True, has_report=True)
