"""Decisions as arrays for offline RL."""

from collections.abc import Container, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from liarsarena.analysis.exports.reruns import Rows, turns
from liarsarena.core.env import GameEnv
from liarsarena.core.events import Event, decided
from liarsarena.core.menu import is_sized
from liarsarena.records.episode import Episode
from liarsarena.records.whole_files import new_file

Step = dict[str, Any]


def write(episodes: Sequence[Episode], path: Path, players: Container[str]) -> str:
    """One `.npz` file with a row for each decision. A seat's rows in an episode are together, and in order."""
    with new_file(path, ".npz") as file:
        rows = Rows(episodes, partial(_steps, players=players))
        steps = list(rows)
        shapes = {(step["observation"].shape, step["action_mask"].shape): step["episode"] for step in steps}
        if len(shapes) > 1:
            first, second, *_ = (episodes[number].origin for number in shapes.values())
            raise ValueError(f"{first} and {second} differ in their observations or actions: export them apart")
        arrays: dict[str, Any] = {name: np.array([step[name] for step in steps]) for name in steps[0]}
        np.savez_compressed(file, **arrays)
    return rows.summary(path)


def _steps(number: int, episode: Episode, players: Container[str]) -> list[Step]:
    names, env = episode.header.players, None
    paths: list[list[Step]] = [[] for _ in names]
    owed = np.zeros(len(names))
    for env, event in turns(episode):
        owed += list(env.rewards.values())
        seat = env.seat_of(env.agent_selection)
        if names[seat] in players:
            if paths[seat]:  # Otherwise it was paid before it first acted, and that goes with its first step.
                paths[seat][-1]["reward"], owed[seat] = owed[seat], 0
            paths[seat].append(_step(env, event) | {"episode": number, "seat": seat, "player": names[seat]})
    if env is not None:
        owed += list(env.rewards.values())
        is_ended = env.is_over and not env.outcome().truncated
        for path, reward in zip(paths, owed, strict=True):
            if path:
                path[-1] |= {"reward": reward, "terminated": is_ended, "truncated": not is_ended}
    return [step for path in paths for step in path]


def _step(env: GameEnv, event: Event) -> Step:
    seen, choice = env.observe(env.agent_selection), decided(event)
    move = env.resolve(choice)
    action, miss = move.id, 0
    if is_sized(move):  # Any size is legal, and only a few have an index.
        amounts = {index: env.resolve(index).amount or 0 for index in seen["action_mask"].nonzero()[0].tolist()}
        least, amount = move.min_amount or 0, move.amount or 0
        miss, action = min((abs(size - amount), index) for index, size in amounts.items() if size >= least)
    return {
        "observation": seen["observation"],
        "action_mask": seen["action_mask"],
        "action": action,
        "exact": not miss,
        "amount": np.nan if move.amount is None else float(move.amount),
        "reward": 0.0,
        "terminated": False,
        "truncated": False,
        "source": choice.source,
    }
