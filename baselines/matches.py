"""How much a policy wins from given opponents, over many episodes at once."""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy.special import stdtrit

from liarsarena.core.checks import whole_number
from liarsarena.core.kernel_state import Array
from liarsarena.core.loop import checked_agent
from liarsarena.core.seeds import checked_seed, derive_seed
from liarsarena.wrappers.single_seat import Opponents, seated, table_for
from liarsarena.wrappers.single_seat_driver import ASKED
from liarsarena.wrappers.single_seat_vector import draw_actions, make_single_seat_vector, style_of, suits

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
    """The mean reward of an episode for `policy`, a name or an agent with `batch`, in one seat against `opponents`."""
    agent: Any = checked_agent(policy, game)
    if not hasattr(agent, "batch"):
        raise ValueError(f"{policy!r:.80} has no batch(observations, masks): measure it with `liarsarena run`")
    episodes, seed = whole_number("episodes", episodes, 2, 10**8), checked_seed(seed)
    rivals = seated(opponents, 0, len(table_for(game, opponents, **settings).possible_agents)).values()
    is_batched = any(style_of(checked_agent(rival, game)) == ASKED for rival in rivals)
    count = min(BATCHED_TABLES if is_batched else TABLES, -(-episodes // EPISODES_PER_TABLE))
    tables = make_single_seat_vector(game, count, opponents, strict=True, threads=1, **settings)
    if not suits(agent, table_for(game, opponents, **settings).settings):
        raise ValueError(
            "the policy was trained with other actions than this table's: measure it with `liarsarena run`"
        )
    random = np.random.default_rng(derive_seed(seed, "choices"))
    # Each table plays a set number of episodes. Stopping at a total would favour the short ones.
    totals, counts, episode = np.zeros(episodes), np.ones(episodes), np.arange(count)
    seen, info = tables.reset(seed=seed)
    while len(rows := np.flatnonzero(episode < episodes)):
        counts[episode[rows]] += info["passed_over"][rows]
        actions = seen["action_mask"].argmax(1)
        chances = agent.batch(seen["observation"][rows], seen["action_mask"][rows])
        actions[rows] = draw_actions(chances, random.random(len(rows)))
        seen, rewards, terminated, truncated, info = tables.step(actions)
        totals[episode[rows]] += rewards[rows]
        episode += count * (terminated | truncated)
    return Estimate.of(totals, counts)
