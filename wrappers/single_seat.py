"""One seat of any game as a Gymnasium env, with agents in the others."""

import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias, TypeGuard

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete

from liarsarena.core.agent import Agent, Decision, Observation
from liarsarena.core.checks import unknown, whole_number
from liarsarena.core.drivers import MAX_EMPTY_EPISODES
from liarsarena.core.kernel_env import KernelEnv
from liarsarena.core.kernel_state import Array
from liarsarena.core.loop import agent_name, checked_agent, distinct_names, let_reflect
from liarsarena.core.moves import DEFAULT_MOVE, Action, Choice, IllegalMove, Move
from liarsarena.core.registry import make
from liarsarena.core.seeds import derive_seed
from liarsarena.core.turns import RENDER_MODES
from liarsarena.wrappers.single_seat_driver import ASKED, style_of

Opponents: TypeAlias = Agent | str | Sequence[Agent | str]
"""One agent or name for all the other seats, or one for each, clockwise from the learner."""

LEARNER = "learner"
MASKED_WARNING = "a masked action was replaced by the default move: apply action_mask, or pass strict=True to raise"
NEVER_ACTS = f"at these settings {MAX_EMPTY_EPISODES:,} episodes in a row ended without a decision for this seat"


def _is_list(opponents: Opponents) -> TypeGuard[Sequence[Agent | str]]:
    return isinstance(opponents, Sequence) and not isinstance(opponents, str)


def table_for(game: str, opponents: Opponents, **settings: Any) -> Any:
    """The game's env, with a seat for each listed opponent unless the settings say otherwise."""
    if _is_list(opponents):
        settings.setdefault("num_players", len(opponents) + 1)
    return make(game, **settings)


def seated(env: Any, opponents: Any, seat: int) -> dict[int, Agent | str]:
    """Each other seat's agent or name."""
    if not hasattr(env, "possible_agents"):
        raise ValueError(f"expected a game's env with all of its seats, such as la.poker_v0(), not {env!r:.80}")
    num_players = len(env.possible_agents)
    seat = whole_number("seat", seat, 0, num_players - 1)
    listed = opponents if _is_list(opponents) else [opponents] * (num_players - 1)
    if len(listed) != num_players - 1:
        raise ValueError(f"{len(listed)} opponents for the {num_players - 1} other seats: give one, or one for each")
    return {(seat + offset) % num_players: opponent for offset, opponent in enumerate(listed, 1)}


def player_names(others: Mapping[int, Agent | str]) -> list[str]:
    """What records call each seat."""
    return distinct_names(agent_name(others.get(seat, LEARNER)) for seat in range(len(others) + 1))


def unscripted(env: Any, options: Mapping[str, Any] | None) -> dict[str, Any]:
    """The options that hold for the next episode too."""
    return {name: value for name, value in (options or {}).items() if name not in (*env.option_names, "episode")}


class _Glance:
    """Stands in for a scripted agent's Decision. The view costs more than all else in a move, and is seldom read."""

    def __init__(self, env: KernelEnv, seed: int) -> None:
        self._env, self.seed, self.observation = env, seed, env.observe(env.agent_selection)

    @property
    def legal_moves(self) -> tuple[Move, ...]:
        return self._env.legal_moves()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._env.decision(self.seed), name)


