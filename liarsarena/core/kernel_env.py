"""The AEC environment of a game whose rules are kernels: a step is one compiled call."""

import struct
from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any, ClassVar

import numpy as np
from gymnasium.spaces import Dict

from liarsarena.core.agent import Observation
from liarsarena.core.drivers import (
    AT_RESET,
    LOG_FULL,
    PLAY,
    REFUSED,
    RESUME,
    START,
    START_NEXT,
    observer,
    single_driver,
)
from liarsarena.core.env import GameEnv
from liarsarena.core.events import KEPT_EVENTS, Event, EventLog
from liarsarena.core.jit import bind
from liarsarena.core.kernel_state import ENTRY, LOG, LOG_ENTRIES, TRUNCATED, Array
from liarsarena.core.moves import Action, Move
from liarsarena.core.seeds import checked_seed
from liarsarena.core.spaces import masked_observations
from liarsarena.core.turns import TurnEnv

NO_SCRIPT = np.zeros((0, 0), np.int8)
_INDEX_TYPES = frozenset({int, np.int64, np.int32})
_ENTRY_BYTES = ENTRY.itemsize
_unpack = struct.Struct("".join(ENTRY[field].char for field in ENTRY.names or ())).iter_unpack  # Quicker than NumPy.
_KEPT_CHUNKS = 2 * KEPT_EVENTS // LOG_ENTRIES


