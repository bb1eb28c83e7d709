"""One seat of any game as text, for RL on language models: a prompt and tools out, a tool call in, a reward at the end.

The arena's own agent plays the episode, on a thread that waits wherever it would have asked a server. So the prompts,
the tools and the checks on a reply are the arena's by construction.
"""

import copy
import json
import threading
import weakref
from collections.abc import Mapping
from queue import SimpleQueue
from typing import Any

import numpy as np

from liarsarena.core.agent import Agent, Decision
from liarsarena.core.checks import unknown
from liarsarena.core.drivers import MAX_EMPTY_EPISODES
from liarsarena.core.env import Outcome
from liarsarena.core.loop import checked_agent, play
from liarsarena.core.moves import Choice
from liarsarena.llm.agent import LLMAgent
from liarsarena.llm.client import Model
from liarsarena.llm.ledger import Call
from liarsarena.llm.replies import parse_json, read_call
from liarsarena.llm.settings import AgentSettings
from liarsarena.wrappers.memory import Memory
from liarsarena.wrappers.single_seat import LEARNER, NEVER_ACTS, Opponents, player_names, seated, table_for, unscripted

PLAYER_SETTINGS = ("mode", "tools", "max_tool_calls", "retries", "reasoning_limit", "prompts")
_NO_SERVER = {"model": LEARNER, "base_url": "http://127.0.0.1"}

Prompt = dict[str, Any]
"""`messages`, and `tools` or `response_format`: keyword arguments of a chat completion."""


class _Abandoned(BaseException):
    """Ends the thread of an episode that nobody will finish."""


class _Relay(Model):
    """A model whose replies come from `TextEnv.step`."""

    def __init__(self, settings: AgentSettings) -> None:
        super().__init__(settings)
        self.requests, self.replies = SimpleQueue[Prompt | Outcome | BaseException](), SimpleQueue[Call | None]()

    def ask(self, request: dict[str, Any], occasion: str | None = None, seconds: float = 0) -> Call:
        self.requests.put(copy.deepcopy(request))  # Trainers append to the messages that they are given.
        if (call := self.replies.get()) is None:
            raise _Abandoned
        return call | {"latency": 0.0, "seconds": 0.0, "outages": []}


class _Learner:
    def __init__(self, relay: _Relay) -> None:
        self._agent = LLMAgent(client=relay)
        self.reflect, self.defaults = self._agent.reflect, 0

    def act(self, decision: Decision) -> Choice:
        choice = self._agent.act(decision)
        self.defaults += choice.source == "default"
        return choice


class _Episode:
    """One episode, played on a thread of its own. The learner takes the seat that `opponents` leave."""

    def __init__(self, env: Any, settings: AgentSettings, opponents: Mapping[int, Agent], *start: Any) -> None:
        self.relay = _Relay(settings)
        self.learner = _Learner(self.relay)
        agents = [opponents.get(seat, self.learner) for seat in range(len(opponents) + 1)]
        self._release = weakref.finalize(self, self.relay.replies.put, None)
        self._release.atexit = False  # A thread that wakes while Python shuts down can abort it.
        self._thread = threading.Thread(target=_play, args=(self.relay, env, agents, *start), daemon=True)
        self._thread.start()

    def end(self) -> None:
        self._release()
        self._thread.join()