class SingleSeat(gymnasium.Env):  # type: ignore[type-arg, unused-ignore]
    """`env` is a game's env, bare or in our wrappers. A step's reward is all that the seat won since its last step.

    Gymnasium wants every action of the space accepted, so a masked one makes the game's default move, warns, and sets
    `info["illegal"]`. With `strict` it raises IllegalMove instead.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        env: Any,
        opponents: Opponents = "random",
        seat: int = 0,
        *,
        strict: bool = False,
        render_mode: str | None = None,
    ) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(unknown("render_mode", render_mode, RENDER_MODES))
        others = seated(env, opponents, seat)
        self.env, self.strict, self.render_mode = env, strict, render_mode
        self.agent: str = env.possible_agents[int(seat)]
        self.observation_space = env.observation_space(self.agent)
        self.action_space = Discrete(env.num_actions)
        self._opponents = {env.possible_agents[index]: checked_agent(one, env.game) for index, one in others.items()}
        # Those that the vector env's kernel would play, and so trust with the true state.
        scripted = {agent for agent, one in self._opponents.items() if style_of(one) not in (None, ASKED)}
        self._glancing = scripted if isinstance(env, KernelEnv) else set()
        self._players = player_names(others)
        self._owed = 0.0

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Observation, Any]:
        """Play on to the seat's first decision. An episode with none is passed over, and its reward is carried."""
        self._owed = 0.0
        for passed_over in range(MAX_EMPTY_EPISODES):
            self.env.reset(seed=seed, options={"players": self._players, **(options or {})})
            self._turns = Counter[str]()
            super().reset(seed=None if seed is None else int(seed))
            self._play_on()
            self._owed += self._gather()
            if not self.env.is_over:
                return self._observed(), {"illegal": False, "passed_over": passed_over}
            seed, options = None, unscripted(self.env, options)
        raise ValueError(NEVER_ACTS)

    def step(self, action: Action) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Make a move: an action index, a Move or a Choice."""
        if not self.env.agents or self.env.is_over:
            raise RuntimeError("no episode is in play: call reset()")
        action = action.item() if isinstance(action, np.ndarray) else action
        try:
            self.env.step(action)
            illegal = False
        except IllegalMove:
            if self.strict or isinstance(action, bool) or not self.action_space.contains(action):
                raise
            warnings.warn(MASKED_WARNING, stacklevel=2)
            self.env.step(Choice(DEFAULT_MOVE, source="default"))
            illegal = True
        self._turns[self.agent] += 1
        self._play_on()
        observation, is_over = self._observed(), self.env.is_over
        truncated = is_over and self.env.outcome().truncated
        reward, self._owed = self._owed + self._gather(), 0.0
        return observation, reward, is_over and not truncated, truncated, {"illegal": illegal, "passed_over": 0}

    def action_masks(self) -> Array:
        """Which actions are legal, as sb3-contrib asks for it."""
        return self.env.observe(self.agent)["action_mask"].astype(bool)

    def render(self) -> Any:
        """The table as this seat sees it, and never as an opponent does."""
        text = str(self.env.view(self.agent))
        return print(text, end="\n\n") if self.render_mode == "human" else text

    def close(self) -> None:
        self.env.close()

    def decision(self) -> Decision:
        """What an agent in the seat to act is handed, with the seed that `la.play` would give it."""
        return self.env.decision(self._seed_of(self.env.agent_selection))

    def _seed_of(self, agent: str) -> int:
        return derive_seed(self.env.episode_seed, agent, self._turns[agent] + 1)

    def _play_on(self) -> None:
        has_memory = hasattr(self.env, "reflections")
        while True:
            if has_memory:
                let_reflect(self.env, self._opponents)
            if self.env.is_over or (agent := self.env.agent_selection) == self.agent:
                return
            decision: Any = _Glance(self.env, self._seed_of(agent)) if agent in self._glancing else self.decision()
            self.env.step(self._opponents[agent].act(decision))
            self._turns[agent] += 1

    def _observed(self) -> Observation:
        if self.render_mode == "human":
            self.render()
        return self.env.observe(self.agent)

    def _gather(self) -> float:
        """The seat's reward since it last acted. At the end of an episode, this also lets every seat go."""
        if not self.env.is_over:
            return self.env.last(observe=False)[1]
        rewards = {}
        for agent in self.env.agent_iter():
            rewards[agent] = self.env.last(observe=False)[1]
            self.env.step(None)
        return rewards[self.agent]


def make_single_seat(
    game: str,
    opponents: Opponents = "random",
    seat: int = 0,
    *,
    strict: bool = False,
    render_mode: str | None = None,
    **settings: Any,
) -> SingleSeat:
    """What `gymnasium.make` calls. The game's own keyword arguments follow."""
    return SingleSeat(table_for(game, opponents, **settings), opponents, seat, strict=strict, render_mode=render_mode)


make_single_seat.metadata = SingleSeat.metadata  # type: ignore[attr-defined]  # Where `gymnasium.make` looks.