class KernelEnv(GameEnv):
    """A game on the kernels of `drivers`. Events stay compact until somebody asks for them."""

    kernels: ClassVar[Any]
    """The game's module of compiled functions. It also has the dtypes TABLE and STATE."""

    def __init__(self, *, render_mode: str | None = None, **settings: Any) -> None:
        super().__init__(render_mode=render_mode, **settings)
        self.table = self._make_table()
        self._state = np.zeros(1, self.kernels.STATE)
        self._state["seed"] = checked_seed(None)
        self._script = NO_SCRIPT
        self._observation = np.zeros(self.observation_width, np.float32)
        self._mask = np.zeros(self.num_actions, np.int8)
        self._attach()

    # What a compiled game provides, beside the rest of GameEnv's abstract methods.

    @property
    @abstractmethod
    def observation_layout(self) -> dict[str, slice]:
        """Where each feature lies in the observation."""

    @property
    def observation_width(self) -> int:
        return max(part.stop for part in self.observation_layout.values())

    @property
    def observation_high(self) -> float:
        return 1.0

    @abstractmethod
    def _make_table(self) -> Array:
        """The settings as one TABLE record."""

    @abstractmethod
    def _make_script(self, options: Mapping[str, Any]) -> Array:
        """`reset`'s options, checked, as int8[rounds, places] for the kernels."""

    @abstractmethod
    def _encode(self, move: Move) -> tuple[int, int]:
        """The `action` and `detail` of a resolved move."""

    @staticmethod
    @abstractmethod
    def _decode(entries: Iterable[tuple[Any, ...]]) -> list[Event]:
        """Compact log entries as events."""

    @staticmethod
    @abstractmethod
    def _decision_behind(news: list[Event]) -> Event:
        """The decision event of the action index that led to these events. It saves resolving the move."""

    @abstractmethod
    def _reshuffle(self, seat: int, events: list[Event]) -> list[Event]:
        """`_redeal`, from the new seed that the state now holds."""

    # The hot path. Each Python call here costs a few percent of the env's speed.

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        if seed is None and not options:
            self._script = NO_SCRIPT
            self._open()
            self._run(START_NEXT, 0, AT_RESET)
        else:
            self._begin(None if seed is None else checked_seed(seed), self._checked_options(options))

    def step(self, action: Action | None) -> None:
        if not self._playing:
            self._retire(action)
            return
        if type(action) in _INDEX_TYPES:
            is_told = self.logs_every_decision
            if is_told and (self._count[0] or self._chunks):
                self._whole_log()
            try:
                actor, paid = self._drive(
                    self.table, self._state, self._entries, self._script, self._observation, self._mask, self._payment,
                    PLAY, action, 0,
                )  # fmt: skip
            except OverflowError:
                actor, paid = REFUSED, False
            if actor != REFUSED:
                if is_told:
                    events = self._decode(_unpack(self._take_entries()))
                    self._log.add([self._decision_behind(events), *events])
                self._cumulative_rewards[self.agent_selection] = 0.0
                if self._paid:
                    self._clear_rewards()
                if actor >= 0 and not paid and self.render_mode is None:
                    self.agent_selection = self.possible_agents[actor]
                else:
                    self._follow_up(actor, paid, 0)
                return
        super().step(action)

    def last(self, observe: bool = True) -> tuple[Observation | None, float, bool, bool, dict[str, Any]]:
        if not (observe and self.agents):
            return GameEnv.last(self, observe)
        agent, features = self.agent_selection, self._observation.copy()
        observation: Observation = {"observation": features, "action_mask": self._mask.copy()}
        owed, info = self._cumulative_rewards[agent], self.infos[agent]
        if self._playing:
            return observation, owed, False, False, info
        self._observe_into(self.table, self._state, self._seats[agent], features)
        return observation, owed, self.terminations[agent], self.truncations[agent], info

    def _observe(self, seat: int) -> Observation:
        observation, mask = self._observation.copy(), self._mask.copy()
        self._observe_into(self.table, self._state, seat, observation)
        if self._playing and self.possible_agents[seat] != self.agent_selection:
            mask.fill(0)
        return {"observation": observation, "action_mask": mask}

    def _run(self, command: int, argument: int, detail: int) -> None:
        actor, paid = self._drive(
            self.table, self._state, self._entries, self._script, self._observation, self._mask, self._payment,
            command, argument, detail,
        )  # fmt: skip
        if actor >= 0 and not paid:
            self._select(actor)
        else:
            self._follow_up(actor, paid, detail)

    def _follow_up(self, actor: int, paid: bool, detail: int) -> None:
        while actor == LOG_FULL:
            self._set_log_aside()
            actor, paid = self._drive(
                self.table, self._state, self._entries, self._script, self._observation, self._mask, self._payment,
                RESUME, 0, detail,
            )  # fmt: skip
        if paid:
            self._pay(self._payment.tolist())
        if actor >= 0:
            self._select(actor)
        else:
            self._finish(actor == TRUNCATED)

    # The rest of GameEnv.

    @property
    def round(self) -> int:
        return self._state["round"].item()

    @property
    def episode_seed(self) -> int:
        return self._state["seed"].item()

    def _observation_space(self) -> Dict:
        return masked_observations(len(self._observation), self.observation_high, self.num_actions)

    def _begin(self, seed: int | None, options: Mapping[str, Any]) -> None:
        scripted = any(name in options for name in self.option_names)
        self._script = self._make_script(options) if scripted else NO_SCRIPT
        self._open()
        self._run(START_NEXT if seed is None else START, seed or 0, AT_RESET)

    def _open(self) -> None:
        if not self._started:
            self._drive, self._observe_into = _machine_code(self.kernels)  # Only now: making an env compiles nothing.
        elif self._log.feeds:
            self._whole_log()
        self._chunks.clear()
        self._log.events.clear()
        TurnEnv._open(self)

    def _apply(self, move: Move) -> None:
        self._run(PLAY, *self._encode(move))

    def _redeal(self, seat: int, seed: int, events: list[Event]) -> list[Event]:
        self._state["seed"] = seed
        self._script = NO_SCRIPT
        events = self._reshuffle(seat, events)
        self._observation.fill(0)  # It held the true cards of the last seat to act.
        if self._playing:
            self._run(RESUME, 0, AT_RESET)
        return events

    def _set_log_aside(self) -> None:
        if self._log.feeds:
            self._whole_log()
            return
        if len(self._chunks) == _KEPT_CHUNKS:
            self._log.events.clear()  # The oldest chunk is about to go, and these are older still.
        self._chunks.append(self._take_entries().tobytes())

    def _take_entries(self) -> memoryview:
        """Empty the kernels' log. The view is good until the next step."""
        entries = self._written[: self._count[0] * _ENTRY_BYTES]
        self._count[0] = 0
        return entries

    def _whole_log(self) -> EventLog:
        while self._chunks:
            self._log.add(self._decode(_unpack(self._chunks.popleft())))
        if self._count[0]:
            self._log.add(self._decode(_unpack(self._take_entries())))
        return self._log

    def _copy_state(self) -> None:
        # Far quicker than `copy`, which goes field by field.
        self._state = np.frombuffer(bytearray(self._state.tobytes()), self._state.dtype)
        self._observation, self._mask = self._observation.copy(), self._mask.copy()
        self._attach()

    def _attach(self) -> None:
        """Make the parts that a copy neither shares nor pickles."""
        self._entries = np.empty(1, LOG)
        self._entries["enabled"] = True
        self._count, self._written = self._entries["count"].data, self._entries["entries"][0].view(np.uint8).data
        self._count[0] = 0
        self._chunks: deque[bytes] = deque(maxlen=_KEPT_CHUNKS)
        self._payment = np.zeros(len(self.possible_agents))
        if self._started:
            self._drive, self._observe_into = _machine_code(self.kernels)

    def __getstate__(self) -> dict[str, Any]:
        self._whole_log()
        rebuilt = ("_entries", "_count", "_written", "_chunks", "_payment", "_drive", "_observe_into")
        return {name: value for name, value in vars(self).items() if name not in rebuilt}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._copy_state()


@cache
def _machine_code(game: Any) -> tuple[Callable[..., tuple[int, bool]], Callable[..., None]]:
    table, state, log = (np.zeros(1, dtype) for dtype in (game.TABLE, game.STATE, LOG))
    observation, mask, rewards = (np.zeros(1, dtype) for dtype in (np.float32, np.int8, np.float64))
    return (
        bind(single_driver(game), table, state, log, NO_SCRIPT, observation, mask, rewards, PLAY, 0, 0),
        bind(observer(game), table, state, 0, observation),
    )
