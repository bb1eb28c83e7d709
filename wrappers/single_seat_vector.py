"""One seat at many tables, as a Gymnasium vector env."""

import warnings
from collections.abc import Mapping, Sequence
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from liarsarena.core.agent import Agent, Observation
from liarsarena.core.drivers import PLAY, RESUME
from liarsarena.core.jit import bind
from liarsarena.core.kernel_env import NO_SCRIPT, KernelEnv
from liarsarena.core.kernel_state import Array
from liarsarena.core.loop import checked_agent
from liarsarena.core.moves import IllegalMove
from liarsarena.core.threads import run_together
from liarsarena.core.vector import SelfPlayEnv
from liarsarena.wrappers import single_seat_driver
from liarsarena.wrappers.single_seat import MASKED_WARNING, NEVER_ACTS, Opponents, make_single_seat, seated, table_for
from liarsarena.wrappers.single_seat_driver import ASKED, PROGRESS, UNIFORM, seat_driver


def draw_actions(chances: Array, draws: Array) -> Array:
    """An action for each row of probabilities, from numbers between 0 and 1."""
    totals = chances.cumsum(1)
    return (totals <= draws[:, None] * totals[:, -1:]).sum(1)


def style_of(agent: Any) -> int | None:
    """How the kernel plays this agent, or None if it needs a Decision for each move."""
    for kind in type(agent).__mro__:
        if vars(kind).get("is_uniform"):
            return UNIFORM
        if "style" in vars(kind) and isinstance(getattr(agent, "players", None), str):
            return agent.style
        if "weights" in vars(kind) or "batch" in vars(kind):
            return ASKED if hasattr(agent, "batch") else None
        if {"act", "weigh"} & vars(kind).keys():
            break
    return None


def suits(agent: Any, settings: Any) -> bool:
    """Whether the agent's `batch` holds at this table."""
    return not hasattr(agent, "suits") or agent.suits(settings)


class SingleSeatVector(SelfPlayEnv):
    """Scripted opponents play inside the kernel. Those with `batch`, such as checkpoints, answer in batches.

    A finished episode is replaced within the same step, and its last observation is in `info["final_obs"]`.
    """

    def __init__(
        self,
        env: KernelEnv,
        num_envs: int,
        opponents: Mapping[int, Agent],
        seat: int,
        strict: bool = False,
        threads: int | None = None,
    ) -> None:
        super().__init__(env, num_envs, threads)
        self.seat, self.strict = seat, strict
        self._styles = np.array([style_of(opponents[s]) if s != seat else ASKED for s in range(self.num_players)])
        self._asked: dict[int, Any] = {s: agent for s, agent in opponents.items() if self._styles[s] == ASKED}
        scripted: list[Any] = [agent for s, agent in opponents.items() if self._styles[s] >= 0]
        self._players: str = scripted[0].players if scripted else single_seat_driver.__name__
        self._progress = np.zeros(self.num_envs, PROGRESS)
        self._masks = np.zeros((self.num_envs, self._num_actions), np.int8)

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        if options and "reset_mask" in options:
            raise ValueError("the tables reset by themselves, so there is no reset_mask")
        return super().reset(seed=seed, options=options)

    def step(self, actions: Any) -> tuple[Observation, Array, Array, Array, dict[str, Any]]:
        """Make the seat's move at every table. A masked action is treated as `SingleSeat` treats it."""
        try:
            return super().step(actions)
        except IllegalMove:
            given = np.asarray(actions)
            if self.strict or given.dtype.kind not in "iu" or not self.action_space.contains(given.astype(np.int64)):
                raise
        warnings.warn(MASKED_WARNING, stacklevel=2)
        illegal = self._masks[np.arange(self.num_envs), given] == 0
        result = self._run(PLAY, np.where(illegal, self._masks.argmax(1), given.astype(np.int64)))
        result[-1]["illegal"] = illegal
        return result

    def action_masks(self) -> Array:
        return self._masks.astype(bool)

    def _run(self, command: int, actions: Array) -> tuple[Observation, Array, Array, Array, dict[str, Any]]:
        count = self.num_envs
        observations, finals = (np.empty((count, self._width), np.float32) for _ in range(2))
        seats, seeds, rewards = np.empty(count, np.int64), np.empty(count, np.int64), np.zeros(count)
        terminated, truncated, illegal = (np.zeros(count, np.bool_) for _ in range(3))
        arguments = (
            self._env.table, self._states, self._no_log, NO_SCRIPT, self._styles, self._progress, self._legal,
            observations, self._masks, seats, seeds, rewards, terminated, truncated, finals, self.seat,
        )  # fmt: skip
        self._advance(*arguments, actions, command)
        while self._asked and (seats != self.seat).any():
            answers = np.zeros(count, np.int64)
            for seat, agent in self._asked.items():
                if len(rows := np.flatnonzero(seats == seat)):
                    masks = self._masks[rows]
                    chances = np.asarray(agent.batch(observations[rows], masks), float) * masks
                    if not ((chances >= 0).all() and np.allclose(chances.sum(1), 1, atol=1e-4)):
                        raise IllegalMove(f"the probabilities of seat {seat}'s legal actions do not add up to 1")
                    answers[rows] = draw_actions(chances, (seeds[rows] >> 10) / 2**53)
            self._advance(*arguments, answers, RESUME)
        ended = terminated | truncated
        info = {"illegal": illegal, "passed_over": self._progress["episodes_ended"] - ended}
        info |= {f"_{name}": ~illegal for name in info} | self._final_info(finals, ended)
        return {"observation": observations, "action_mask": self._masks.copy()}, rewards, terminated, truncated, info

    def _advance(self, *arguments: Any) -> None:
        if self._drive is None:
            self._drive = bind(seat_driver(self._env.kernels, import_module(self._players)), *arguments, 0, 0)
        if not all(run_together(self._drive, [(*arguments, *share) for share in self._shares])):
            self._states = self._states[:0]
            raise ValueError(NEVER_ACTS)

    def _final_info(self, finals: Array, ended: Array) -> dict[str, Any]:
        if not len(rows := np.flatnonzero(ended)):
            return {}
        last = np.full(self.num_envs, None)
        masks = np.zeros((len(rows), self._num_actions), np.int8)
        last[rows] = [
            {"observation": seen, "action_mask": mask} for seen, mask in zip(finals[rows], masks, strict=True)
        ]
        return {"final_obs": last, "_final_obs": ended, "final_info": {}, "_final_info": ended}


def make_single_seat_vector(
    game: str,
    num_envs: int = 1,
    opponents: Opponents = "random",
    seat: int = 0,
    *,
    strict: bool = False,
    threads: int | None = None,
    render_mode: str | None = None,
    **settings: Any,
) -> Any:
    """What `gymnasium.make_vec` calls. Where the kernel cannot play the game or an opponent, it steps envs in turn."""
    env = table_for(game, opponents, **settings)
    others = {s: checked_agent(one, game) for s, one in seated(opponents, seat, len(env.possible_agents)).items()}
    is_native = all(style_of(agent) is not None and suits(agent, env.settings) for agent in others.values())
    if isinstance(env, KernelEnv) and render_mode is None and is_native:
        return SingleSeatVector(env, num_envs, others, seat, strict, threads)
    one = partial(make_single_seat, game, opponents, seat, strict=strict, render_mode=render_mode, **settings)
    return SyncVectorEnv([one] * num_envs, autoreset_mode=AutoresetMode.SAME_STEP)
