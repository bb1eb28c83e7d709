"""The forms that a model fills in. One schema serves as a tool's parameters and as a response format."""

import inspect
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Generic, NamedTuple, TypeVar, get_type_hints

from pydantic import ConfigDict, ValidationError, create_model

from liarsarena.core.agent import Notes, Reflection, Tool
from liarsarena.core.checks import unknown
from liarsarena.core.env import MAX_TALK
from liarsarena.core.menu import Menu
from liarsarena.core.moves import Choice
from liarsarena.core.settings import explain

T = TypeVar("T")

LONGEST_ENUM = 200
LONGEST_BOUND = 1500
"""Servers turn a schema into a grammar, and refuse a much longer `maxLength`, or enum, than these."""


class Form(NamedTuple, Generic[T]):
    name: str
    description: str
    schema: dict[str, Any]
    read: Callable[[dict[str, Any]], T]
    """From the model's arguments to their meaning. The message of a ValueError goes back to the model."""

    def as_tool(self) -> dict[str, Any]:
        function = {"name": self.name, "description": self.description, "parameters": self.schema}
        return {"type": "function", "function": function}


class TooLong(ValueError):
    """Notes over the limit, which are sent back only once."""


def record(fields: dict[str, Any], optional: tuple[str, ...] = ()) -> dict[str, Any]:
    required = [name for name in fields if name not in optional]
    return {"type": "object", "properties": fields, "required": required, "additionalProperties": False}


def move_form(menu: Menu, has_talk: bool, reasoning_limit: int) -> Form[Choice]:
    move: dict[str, Any] = {"type": "string", "description": "One of the legal moves, exactly as listed."}
    if len(menu.moves) <= LONGEST_ENUM:
        move["enum"] = list(menu.moves)
    fields = {"reasoning": _prose("Why, in a few sentences. Nobody else sees it.", reasoning_limit), "move": move}
    if amounts := menu.amounts:
        description = "For a move that lists a range. Any other move ignores it."
        fields["amount"] = {"type": "integer", "minimum": amounts[0], "maximum": amounts[1], "description": description}
    if has_talk:
        description = "What you say or do at the table, or empty. Everybody sees it."
        fields["talk"] = _prose(description, min(MAX_TALK, reasoning_limit))

    def read(given: dict[str, Any]) -> Choice:
        if "move" not in given:
            raise ValueError(f"the field 'move' is missing: {menu.advice}")
        talk = (_text(given, "talk") or "")[:MAX_TALK] if has_talk else ""
        return Choice(menu.pick(given["move"], given.get("amount")), _text(given, "reasoning") or "", talk)

    return Form("act", "Make your move.", record(fields), read)


def notes_form(reflection: Reflection) -> Form[Notes]:
    subjects, limit = reflection.subjects, reflection.limit
    share = limit // len(reflection.names) if subjects else limit
    fields = {
        "rewrite": {"type": "boolean", "description": "Whether to replace your notebook."},
        "notebook": _bounded(share) | {"description": "The whole new notebook, if you rewrite it, or else empty."},
    }
    if subjects:
        description = "For each player, your whole new opinion as text, or empty to keep the one that you have."
        fields["opinions"] = record(dict.fromkeys(subjects, _bounded(share))) | {"description": description}

    def read(given: dict[str, Any]) -> Notes:
        if not given.keys() & fields.keys():
            raise ValueError(f"the fields are {', '.join(fields)}")
        notebook = _text(given, "notebook")
        rewrite = given.get("rewrite", bool(notebook))
        opinions = (given.get("opinions") or {}) if subjects else {}
        if not isinstance(rewrite, bool) or not isinstance(opinions, dict):
            raise ValueError("'rewrite' must be true or false" + ", and 'opinions' an object" * bool(subjects))
        if strangers := [alias for alias in opinions if alias not in subjects]:
            raise ValueError(unknown("player", strangers[0][:80], subjects))
        notes = Notes(
            notebook if rewrite else None, {name: text for name in opinions if (text := _text(opinions, name))}
        )
        if (size := reflection.notes.revised(notes).size) > max(limit, reflection.notes.size):
            raise TooLong(f"your notes would hold {size:,} characters, and the limit is {limit:,}: shorten them")
        return notes

    return Form("write_notes", "Revise your notes, or keep them.", record(fields), read)


def tool_form(name: str, tool: Tool) -> Form[str]:
    """A look-up, described by its docstring and its signature."""
    description, schema, parameters = _describe(getattr(tool, "__func__", tool), inspect.ismethod(tool))

    def read(given: dict[str, Any]) -> str:
        try:
            checked = parameters.model_validate({name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            raise ValueError(explain(error)) from None
        return str(tool(**dict(checked)))

    return Form(name, description, schema, read)


@lru_cache(64)
def _describe(function: Callable[..., Any], is_method: bool) -> tuple[str, dict[str, Any], Any]:
    hints = get_type_hints(function, include_extras=True)
    fields: dict[str, Any] = {
        name: (hints.get(name, str), ... if parameter.default is parameter.empty else parameter.default)
        for name, parameter in list(inspect.signature(function).parameters.items())[is_method:]
    }
    parameters = create_model("arguments", __config__=ConfigDict(extra="forbid"), **fields)
    schema = parameters.model_json_schema()
    for part in (schema, *schema["properties"].values()):
        part.pop("title", None)
        if part.get("type") == "string" and "enum" not in part:
            part.setdefault("maxLength", 100)
    return " ".join((function.__doc__ or "").split()), schema, parameters


def _prose(description: str, limit: int) -> dict[str, Any]:
    """The limit is given in words too, since a grammar cuts the text off without warning."""
    return _bounded(limit) | {"description": f"{description} At most {limit:,} characters."}


def _bounded(limit: int) -> dict[str, Any]:
    return {"type": "string"} | ({"maxLength": limit} if limit <= LONGEST_BOUND else {})


def _text(given: dict[str, Any], name: str) -> str | None:
    if not isinstance(given.get(name), str | None):
        raise ValueError(f"the field {name!r} must be text")
    return given.get(name)
