"""The models of one tournament: their clients, their limits, and the trial call that comes first."""

import logging
import re
from concurrent.futures import ThreadPoolExecutor
from threading import Semaphore

from liarsarena.arena.config import ArenaConfig
from liarsarena.arena.schedule import Fixture
from liarsarena.baselines.llm import LLMAgent
from liarsarena.core.agent import Decision
from liarsarena.core.checks import unknown
from liarsarena.core.seeds import derive_seed
from liarsarena.core.text import printable
from liarsarena.llm.client import Model
from liarsarena.llm.errors import Refused
from liarsarena.llm.ledger import Ledger
from liarsarena.llm.prompts import Prompts
from liarsarena.llm.replies import content, tool_calls
from liarsarena.wrappers.memory import Memory

TRIAL_STEPS = 1000
_CALL_AS_TEXT = re.compile(r'<tool_call>|<function|\[TOOL_CALLS]|"(?:arguments|parameters|move)\\?"\s*:')


class Models:
    """Making this checks the keys, templates and tools, and sends nothing."""

    def __init__(self, config: ArenaConfig) -> None:
        self._config, self._players = config, config.model_players
        self.prompts = {name: Prompts(player.prompts) for name, player in self._players.items()}
        self._clients: dict[str, Model] = {}
        tools = self._sample().tools if self._players else {}
        for name, player in self._players.items():
            Model(player, name)
            for tool in () if player.tools == "all" else player.tools:
                if tool not in tools:
                    raise ValueError(f"{name}: {unknown('tool', tool, tools)}")

    def connect(self, ledger: Ledger) -> None:
        limits: dict[str, int] = {}
        for player in self._players.values():
            limits[player.server] = min(player.max_requests, limits.get(player.server, player.max_requests))
        slots = {server: Semaphore(limit) for server, limit in limits.items()}
        self._clients = {name: Model(p, name, ledger, slots[p.server]) for name, p in self._players.items()}

    def close(self) -> None:
        for client in self._clients.values():
            client.close()

    def agent(self, name: str, fixture: Fixture) -> LLMAgent:
        return LLMAgent(client=self._clients[name], templates=self.prompts[name], occasion=f"episode {fixture.episode}")

    def try_each(self) -> None:
        """Put one decision, on a deal of its own, to each model that differs from the others in how it is asked."""
        distinct = {p.model_dump_json(exclude={"name", "family"}): name for name, p in reversed(self._players.items())}
        with ThreadPoolExecutor(len(distinct) or 1) as pool:
            list(pool.map(self._try, reversed(distinct.values())))

    def _try(self, name: str) -> None:
        client, decision = self._clients[name], self._sample()
        was_tried = name in client.ledger.costs or name in client.ledger.unpriced
        choice = LLMAgent(client=client, templates=self.prompts[name], occasion=f"trial of {name}").act(decision)
        if choice.source == "default" and was_tried:  # The ledger's old answer: the server may be mended by now.
            choice = LLMAgent(client=client, templates=self.prompts[name]).act(decision)
        if choice.source != "default":
            return
        replies = [call["reply"] for call in choice.trace if call["reply"] is not None]
        as_text = [not tool_calls(reply) and _CALL_AS_TEXT.search(content(reply)) for reply in replies]
        if client.settings.mode == "tools" and replies and all(as_text):
            raise Refused(
                f"{name}: the server puts the tool call into the reply's text, so it runs no tool-call parser for this "
                'model: start it with one, or set mode = "json"'
            )
        other = "json" if client.settings.mode == "tools" else "tools"
        warning = (
            f'{name} failed its trial decision ({choice.trace[-1]["rejected"]}). mode = "{other}" may suit it better.'
        )
        logging.getLogger("liarsarena").warning("%s", printable(warning))

    def _sample(self) -> Decision:
        env = Memory(self._config.make_env())
        env.reset(seed=derive_seed(self._config.seed or 0, "trial"))
        for _ in range(TRIAL_STEPS):
            if env.is_over:
                env.reset()
            elif len(moves := env.legal_moves()) > 1:
                return env.decision()
            else:
                env.step(moves[0])
        raise ValueError("at these settings the game never offers a choice")
