"""One seat at many tables, as a Gymnasium vector env."""

import warnings
from collections.abc import Mapping, Sequence
from functools import cache, partial
from importlib import import_module
from os import PathLike
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from liarsarena.core.agent import Agent, Observation
from liarsarena.core.checks import unknown, whole_number
from liarsarena.core.drivers import PLAY, RESUME
from liarsarena.core.jit import bind
from liarsarena.core.kernel_env import NO_SCRIPT, KernelEnv
from liarsarena.core.kernel_state import Array
from liarsarena.core.loop import agent_name, checked_agent
from liarsarena.core.moves import IllegalMove
from liarsarena.core.seeds import derive_seed
from liarsarena.core.threads import run_together
from liarsarena.core.vector import MAX_ENVS, SelfPlayEnv
from liarsarena.wrappers import single_seat_driver
from liarsarena.wrappers.single_seat import MASKED_WARNING, NEVER_ACTS, Opponents, make_single_seat, seated, table_for
from liarsarena.wrappers.single_seat_driver import ASKED, PROGRESS, WAIT, seat_driver, style_of

AUTORESET_MODES = {mode.value: mode for mode in (AutoresetMode.SAME_STEP, AutoresetMode.NEXT_STEP)}


def draw_actions(chances: Array, draws: Array) -> Array:
    """An action for each row of probabilities, from numbers between 0 and 1."""
    totals = chances.cumsum(1)
    return (totals <= draws[:, None] * totals[:, -1:]).sum(1)


def suits(agent: Any, settings: Any) -> bool:
    """Whether the agent's `batch` holds at this table."""
    return not hasattr(agent, "suits") or agent.suits(settings)


def plays_in_bulk(agent: Any, settings: Any) -> bool:
    """Whether the kernel, or the agent's own `batch`, moves at this table as its `act` would."""
    return style_of(agent) is not None and suits(agent, settings)


def checked_chances(agent: Any, observations: Array, masks: Array) -> Array:
    """What the agent's `batch` says, if that is a probability for each legal action."""
    chances = np.asarray(agent.batch(observations, masks))
    if chances.shape != masks.shape:
        raise IllegalMove(f"{agent_name(agent)}'s batch gave shape {chances.shape}, not the masks' {masks.shape}")
    chances = chances * masks.astype(float)
    if not (chances.min() >= 0 and np.abs(chances.sum(1) - 1).max() < 1e-4):
        raise IllegalMove(f"the probabilities of {agent_name(agent)}'s legal actions do not add up to 1")
    return chances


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
        asked = {id(agent): agent for s, agent in opponents.items() if self._styles[s] == ASKED}
        # Each agent, with the seats that it holds. One call answers for all of them, since calls cost more than rows.
        self._asked = [
            (agent, np.array([opponents.get(s) is agent for s in range(self.num_players)])) for agent in asked.values()
        ]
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
            for agent, holds in self._asked:
                if len(rows := holds[seats].nonzero()[0]):
                    chances = checked_chances(agent, observations[rows], self._masks[rows])
                    answers[rows] = draw_actions(chances, (seeds[rows] >> 10) / 2**53)
            self._advance(*arguments, answers, RESUME)
        seen: Observation = {"observation": observations, "action_mask": self._masks.copy()}
        ended = terminated | truncated
        info = {"illegal": illegal, "passed_over": self._progress["episodes_ended"] - ended}
        info |= {f"_{name}": np.ones(count, np.bool_) for name in info}
        self._hand_over(finals, ended, seen, info)
        return seen, rewards, terminated, truncated, info

    def _advance(self, *arguments: Any) -> None:
        if self._drive is None:
            self._drive = bind(seat_driver(self._env.kernels, import_module(self._players)), *arguments, 0, 0)
        if not all(run_together(self._drive, [(*arguments, *share) for share in self._shares])):
            self._states = self._states[:0]
            raise ValueError(NEVER_ACTS)

    def _hand_over(self, finals: Array, ended: Array, seen: Observation, info: dict[str, Any]) -> None:
        """Put the last observations of the episodes that ended where this autoreset mode has them."""
        if not len(rows := np.flatnonzero(ended)):
            return
        last = np.full(self.num_envs, None)
        masks = np.zeros((len(rows), self._num_actions), np.int8)
        last[rows] = [{"observation": one, "action_mask": mask} for one, mask in zip(finals[rows], masks, strict=True)]
        info |= {"final_obs": last, "_final_obs": ended, "final_info": {}, "_final_info": ended}


class NextStepVector(SingleSeatVector):
    """A finished table shows its last observation. The next step ignores its action, and shows the new episode."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self._waiting = np.zeros(self.num_envs, np.bool_)

    def step(self, actions: Any) -> tuple[Observation, Array, Array, Array, dict[str, Any]]:
        given = np.array(actions)
        if given.shape == self._waiting.shape:
            given[self._waiting] = self._masks[self._waiting].argmax(1)
        return super().step(given)

    def action_masks(self) -> Array:
        return super().action_masks() & ~self._waiting[:, None]

    def _run(self, command: int, actions: Array) -> tuple[Observation, Array, Array, Array, dict[str, Any]]:
        self._waiting &= command == PLAY
        return super()._run(command, np.where(self._waiting, WAIT, actions))

    def _hand_over(self, finals: Array, ended: Array, seen: Observation, info: dict[str, Any]) -> None:
        seen["observation"][ended], seen["action_mask"][ended] = finals[ended], 0
        info["passed_over"] = np.where(ended, 0, info["passed_over"] - self._waiting)
        self._waiting = ended


class InTurnVector(SyncVectorEnv):
    """Envs stepped one after another, with the two methods that `SingleSeatVector` adds to Gymnasium's."""

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        result = super().reset(seed=seed, options=options)
        self._random = np.random.default_rng(derive_seed(self.get_attr("env")[0].episode_seed, "actions"))
        return result

    def action_masks(self) -> Array:
        return np.array(self.call("action_masks"))

    def sample_actions(self) -> Array:
        """A uniformly random legal action for every table, seeded by `reset`."""
        masks = self.action_masks()
        return np.argmax(masks * (1 + self._random.random(masks.shape)), 1)


def make_single_seat_vector(
    game: str,
    num_envs: int = 1,
    opponents: Opponents = "random",
    seat: int = 0,
    *,
    strict: bool = False,
    threads: int | None = None,
    autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
    render_mode: str | None = None,
    **settings: Any,
) -> Any:
    """What `gymnasium.make_vec` calls. Where the kernel cannot play the game or an opponent, it steps envs in turn."""
    if (mode := AUTORESET_MODES.get(name := str(getattr(autoreset_mode, "value", autoreset_mode)))) is None:
        raise ValueError(unknown("autoreset_mode", name, AUTORESET_MODES))
    env, made_once = table_for(game, opponents, **settings), cache(checked_agent)
    others = {
        index: made_once(str(one), game) if isinstance(one, str | PathLike) else checked_agent(one, game)
        for index, one in seated(env, opponents, seat).items()
    }
    is_native = all(plays_in_bulk(agent, env.settings) for agent in others.values())
    if isinstance(env, KernelEnv) and render_mode is None and is_native:
        kind = SingleSeatVector if mode == AutoresetMode.SAME_STEP else NextStepVector
        return kind(env, num_envs, others, int(seat), strict, threads)
    one = partial(make_single_seat, game, opponents, seat, strict=strict, render_mode=render_mode, **settings)
    return InTurnVector([one] * whole_number("num_envs", num_envs, 1, MAX_ENVS), autoreset_mode=mode)
