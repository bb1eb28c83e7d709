"""Decisions as conversations for fine-tuning, in the chat format of OpenAI's API."""

import json
from collections.abc import Container, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from liarsarena.analysis.exports.reruns import Rows, turns
from liarsarena.core.env import GameEnv
from liarsarena.core.events import DECISION, Event, decided
from liarsarena.core.forms import as_call
from liarsarena.core.menu import Menu, is_sized
from liarsarena.llm.conversation import instructions
from liarsarena.llm.forms import move_form
from liarsarena.llm.prompts import Prompts
from liarsarena.llm.replies import content, echo
from liarsarena.llm.settings import AgentSettings
from liarsarena.records.episode import Episode
from liarsarena.records.whole_files import new_file

Chat = dict[str, Any]

_REASONING_LIMIT = AgentSettings.model_fields["reasoning_limit"].default


def write(episodes: Sequence[Episode], path: Path, players: Container[str]) -> str:
    """One `.jsonl` file with a line for each move that a player chose itself."""
    with new_file(path, ".jsonl") as file:
        rows = Rows(episodes, partial(_chats, players=players, prompts=Prompts()))
        file.writelines(to_json(chat) + b"\n" for chat in rows)
    return rows.summary(path)


def _chats(_: int, episode: Episode, players: Container[str], prompts: Prompts) -> list[Chat]:
    def is_wanted(event: Event) -> bool:
        is_chosen = event.kind == DECISION and event.data["source"] == "agent"
        return is_chosen and episode.header.players[event.seat or 0] in players

    decisions = list(filter(is_wanted, episode.events))
    if all(map(_has_conversation, decisions)):
        return [_as_held(event.data["trace"]) for event in decisions]
    return [
        _as_held(event.data["trace"]) if _has_conversation(event) else _as_if_asked(env, event, prompts)
        for env, event in turns(episode)
        if is_wanted(event)
    ]


def _has_conversation(decision: Event) -> bool:
    trace = decision.data.get("trace")
    return bool(trace) and all("messages" in call and "reply" in call for call in map(as_call, trace or ()))


def _as_held(trace: Sequence[Mapping[str, Any]]) -> Chat:
    """What a model was sent and what it answered, less each rejected reply and the refusal that followed."""
    messages, was_rejected = [], False
    for call in trace:
        if not was_rejected:
            messages += call["messages"]
        if not (was_rejected := "rejected" in call):
            messages.append(_answer(call["reply"]))
    return {"messages": messages} | ({"tools": trace[0]["tools"]} if "tools" in trace[0] else {})


def _as_if_asked(env: GameEnv, event: Event, prompts: Prompts) -> Chat:
    """The prompt that a model without memory gets in this seat, answered with the recorded move."""
    decision, choice = env.decision(), decided(event)
    menu, move = Menu(decision.legal_moves), env.resolve(choice)
    form = move_form(menu, env.has_talk, _REASONING_LIMIT)
    alike = {
        key: listed for key, listed in menu.moves.items() if (listed.name, listed.objects) == (move.name, move.objects)
    }
    key = min(alike, key=lambda key: alike[key].id != move.id)
    given: dict[str, Any] = {"reasoning": choice.reasoning, "move": key}
    if menu.amounts:  # The form asks for one even where the move ignores it.
        given["amount"] = move.amount if is_sized(alike[key]) else menu.amounts[0]
    if env.has_talk:
        given["talk"] = choice.talk
    function = {"name": form.name, "arguments": json.dumps(given, ensure_ascii=False)}
    messages = prompts.decision(decision, menu, instructions("tools", form))
    return {"messages": [*messages, _answer({"tool_calls": [{"function": function}]})], "tools": [form.as_tool()]}


def _answer(reply: dict[str, Any]) -> dict[str, Any]:
    """A reply with only the standard fields, and without the thinking."""
    calls = [{name: call[name] for name in ("id", "type", "function")} for call in echo(reply).get("tool_calls", ())]
    return {"role": "assistant", "content": content(reply)} | ({"tool_calls": calls} if calls else {})
