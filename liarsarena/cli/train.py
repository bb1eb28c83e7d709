"""`liarsarena train`"""

import re
import sys
import tomllib
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

Pairs = list[str] | None


def train(
    game: Annotated[str, Argument(help="poker or liars_bar.")],
    players: Annotated[int | None, Option(help="Seats at the table. [default: the game's own]")] = None,
    out: Annotated[Path | None, Option(help="The folder for the run. [default: under runs/]")] = None,
    decisions: Annotated[float | None, Option(help="How many to train on. [default: 30e6]")] = None,
    minutes: Annotated[float | None, Option(help="Train for this long instead.")] = None,
    table: Annotated[Pairs, Option(metavar="NAME=VALUE", help="A setting of the game, such as cash=true.")] = None,
    ppo: Annotated[Pairs, Option(metavar="NAME=VALUE", help="A setting of PPO, such as hidden=[64,64].")] = None,
    seed: Annotated[int, Option(help="Decides the deals and the first weights.")] = 0,
    checkpoints: Annotated[int, Option(help="How many times to measure and save.")] = 10,
    episodes: Annotated[int, Option(help="Played against each scripted agent at each checkpoint.")] = 500,
    threads: Annotated[int, Option(min=1, help="For torch. More help only with a larger network.")] = 1,
) -> None:
    """Train an agent by self-play PPO, or resume its training."""
    from rich.progress import Progress

    from liarsarena.core.text import printable

    try:
        import torch

        from liarsarena.baselines.rl.runs import Training
    except ModuleNotFoundError as error:
        raise ValueError(f"training needs {error.name}: install liarsarena with its `train` extra") from None

    if decisions is not None and minutes is not None:
        raise ValueError("give --decisions or --minutes, not both")
    settings = _settings(table)
    if players is not None and settings.setdefault("num_players", players) != players:
        raise ValueError(f"--players says {players}, and --table says num_players={settings['num_players']}")
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)  # The odds of a hopeless move get that small, and would slow every step.
    folder = out or Path("runs", f"train-{game}{f'-{players}' * (players is not None)}-seed{seed}")
    training = Training(
        folder,
        game=game,
        table=settings,
        ppo=_settings(ppo),
        seed=seed,
        checkpoints=checkpoints,
        episodes=episodes,
        **({"minutes": minutes} if decisions is None else {"decisions": decisions}),
    )
    for point in training.points:
        print(_line(point))
    # No refresh thread: one that frees a tensor while Python shuts down aborts the process.
    bar = Progress(auto_refresh=False, transient=True, disable=not sys.stdout.isatty())
    task = bar.add_task("Training", total=1)
    training.on_batch = lambda done: bar.update(task, completed=done, refresh=True)
    try:
        with bar:
            for point in training:
                bar.console.out(_line(point), highlight=False)
    except KeyboardInterrupt:
        sys.exit("Stopped. The same command resumes from the last checkpoint.")
    print(printable(f"The agent is {folder / 'agent.npz'}, and its curves are in curves.csv and curves.svg beside it."))


def _settings(pairs: Pairs) -> dict[str, Any]:
    """Each value is written as in arena.toml."""
    settings: dict[str, Any] = {}
    for pair in pairs or ():
        try:
            settings |= tomllib.loads(re.sub(r"\b(True|False)\b", lambda word: word[0].lower(), pair))
        except tomllib.TOMLDecodeError:
            examples = """max_hands=1, blinds=[1,2] or, with words in quotes, 'sparring=["random"]'"""
            raise ValueError(f"expected NAME=VALUE, such as {examples}, not {pair!r}") from None
    return settings


def _line(point: dict[str, float]) -> str:
    parts = [f"{point['decisions']:>12,} decisions {point['seconds']:5.0f} s"]
    if "exploitability" in point:
        parts.append(f"exploitability {point['exploitability']:.3f}")
    for name, mean in point.items():
        if (margin := point.get(f"{name}_margin")) is not None:
            digits = 0 if margin >= 2 else 2
            parts.append(f"{name.replace('_', ' ', 1)} {mean:+.{digits}f} ±{margin:.{digits}f}")
    return "  ".join(parts)
