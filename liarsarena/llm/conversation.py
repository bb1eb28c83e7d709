"""Getting a model to fill in one form: its look-ups, its bad replies, and the trace of it all."""

import json
import math
import re
from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from liarsarena.core.checks import unknown
from liarsarena.llm.client import Model
from liarsarena.llm.forms import Form, TooLong, record
from liarsarena.llm.ledger import Call
from liarsarena.llm.replies import arguments, content, echo, tool_calls

T = TypeVar("T")

LOOK_UP = "look_up"
"""In `json` mode, the field that asks for a look-up in place of an answer."""
CUT_ECHO = 500
"""Characters sent back of a reply that was cut off. Whole, it may fill the context, and then no retry is ever taken."""
_FENCE = re.compile(r"\s*```(?:json)?(.*)```\s*", re.DOTALL)


class Conversation(Generic[T]):
    """`answer()` gives what the form reads from the first good reply, or None. `trace` then holds every call."""

    def __init__(
        self,
        model: Model,
        messages: Sequence[dict[str, Any]],
        form: Form[T],
        look_ups: Sequence[Form[str]] = (),
        max_look_ups: int = 0,
        occasion: str | None = None,
    ) -> None:
        self.trace: list[Call] = []
        self._model, self._form, self._occasion = model, form, occasion
        self._is_json = model.settings.mode == "json"
        self._look_ups, self._allowance = {tool.name: tool for tool in look_ups}, max_look_ups
        self._messages = list(messages)
        self._results: dict[int, str] = {}

    def answer(self) -> T | None:
        settings, recorded = self._model.settings, 0
        seconds, retries, was_too_long = settings.shot_clock or math.inf, settings.retries, False
        while True:
            offer = self._offer()
            call = self._model.ask({"messages": self._messages, **offer}, self._occasion, seconds)
            call = {"messages": self._messages[recorded:], **({} if self.trace else offer), **call}
            self.trace.append(call)
            seconds -= call["seconds"]
            if call["reply"] is None or seconds < 0:
                call["rejected"] = f"the shot clock of {settings.shot_clock:g} s ran out"
                return None
            self._results, fault = {}, ""
            try:
                if (answer := self._read(call)) is not None:
                    return answer
            except ValueError as error:
                call["rejected"] = fault = str(error)
                if not retries or (was_too_long and isinstance(error, TooLong)):
                    return None
                retries, was_too_long = retries - 1, was_too_long or isinstance(error, TooLong)
            was_cut = call["finish_reason"] == "length"
            reply = {"content": content(call["reply"])[:CUT_ECHO]} if was_cut else call["reply"]
            self._messages = [*self._messages, echo(reply)]
            recorded = len(self._messages)
            self._messages += self._responses(reply, fault)

    def _offer(self) -> dict[str, Any]:
        look_ups = list(self._look_ups.values()) if self._allowance else []
        if not self._is_json:
            return {"tools": [self._form.as_tool(), *(tool.as_tool() for tool in look_ups)]}
        schema = self._form.schema
        if look_ups:
            choices = [record({"tool": {"enum": [tool.name]}, "arguments": tool.schema}) for tool in look_ups]
            schema = schema | {"properties": schema["properties"] | {LOOK_UP: {"anyOf": [{"type": "null"}, *choices]}}}
        return {"response_format": {"type": "json_schema", "json_schema": {"name": self._form.name, "schema": schema}}}

    def _read(self, call: Call) -> T | None:
        """The answer, or None after look-ups. Raises ValueError on a bad reply."""
        if call["finish_reason"] == "length":
            raise ValueError("your reply was cut off by the length limit: be briefer")
        wanted = self._wanted(call["reply"])
        answers = [arguments(given) for name, given in wanted if name == self._form.name]
        if any(answer != answers[0] for answer in answers):
            raise ValueError(f"you called {self._form.name} more than once: call it once")
        if answers:
            return self._form.read(answers[0])
        if not wanted:
            raise ValueError(f"you called no tool, and text is never read as an answer: call {self._form.name}")
        for name, _ in wanted:
            if name not in self._look_ups:
                raise ValueError(unknown("tool", name[:80], [self._form.name, *self._look_ups]))
        if not self._allowance:
            raise ValueError("you have no look-ups left: answer now")
        for index, (name, given) in enumerate(wanted[: self._allowance]):
            self._allowance -= 1
            try:
                self._results[index] = self._look_ups[name].read(arguments(given))
            except ValueError as error:
                self._results[index] = f"Error: {error}"
        if not self._allowance:
            self._results[len(self._results) - 1] += "\n\nThat was your last look-up: answer now."
        call["look_ups"] = [name for name, _ in wanted[: len(self._results)]]
        return None

    def _wanted(self, reply: dict[str, Any]) -> list[tuple[str, Any]]:
        """The name and arguments of each call that the reply makes."""
        if not self._is_json:
            return [(str(call["function"]["name"]), call["function"]["arguments"]) for call in tool_calls(reply)]
        text = content(reply)
        given = arguments(fenced[1] if (fenced := _FENCE.fullmatch(text)) else text)
        look_up = given.pop(LOOK_UP, None)
        if isinstance(look_up, dict) and look_up.get("tool"):
            return [(str(look_up["tool"]), look_up.get("arguments") or {})]
        return [(self._form.name, given)]

    def _responses(self, reply: dict[str, Any], fault: str) -> list[dict[str, Any]]:
        refusal = f"Not accepted: {fault}. Try again." if fault else "You have no look-ups left: answer now."
        if calls := tool_calls(reply):
            return [
                {"role": "tool", "tool_call_id": call["id"], "content": self._results.get(index, refusal)}
                for index, call in enumerate(calls)
            ]
        return [{"role": "user", "content": self._results.get(0, refusal)}]


def instructions(mode: str, form: Form[Any], look_ups: Sequence[Form[str]] = (), max_look_ups: int = 0) -> str:
    """How to answer. In `json` mode this spells out the fields, since a schema may never reach the model."""
    allowance = f"up to {max_look_ups} look-up{'s' * (max_look_ups > 1)}"
    if mode == "tools":
        first = f" You may first make {allowance} with the other tools." if look_ups else ""
        return f"Answer by calling {form.name}.{first}"
    lines = ["Answer with one JSON object that has these fields:"]
    for name, field in form.schema["properties"].items():
        keys = f" with the keys {json.dumps(list(field['properties']))}" if "properties" in field else ""
        lines.append(f"- {name} ({field['type']}{keys}): {field.get('description', '')}".rstrip(": "))
    if look_ups:
        lines.append(
            f'You may first make {allowance}. To make one, add "{LOOK_UP}": {{"tool": ..., "arguments": {{...}}}}, '
            "and the rest of that reply is ignored. The tools:"
        )
        lines += [f"- {tool.name}({', '.join(tool.schema['properties'])}): {tool.description}" for tool in look_ups]
    return "\n".join(lines)
