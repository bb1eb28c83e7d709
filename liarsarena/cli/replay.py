"""`liarsarena replay`."""

from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from liarsarena.core.checks import unknown


def replay(
    paths: Annotated[list[Path], typer.Argument(help="Records, or folders of them.")],
    player: Annotated[
        str | None, typer.Option("--player", "--seat", help="Tell only what this player saw: a name or a seat number.")
    ] = None,
    episode: Annotated[int | None, typer.Option(min=0, help="Only this episode, counting from 0.")] = None,
    round: Annotated[int | None, typer.Option(min=1, help="Only this round or hand, counting from 1.")] = None,
    thinking: Annotated[bool, typer.Option("--thinking", help="Add what models thought before answering.")] = False,
) -> None:
    """Tell recorded games in words, with nothing hidden or from one player's side."""
    from liarsarena.analysis.story import story
    from liarsarena.records.files import each_episode

    episodes, told, everybody, is_seated = each_episode(*paths), 0, dict[str, None](), False
    for one in episodes if episode is None else islice(episodes, episode, episode + 1):
        names = one.header.players
        everybody |= dict.fromkeys(names)
        # A name comes before a seat number.
        name = ({str(seat): name for seat, name in enumerate(names)} | {name: name for name in names}).get(player or "")
        if name is None and player is not None:
            continue
        is_seated = True
        if round is None or any(event.round == round for event in one.events):
            typer.echo("\n" * (told > 0) + "\n".join(story(one, name, thinking, round)))
            told += 1
    if told:
        return
    if not everybody:
        raise ValueError(f"there is no episode {episode}: they count from 0")
    if not is_seated:
        raise ValueError(unknown("player", player, everybody))
    raise ValueError(f"there is no round {round} to tell")
