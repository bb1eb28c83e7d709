"""One seat of any game as text, for RL on language models: a prompt and tools out, a tool call in, a reward at the end.

The arena's own agent plays the episode, on a thread that waits wherever it would have asked a server. So the prompts,
the tools and the checks on a reply are the arena's by construction.
"""

import copy
import json
import threading
import weakref
from collections.abc import Mapping
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, NamedTuple

from liarsarena.core.agent import Decision
from liarsarena.core.checks import unknown
from liarsarena.core.drivers import MAX_EMPTY_EPISODES
from liarsarena.core.env import Outcome
from liarsarena.core.loop import agent_name, checked_agent, distinct_names, play
from liarsarena.core.moves import Choice
from liarsarena.llm.agent import LLMAgent
from liarsarena.llm.client import Model
from liarsarena.llm.ledger import Call
from liarsarena.llm.replies import parse_json, read_call
from liarsarena.llm.settings import AgentSettings
from liarsarena.wrappers.memory import Memory
from liarsarena.wrappers.single_seat import NEVER_ACTS, Opponents, seated, table_for, unscripted

PLAYER_SETTINGS = ("mode", "tools", "max_tool_calls", "retries", "reasoning_limit", "prompts")
LEARNER = "learner"
_NO_SERVER = {"model": LEARNER, "base_url": "http://127.0.0.1"}

Prompt = dict[str, Any]
"""`messages`, and `tools` or `response_format`: keyword arguments of a chat completion."""


class _Abandoned(BaseException):
    """Ends the thread of an episode that nobody will finish."""


class _End(NamedTuple):
    outcome: Outcome | None
    error: BaseException | None = None


class _Relay(Model):
    """A model whose replies come from `TextEnv.step`."""

    def __init__(self, settings: AgentSettings) -> None:
        super().__init__(settings)
        self.requests, self.replies = SimpleQueue[Prompt | _End](), SimpleQueue[Call | None]()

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
        if settings and not isinstance(game, str):
            raise ValueError(f"{next(iter(settings))} goes to the env when it is made, or pass the game's name")
        for name in (player or {}).keys() - PLAYER_SETTINGS:
            raise ValueError(unknown("player setting", name, PLAYER_SETTINGS))
        self.env: Any = Memory(table_for(game, opponents, **settings)) if isinstance(game, str) else game
        self.seat, self._settings = seat, AgentSettings.parse(_NO_SERVER | dict(player or {}))
        others = seated(opponents, seat, len(self.env.possible_agents))
        self._opponents = {index: checked_agent(one, self.env.game) for index, one in others.items()}
        self._names = distinct_names(agent_name(others.get(index, LEARNER)) for index in range(len(others) + 1))
        self._thread: threading.Thread | None = None

    def reset(self, *, seed: int | None = None, options: Mapping[str, Any] | None = None) -> tuple[Prompt, Any]:
        """The first prompt. An episode that asks the seat nothing is passed over, and its reward is carried."""
        self._owed = 0.0
        for _ in range(MAX_EMPTY_EPISODES):
            self._start(seed, {"players": self._names, **(options or {})})
            if not isinstance(news := self._wait(), Outcome):
                return news, {}
            self._owed += news.rewards[self.seat]
            seed, options = None, unscripted(self.env, options)
        raise ValueError(NEVER_ACTS)

    def step(self, reply: Any) -> tuple[Prompt | None, float, bool, bool, dict[str, Any]]:
        """Answer the prompt with an assistant message, its text, or one call as `{"name": ..., "arguments": ...}`.

        A bad reply is sent back with the reason, and after `retries` of them the seat makes the default move.
        """
        if self._thread is None:
            raise RuntimeError("no episode is in play: call reset()")
        self._relay.replies.put(read_call({"choices": [{"message": _as_message(reply)}]}, self._settings))
        if not isinstance(news := self._wait(), Outcome):
            return news, 0.0, False, False, {}
        info = {"place": news.places[self.seat], "defaults": self._learner.defaults}
        return None, self._owed + news.rewards[self.seat], not news.truncated, news.truncated, info

    def close(self) -> None:
        self._abandon()
        self.env.close()

    def _start(self, seed: int | None, options: dict[str, Any]) -> None:
        self._abandon()
        self._relay = _Relay(self._settings)
        self._learner = _Learner(self._relay)
        agents = [self._opponents.get(index, self._learner) for index in range(len(self._names))]
        self._release = weakref.finalize(self, self._relay.replies.put, None)
        self._release.atexit = False  # A thread that wakes while Python shuts down can abort it.
        self._thread = threading.Thread(target=_play, args=(self._relay, self.env, agents, seed, options), daemon=True)
        self._thread.start()

    def _wait(self) -> Prompt | Outcome:
        if not isinstance(news := self._relay.requests.get(), _End):
            return news
        self._abandon()
        if news.outcome is None:
            raise news.error or AssertionError
        return news.outcome

    def _abandon(self) -> None:
        if self._thread is not None:
            self._release()
            self._thread.join()
            self._thread = None


def _play(relay: _Relay, *arguments: Any) -> None:
    try:
        with suppress(_Abandoned):
            relay.requests.put(_End(play(*arguments)))
    except BaseException as error:
        relay.requests.put(_End(None, error))


def _as_message(reply: Any) -> Any:
    if hasattr(reply, "model_dump"):
        reply = reply.model_dump(exclude_none=True)
    if isinstance(reply, str):
        reply = {"content": reply}
    if not isinstance(reply, Mapping):
        raise ValueError(f"a reply is an assistant message, its text, or one tool call, not {reply!r:.80}")
    if "arguments" in reply or "function" in reply:
        reply = {"tool_calls": [reply if "function" in reply else {"function": reply}]}
    return parse_json(json.dumps({"role": "assistant", **reply}))
