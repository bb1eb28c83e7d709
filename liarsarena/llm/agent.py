"""A language model as a player of any game."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from liarsarena.core.agent import Decision, Notes, Reflection, Tool
from liarsarena.core.checks import unknown
from liarsarena.core.menu import Menu
from liarsarena.core.moves import DEFAULT_MOVE, Choice
from liarsarena.llm.client import Model
from liarsarena.llm.conversation import Conversation, instructions
from liarsarena.llm.forms import Form, move_form, notes_form, tool_form
from liarsarena.llm.ledger import Call
from liarsarena.llm.prompts import Prompts
from liarsarena.llm.settings import AgentSettings


class LLMAgent:
    """`LLMAgent(model="qwen3", base_url="http://127.0.0.1:8000/v1")`. `AgentSettings` lists the keyword arguments.

    It keeps nothing between decisions. Under the Memory wrapper it has memory, notes and tools. The arena passes in
    a shared `client` and `templates`, and the `occasion` under which the client's ledger keeps its replies.
    """

    uses_memory = True
    is_remote = True

    def __init__(
        self,
        name: str = "",
        *,
        client: Model | None = None,
        templates: Prompts | None = None,
        occasion: str | None = None,
        **settings: Any,
    ) -> None:
        self.settings = AgentSettings.parse(client.settings if client else settings)
        self.client = client or Model(self.settings, name)
        self.name = name or self.client.name
        self.prompts = templates or Prompts(self.settings.prompts)
        self._occasion = occasion

    def act(self, decision: Decision) -> Choice:
        settings, menu = self.settings, Menu(decision.legal_moves)
        if len(menu.moves) == 1 and not menu.amounts and not decision.game.has_talk:
            return Choice(decision.legal_moves[0], source="forced")
        form = move_form(menu, decision.game.has_talk, settings.reasoning_limit)
        look_ups = self._look_ups(decision.tools)
        how = instructions(settings.mode, form, look_ups, settings.max_tool_calls)
        messages = self.prompts.decision(decision, menu, how)
        exchange = Conversation(self.client, messages, form, look_ups, settings.max_tool_calls, self._at(decision.seed))
        return replace(
            exchange.answer() or Choice(DEFAULT_MOVE, source="default"), trace=self._labelled(exchange.trace)
        )

    def reflect(self, reflection: Reflection) -> Notes:
        if not reflection.limit:
            return Notes()
        form = notes_form(reflection)
        messages = self.prompts.reflection(reflection, instructions(self.settings.mode, form))
        exchange = Conversation(self.client, messages, form, occasion=self._at(reflection.seed))
        return replace(exchange.answer() or Notes(), trace=self._labelled(exchange.trace))

    def _look_ups(self, tools: Mapping[str, Tool]) -> list[Form[str]]:
        wanted = tools if self.settings.tools == "all" else self.settings.tools
        for name in wanted:
            if tools and name not in tools:
                raise ValueError(f"{self.name}: {unknown('tool', name, tools)}")
        return [tool_form(name, tools[name]) for name in tools if name in wanted and self.settings.max_tool_calls]

    def _at(self, seed: int) -> str | None:
        return self._occasion and f"{self._occasion}, {seed}"

    def _labelled(self, trace: list[Call]) -> tuple[Call, ...]:
        return (trace[0] | {"prompts": self.prompts.label}, *trace[1:])
