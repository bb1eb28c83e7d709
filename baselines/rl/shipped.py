"""The trained agents that come with the library. docs/training.md has the commands that made them."""

from copy import copy
from functools import cache, partial
from pathlib import Path

from liarsarena.baselines.rl.network import NetworkPolicy, load_policy

_load_once = cache(load_policy)


def _shipped(file: str, name: str) -> NetworkPolicy:
    agent = copy(_load_once(Path(__file__).with_name(file)))
    agent.name = name
    return agent


heads_up = partial(_shipped, "poker_heads_up.npz", "ppo_heads_up")
full_table = partial(_shipped, "poker_full_table.npz", "ppo")
liars_bar = partial(_shipped, "liars_bar.npz", "ppo")
