"""PettingZoo's bookkeeping, for seats that take turns and all end together. Its helpers cost more than a game does."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Self

from gymnasium.spaces import Dict
from pettingzoo import AECEnv

from liarsarena.core.agent import Observation
from liarsarena.core.checks import unknown
from liarsarena.core.moves import Action, IllegalMove
from liarsarena.core.spaces import MaskedDiscrete
from liarsarena.core.view import seat_names

RENDER_MODES = ["ansi", "human"]


class TurnEnv(AECEnv, ABC):
    """Knows whose turn it is and what each seat is owed, and nothing of moves or events."""

    def __init__(self, name: str, num_players: int, render_mode: str | None) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise ValueError(unknown("render_mode", render_mode, RENDER_MODES))
        self.render_mode = render_mode
        self.metadata = {"name": name, "render_modes": RENDER_MODES, "is_parallelizable": False}
        self.possible_agents: list[str] = seat_names(num_players)
        self.agents: list[str] = []
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._zeros = dict.fromkeys(self.possible_agents, 0.0)
        self._falses = dict.fromkeys(self.possible_agents, False)
        self._trues = dict.fromkeys(self.possible_agents, True)
        self._started = self._playing = self._paid = self._truncated = False

    @property
    @abstractmethod
    def num_actions(self) -> int: ...

    @abstractmethod
    def _observation_space(self) -> Dict: ...

    @abstractmethod
    def _observe(self, seat: int) -> Observation: ...

    def last(self, observe: bool = True) -> tuple[Observation | None, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            raise RuntimeError("no episode is in play: call reset()")
        agent = self.agent_selection
        return (
            self._observe(self._seats[agent]) if observe else None,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        if not self._started:
            raise RuntimeError("call reset() first")
        while self.agents and max_iter > 0:
            max_iter -= 1
            yield self.agent_selection

    def observe(self, agent: str) -> Observation:
        return self._observe(self.seat_of(agent))

    @cached_property
    def observation_spaces(self) -> dict[str, Dict]:
        return {agent: self._observation_space() for agent in self.possible_agents}

    @cached_property
    def action_spaces(self) -> dict[str, MaskedDiscrete]:
        return {agent: MaskedDiscrete(self.num_actions) for agent in self.possible_agents}

    def observation_space(self, agent: str) -> Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> MaskedDiscrete:
        return self.action_spaces[agent]

    def close(self) -> None:
        """There is nothing to release."""

    @property
    def is_over(self) -> bool:
        return self._started and not self._playing

    def seat_of(self, agent: str) -> int:
        if not self._started:
            raise RuntimeError("call reset() first")
        if agent not in self._seats:
            raise ValueError(f"unknown agent {agent!r}: the seats are {', '.join(self.possible_agents)}")
        return self._seats[agent]

    def _open(self) -> None:
        self.agents = self.possible_agents.copy()
        self.rewards: dict[str, float] = self._zeros.copy()
        self._cumulative_rewards: dict[str, float] = self._zeros.copy()
        self.terminations: dict[str, bool] = self._falses.copy()
        self.truncations: dict[str, bool] = self._falses.copy()
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._started = self._playing = True
        self._paid = self._truncated = False

    def _select(self, seat: int) -> None:
        self.agent_selection: str = self.possible_agents[seat]
        if self.render_mode == "human":
            self.render()

    def _pay(self, rewards: Sequence[float]) -> None:
        """Set this step's rewards, by seat."""
        owed, paid = self._cumulative_rewards, self.rewards
        for seat, agent in enumerate(self.possible_agents):
            paid[agent] = reward = rewards[seat]
            owed[agent] += reward
        self._paid = True

    def _finish(self, truncated: bool = False) -> None:
        """End the episode for all seats together."""
        if truncated:
            self.truncations = self._trues.copy()
        else:
            self.terminations = self._trues.copy()
        self._playing, self._truncated = False, truncated
        self._select(0)

    def _clear_rewards(self) -> None:
        if self._paid:
            self.rewards = dict.fromkeys(self.agents, 0.0)
            self._paid = False

    def _retire(self, action: Action | None) -> None:
        agents = self.agents
        if not agents:
            raise RuntimeError("no episode is in play: call reset()")
        if action is not None:
            raise IllegalMove("the episode is over: the only action left is None")
        agent = agents.pop(0)
        del self.terminations[agent], self.truncations[agent], self.infos[agent]
        del self.rewards[agent], self._cumulative_rewards[agent]
        if self._paid:
            self._clear_rewards()
        if agents:
            self.agent_selection = agents[0]

    def _twin(self) -> Self:
        """A copy with bookkeeping of its own, which shares all else and never renders by itself."""
        twin = object.__new__(type(self))
        twin.__dict__.update(vars(self), agents=self.agents.copy())
        if self.render_mode == "human":
            twin.render_mode = None
        if self._started:
            for name in ("rewards", "_cumulative_rewards", "terminations", "truncations"):
                setattr(twin, name, getattr(self, name).copy())
            twin.infos = {agent: copy.deepcopy(info) if info else {} for agent, info in self.infos.items()}
        return twin