class TextEnv:
    """`TextEnv("poker", opponents=["tight"], max_hands=5)`, with Gymnasium's `reset` and `step`.

    `game` is a name, which the game's keyword arguments follow, or an env, bare or in our wrappers. A name gets the
    Memory wrapper, as in the arena. `player` holds any of PLAYER_SETTINGS, as a model's entry in arena.toml does.
    """

    def __init__(
        self,
        game: Any,
        opponents: Opponents = "random",
        seat: int = 0,
        *,
        player: Mapping[str, Any] | None = None,
        **settings: Any,
    ) -> None:
        self._is_named = isinstance(game, str)
        if settings and not self._is_named:
            raise ValueError(f"{next(iter(settings))} goes to the env when it is made, or pass the game's name")
        for name in (player or {}).keys() - PLAYER_SETTINGS:
            raise ValueError(unknown("player setting", name, PLAYER_SETTINGS))
        self.env: Any = Memory(table_for(game, opponents, **settings)) if self._is_named else game
        others = seated(self.env, opponents, seat)
        self.seat, self._settings = int(seat), AgentSettings.parse(_NO_SERVER | dict(player or {}))
        self._opponents = {index: checked_agent(one, self.env.game) for index, one in others.items()}
        self._names = player_names(others)
        self._episode: _Episode | None = None

    def reset(self, *, seed: int | None = None, options: Mapping[str, Any] | None = None) -> tuple[Prompt, Any]:
        """The first prompt. An episode that asks the seat nothing is passed over, and its reward is carried."""
        self._owed = 0.0
        for passed_over in range(MAX_EMPTY_EPISODES):
            self._abandon()
            named = {"players": self._names, **(options or {})}
            self._episode = _Episode(self.env, self._settings, self._opponents, seed, named)
            if not isinstance(news := self._wait(self._episode), Outcome):
                return news, {"passed_over": passed_over}
            self._owed += news.rewards[self.seat]
            seed, options = None, unscripted(self.env, options)
        raise ValueError(NEVER_ACTS)

    def step(self, reply: Any) -> tuple[Prompt | None, float, bool, bool, dict[str, Any]]:
        """Answer the prompt with an assistant message, its text, or one call as `{"name": ..., "arguments": ...}`.

        A bad reply is sent back with the reason, and after `retries` of them the seat makes the default move.
        """
        if (episode := self._episode) is None:
            raise RuntimeError("no episode is in play: call reset()")
        episode.relay.replies.put(read_call({"choices": [{"message": _as_message(reply)}]}, self._settings))
        if not isinstance(news := self._wait(episode), Outcome):
            return news, 0.0, False, False, {}
        info = {"place": news.places[self.seat], "defaults": episode.learner.defaults}
        return None, self._owed + news.rewards[self.seat], not news.truncated, news.truncated, info

    def close(self) -> None:
        self._abandon()
        self.env.close()

    def __getstate__(self) -> dict[str, Any]:
        if self._episode is not None:
            raise TypeError("a TextEnv cannot be copied in play: copy it between episodes, and give each the same seed")
        if self._is_named:
            return vars(self) | {"env": self.env.unwrapped.clone()}
        if hasattr(self.env, "reflections"):
            raise TypeError("a copy would lose the Memory, and with it part of each prompt: make another TextEnv")
        return vars(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if self._is_named:
            self.env = Memory(self.env)

    def _wait(self, episode: _Episode) -> Prompt | Outcome:
        if isinstance(news := episode.relay.requests.get(), dict):
            return news
        self._abandon()
        if isinstance(news, BaseException):
            raise news
        return news

    def _abandon(self) -> None:
        if self._episode is not None:
            self._episode.end()
            self._episode = None


def _play(relay: _Relay, *arguments: Any) -> None:
    try:
        relay.requests.put(play(*arguments))
    except BaseException as error:
        relay.requests.put(error)


def _as_message(reply: Any) -> Any:
    if hasattr(reply, "model_dump"):
        reply = reply.model_dump(exclude_none=True)
    if isinstance(reply, str):
        reply = {"content": reply}
    if isinstance(reply, Mapping) and ("arguments" in reply or "function" in reply):
        reply = {"tool_calls": [reply if "function" in reply else {"function": reply}]}
    # A whole completion, or a call's arguments alone, would pass for a silent model and train on default moves.
    if not isinstance(reply, Mapping) or not reply.keys() & {"role", "content", "tool_calls"}:
        raise ValueError(f"a reply is an assistant message, its text, or one tool call, not {reply!r:.80}")
    return parse_json(json.dumps({"role": "assistant", **reply}, default=_plain))


def _plain(value: Any) -> Any:
    if not isinstance(value, np.generic):
        raise ValueError(f"a reply holds only what JSON can, not {value!r:.80}")
    return value.item()
