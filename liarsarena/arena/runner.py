"""Playing a tournament."""

import random
from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from liarsarena.analysis.run import Run, load
from liarsarena.arena.config import ArenaConfig, read_config
from liarsarena.core.loop import play
from liarsarena.core.registry import make_agent
from liarsarena.core.seeds import derive_seed
from liarsarena.wrappers.recorder import Recorder


def run(
    config: ArenaConfig | Mapping[str, Any] | str | PathLike[str],
    out: str | PathLike[str],
    on_episode: Callable[[], None] = lambda: None,
) -> Run:
    """Play and record a tournament in the new or empty folder `out`, and return its records."""
    config = ArenaConfig.parse(read_config(Path(config)) if isinstance(config, str | PathLike) else config)
    agents = [make_agent(player.agent, config.game) for player in config.players]
    folder = Path(out).expanduser()
    if folder.exists() and any(folder.iterdir()):
        raise FileExistsError(f"{folder} is not empty: choose a new folder, since a run is never overwritten")
    env = Recorder(config.make_env(), folder)
    try:
        for episode in range(config.episodes):
            order = seating(len(agents), episode, config.seed)
            options = {"episode": episode, "players": [config.names[player] for player in order]}
            play(env, [agents[player] for player in order], derive_seed(config.seed, "episode", episode), options)
            on_episode()
    finally:
        env.close()
    return load(folder)


def seating(count: int, episode: int, seed: int) -> list[int]:
    """The player in each seat. In each `count` episodes everybody sits everywhere, and then the neighbours change."""
    lap, shift = divmod(episode, count)
    order = random.Random(derive_seed(seed, "seating", lap)).sample(range(count), count)
    return order[shift:] + order[:shift]
