"""How much a policy wins from given opponents, over many episodes at once."""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import stdtrit

from liarsarena.core.checks import whole_number
from liarsarena.core.kernel_env import KernelEnv
from liarsarena.core.kernel_state import Array
from liarsarena.core.loop import checked_agent, play
from liarsarena.core.seeds import checked_seed, derive_seed
from liarsarena.wrappers.single_seat import Opponents, seated, table_for
from liarsarena.wrappers.single_seat_driver import ASKED, style_of
from liarsarena.wrappers.single_seat_vector import (
    checked_chances,
    draw_actions,
    make_single_seat_vector,
    plays_in_bulk,
)

CONFIDENCE = 0.95
TABLES = 1024
BATCHED_TABLES = 32_768
"""Where opponents answer in batches, each step waits for its slowest table, so it pays to take few steps."""
EPISODES_PER_TABLE = 4
"""At least, where there are enough: tables that finish early idle until the last one does."""


class Estimate(NamedTuple):
    """A mean, and half the width of its 95% interval."""

    mean: float
    margin: float
    samples: int

    @classmethod
    def of(cls, totals: Array, counts: Array) -> Self:
        """From independent `totals`, each of that many samples."""
        mean, freedom = totals.sum() / counts.sum(), len(totals) - 1
        error = (totals - mean * counts).std(ddof=1) * len(totals) ** 0.5 / counts.sum()
        return cls(float(mean), float(stdtrit(freedom, (1 + CONFIDENCE) / 2) * error), int(counts.sum()))

    @property
    def low(self) -> float:
        return self.mean - self.margin

    @property
    def high(self) -> float:
        return self.mean + self.margin


def measure(
    policy: Any, game: str, opponents: Opponents, episodes: int = 10_000, seed: int | None = 0, **settings: Any
) -> Estimate:
    """The mean reward of an episode for `policy`, a name or an agent, in the first seat against `opponents`.

    It is far quicker where `policy` has `batch`, and the opponents either have it too or are scripted.
    """
    episodes, seed = whole_number("episodes", episodes, 2, 10**8), checked_seed(seed)
    env = table_for(game, opponents, **settings)
    agents = [checked_agent(one, game) for one in (policy, *seated(env, opponents, 0).values())]
    has_batches = isinstance(env, KernelEnv) and hasattr(agents[0], "batch")
    if not (has_batches and all(plays_in_bulk(agent, env.settings) for agent in agents)):
        rewards = [play(env, agents, derive_seed(seed, "episode", number)).rewards[0] for number in range(episodes)]
        return Estimate.of(np.array(rewards), np.ones(episodes))
    is_batched = any(style_of(rival) == ASKED for rival in agents[1:])
    count = min(BATCHED_TABLES if is_batched else TABLES, -(-episodes // EPISODES_PER_TABLE))
    tables = make_single_seat_vector(game, count, opponents, strict=True, threads=1, **settings)
    return _measure_in_bulk(agents[0], tables, episodes, seed)


def _measure_in_bulk(agent: Any, tables: Any, episodes: int, seed: int) -> Estimate:
    random = np.random.default_rng(derive_seed(seed, "choices"))
    # Each table plays a set number of episodes. Stopping at a total would favour the short ones.
    totals, counts, episode = np.zeros(episodes), np.ones(episodes), np.arange(tables.num_envs)
    seen, info = tables.reset(seed=seed)
    while len(rows := np.flatnonzero(episode < episodes)):
        counts[episode[rows]] += info["passed_over"][rows]
        actions = seen["action_mask"].argmax(1)
        chances = checked_chances(agent, seen["observation"][rows], seen["action_mask"][rows])
        actions[rows] = draw_actions(chances, random.random(len(rows)))
        seen, rewards, terminated, truncated, info = tables.step(actions)
        totals[episode[rows]] += rewards[rows]
        episode += tables.num_envs * (terminated | truncated)
    return Estimate.of(totals, counts)
