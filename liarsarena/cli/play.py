"""`liarsarena play`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from liarsarena.core.text import printable


def play(
    game: Annotated[str | None, Argument(help="The game. [default: poker]")] = None,
    players: Annotated[
        str | None, Option("--players", "--against", help="Your opponents: agents, names from the file, or MODEL@URL.")
    ] = None,
    config: Annotated[Path | None, Option(help="An arena.toml, for its table and its players.")] = None,
    name: Annotated[str, Option(help="Your name in the record.")] = "human",
    episodes: Annotated[int, Option(help="How many to play.")] = 1,
    seed: Annotated[int | None, Option(help="Decides the deals and the seating. [default: random]")] = None,
    out: Annotated[Path | None, Option(help="The folder for the records. [default: under runs/]")] = None,
) -> None:
    """Take a seat yourself, against any agents. The game is recorded, and one that you leave can be resumed."""
    from liarsarena.arena import Tournament
    from liarsarena.arena.folder import seed_for
    from liarsarena.cli._tournament import conduct, configured
    from liarsarena.core.registry import default_field

    values = configured(config, players, game=game, episodes=episodes, duplicate=False, concurrency=1, workers=1)
    rivals = values.get("players", default_field(values.get("game", "poker"))[1:])
    values["players"] = [{"name": name, "agent": "liarsarena.baselines.human:Human"}, *rivals]
    tournament = Tournament(values | {"seed": seed_for([out] if out else []) if seed is None else seed}, out)
    if (seats := len(tournament.fixtures[0].players)) < len(tournament.config.players):
        raise ValueError(f"the table has {seats} seats, so choose at most {seats - 1} opponents with --players")
    print(printable(", ".join(f"{alias} is {player}" for player, alias in tournament.aliases.items()) + "."))
    conduct(tournament, show_progress=False, how_to_resume=f"the same command with --out {tournament.folder}")
