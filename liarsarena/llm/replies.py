"""Reading what servers really send."""

import json
import re
from typing import Any

from liarsarena.core.forms import DEEPEST, storable_json
from liarsarena.llm.ledger import Call
from liarsarena.llm.settings import ModelSettings

# Some chat templates put the opening tag into the prompt, so that the reply holds only the closing one.
_THOUGHT = re.compile(r"\s*+(?:<think>|(?![{`]))(.*?)</think>", re.DOTALL)


def parse_json(text: str | bytes) -> Any:
    """JSON as a record can hold it: half of a surrogate pair becomes `?`, and NaN becomes null. Raises ValueError."""
    try:
        # Half of the depth is left for the trace around it.
        return storable_json(json.loads(text, parse_constant=lambda _: None, strict=False), DEEPEST // 2)
    except RecursionError:
        raise ValueError("nested too deeply") from None


def complaint(body: Any) -> str:
    """The server's own words for an error."""
    while isinstance(body, dict) and (inner := body.get("error") or body.get("message") or body.get("detail")):
        body = inner
    return " ".join(str(body).split())[:500]


def read_call(body: Any, settings: ModelSettings) -> Call:
    """A completion as an entry of a trace. Raises ValueError, in the server's words, if the body holds none."""
    choices = body.get("choices") if isinstance(body, dict) else None
    choice = _object(choices[0]) if isinstance(choices, list) and choices else {}
    message = choice.get("message")
    if not isinstance(message, dict) or choice.get("error") or choice.get("finish_reason") == "error":
        raise ValueError(f"no reply in the answer: {complaint(choice if choice.get('error') else body)}")
    usage = _object(body.get("usage"))
    tokens_in, tokens_out = _count(usage.get("prompt_tokens")), _count(usage.get("completion_tokens"))
    if tokens_in == 0:  # No prompt is empty: the server does not count.
        tokens_in = tokens_out = None
    if tokens_in is not None and tokens_out is not None:  # Some servers count thinking only in the total.
        tokens_out = max(tokens_out, (_count(usage.get("total_tokens")) or 0) - tokens_in)
    cached = _count(_object(usage.get("prompt_tokens_details")).get("cached_tokens")) or 0
    cost = settings.cost(tokens_in, tokens_out, cached)
    if cost is None and isinstance(usage.get("cost"), int | float):
        cost = float(usage["cost"])
    call = {"model": settings.model, "reply": message, "finish_reason": choice.get("finish_reason")}
    inline = _THOUGHT.match(_text(message.get("content")))
    if thinking := _text(message.get("reasoning_content") or message.get("reasoning") or (inline and inline[1])):
        call["thinking"] = thinking
    return call | {"input_tokens": tokens_in, "output_tokens": tokens_out, "cost": cost}


def content(message: dict[str, Any]) -> str:
    """The message's text, less any thinking at its start."""
    text = _text(message.get("content"))
    return text[thought.end() :] if (thought := _THOUGHT.match(text)) else text


def tool_calls(message: dict[str, Any]) -> list[dict[str, Any]]:
    """The message's calls, each with an id, a name and arguments, whatever the server left out."""
    calls = message.get("tool_calls")
    return [
        call
        | {"id": call.get("id") or f"call{index:05}", "type": "function"}
        | {"function": {"name": "", "arguments": "{}"} | _object(call.get("function"))}
        for index, call in enumerate(map(_object, calls if isinstance(calls, list) else ()))
    ]


def arguments(given: Any) -> dict[str, Any]:
    """A call's arguments, sent as an object or as the text of one. Raises ValueError."""
    try:
        value = parse_json(given.strip() or "{}") if isinstance(given, str) else given
    except ValueError as error:
        raise ValueError(f"that is not valid JSON ({error})") from None
    if not isinstance(value, dict):
        raise ValueError("that is not a JSON object")
    return value


def echo(message: dict[str, Any]) -> dict[str, Any]:
    """The message to send back: whole, since some servers want their own fields again, but in a form that all take."""
    calls = tool_calls(message)
    for call in calls:
        given = call["function"]["arguments"]
        try:
            parsed = arguments(given)
            call["function"]["arguments"] = given if isinstance(given, str) and given.strip() else json.dumps(parsed)
        except ValueError:
            call["function"]["arguments"] = "{}"  # Servers parse the history, and would fail on it for ever.
    whole = {name: part for name, part in message.items() if name != "tool_calls"} | {"role": "assistant"}
    return whole | ({"tool_calls": calls} if calls else {"content": message.get("content") or "(no reply)"})


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _count(value: Any) -> int | None:
    return value if isinstance(value, int) and value >= 0 else None


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "".join(_text(_object(part).get("text")) for part in value)
    return value if isinstance(value, str) else ""
