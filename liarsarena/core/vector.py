"""Many tables of one compiled game, stepped together for self-play."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from liarsarena.core.agent import Observation
from liarsarena.core.checks import whole_number
from liarsarena.core.drivers import MAX_EMPTY_EPISODES, PLAY, START, batch_driver, first_illegal, sample_legal
from liarsarena.core.jit import bind
from liarsarena.core.kernel_env import NO_SCRIPT, KernelEnv
from liarsarena.core.kernel_state import LOG, Array
from liarsarena.core.moves import IllegalMove
from liarsarena.core.registry import game_type
from liarsarena.core.seeds import SEED_RANGE, checked_seed, derive_seed
from liarsarena.core.threads import run_together, thread_count

MAX_ENVS = 2**20
ENVS_PER_THREAD = 1024
"""With fewer, waking a thread costs more than it saves."""
HEAD_START = 384
"""The envs that the calling thread steps while the others wake. It then ends last, and need not be woken itself."""


class SelfPlayEnv(VectorEnv):  # type: ignore[type-arg, unused-ignore]
    """Each row is a table, and its observation is for `info["seat"]`, the seat to act there.

    A finished episode is replaced within the same step, which returns the new episode's first observation.
    """

    def __init__(self, env: KernelEnv, num_envs: int, threads: int | None = None) -> None:
        self.metadata = {"autoreset_mode": AutoresetMode.SAME_STEP}
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_ENVS)
        self.settings = env.settings
        self.num_players = len(env.possible_agents)
        self.observation_layout = env.observation_layout
        self.action_names = getattr(env, "action_names", None)
        self.single_observation_space = env.observation_space(env.possible_agents[0])
        self.single_action_space = env.action_space(env.possible_agents[0])
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._env = env
        self._width, self._num_actions = env.observation_width, env.num_actions
        self._states = np.zeros(0, env.kernels.STATE)
        self._legal = np.zeros(self.num_envs, np.int64)
        self._no_log = np.zeros(1, LOG)
        self._sampling_seed, self._samples = checked_seed(None), 0
        self._drive: Any = None
        shares = max(1, min(thread_count(threads), self.num_envs // ENVS_PER_THREAD))
        ends = [HEAD_START + (self.num_envs - HEAD_START) * (share + 1) // shares for share in range(shares)]
        self._shares = list(pairwise([0, *ends]))

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start every table. Given a seed for each, table i plays as an AEC env does after `reset(seed=seed[i])`."""
        if scripted := [name for name in self._env.option_names if name in (options or {})]:
            raise ValueError(f"a vector env takes no {scripted[0]!r}: script deals on the AEC env")
        if isinstance(seed, Sequence | np.ndarray):
            if len(seed) != self.num_envs:
                raise ValueError(f"{len(seed)} seeds for {self.num_envs} envs")
            seeds = np.array([checked_seed(one) for one in seed])
        else:
            # Not seed + i, or runs on neighbouring seeds would share nearly all of their deals.
            seed = derive_seed(self._sampling_seed, "next") if seed is None else checked_seed(seed)
            seeds = np.random.default_rng(seed).integers(SEED_RANGE, size=self.num_envs)
            seeds[0] = seed
        self._states = np.zeros(self.num_envs, self._env.kernels.STATE)
        self._states["seed"] = seeds
        self._sampling_seed, self._samples = derive_seed(int(seeds[0]), "actions"), 0
        observation, *_, info = self._run(START, self._legal)
        return observation, info

    def step(self, actions: Any) -> tuple[Observation, Array, Array, Array, dict[str, Any]]:
        """Make one move at every table. Rewards are (envs, seats). One illegal action refuses the whole batch."""
        self._require_reset()
        given = np.asarray(actions)
        if given.shape != (self.num_envs,) or given.dtype.kind not in "iu":
            raise IllegalMove(f"expected {self.num_envs} integer actions, not {given.dtype} of shape {given.shape}")
        actions = given.astype(np.int64)
        if (index := first_illegal(self._legal, actions)) >= 0:
            legal = [action for action in range(self._num_actions) if self._legal[index] >> action & 1]
            raise IllegalMove(f"action {given[index]} is not legal in env {index}, which offers {legal}")
        return self._run(PLAY, actions)

    def sample_actions(self) -> Array:
        """A uniformly random legal action for every table, seeded by `reset`."""
        self._require_reset()
        actions = np.empty(self.num_envs, np.int64)
        self._samples += 1
        sample_legal(self._legal, self._sampling_seed, self._samples, actions)
        return actions

    def _require_reset(self) -> None:
        if not len(self._states):
            raise RuntimeError("call reset() first")

    def _run(self, command: int, actions: Array) -> tuple[Observation, Array, Array, Array, dict[str, Any]]:
        count = self.num_envs
        observations = np.empty((count, self._width), np.float32)
        masks = np.empty((count, self._num_actions), np.int8)
        seats = np.empty(count, np.int64)
        rewards = np.zeros((count, self.num_players))
        terminated, truncated = np.zeros(count, np.bool_), np.zeros(count, np.bool_)
        arguments = (
            self._env.table, self._states, self._no_log, NO_SCRIPT, self._legal, actions,
            observations, masks, seats, rewards, terminated, truncated, command,
        )  # fmt: skip
        if self._drive is None:
            self._drive = bind(batch_driver(self._env.kernels), *arguments, 0, count)
        if len(self._shares) == 1:
            playable = self._drive(*arguments, 0, count)
        else:
            playable = all(run_together(self._drive, [(*arguments, *share) for share in self._shares]))
        if not playable:
            self._states = self._states[:0]
            raise ValueError(f"at these settings {MAX_EMPTY_EPISODES:,} episodes in a row ended without a decision")
        return {"observation": observations, "action_mask": masks}, rewards, terminated, truncated, {"seat": seats}

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_drive": None}


def make_vec(game: str, num_envs: int = 1024, *, threads: int | None = None, **settings: Any) -> SelfPlayEnv:
    """A vector env of `game`, whose own keyword arguments follow. Results do not depend on `threads`."""
    env = game_type(game)(**settings)
    if not isinstance(env, KernelEnv):
        raise ValueError(f"{game} has no vector env, because its rules are not compiled")
    return SelfPlayEnv(env, num_envs, threads)
