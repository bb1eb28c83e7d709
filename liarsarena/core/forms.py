"""The form of the events that are the same in every game. It is checked both on making and on loading."""

from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, NotRequired

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from liarsarena.core.events import CONTEXT, DECISION, LIFETIME, NOTE, REFLECTION, TALK
from liarsarena.core.moves import Source
from liarsarena.core.settings import explain
from liarsarena.core.text import storable

MOST_ROUNDS = 10**9
LARGEST = 10**18
"""Of any amount or reward."""
DEEPEST = 100
"""Levels of nesting in a trace. The reader of records stops at 200."""

_NUMBER: Any = Annotated[float, Field(ge=-LARGEST, le=LARGEST)]


def whole(least: int, most: int) -> Any:
    return Annotated[int, Field(ge=least, le=most)]


def listed(item: Any, least: int, most: int) -> Any:
    return Annotated[list[item], Field(min_length=least, max_length=most)]


def optional(form: Any) -> Any:
    return NotRequired[form]


def fields(*, closed: bool = True, **forms: Any) -> Any:
    """The form of a JSON object."""
    return with_config(ConfigDict(extra="forbid" if closed else "ignore"))(TypedDict("Data", forms))  # type: ignore[operator]


@cache
def shared_forms(seats: int) -> Mapping[str, Any]:
    trace, text, after_round = optional(list[dict[str, Any]]), optional(str), whole(0, MOST_ROUNDS)
    amount, objects = optional(_NUMBER), optional(list[str])
    return {
        DECISION: fields(
            move=str, source=Source, amount=amount, objects=objects, reasoning=text, talk=text, trace=trace
        ),
        TALK: fields(text=str),
        NOTE: fields(closed=False, text=str, about=whole(0, seats - 1) | None, after_round=after_round),
        CONTEXT: fields(closed=False, recent=list[str], habits=dict[str, str], reasoning=list[str]),
        REFLECTION: fields(closed=False, after_round=after_round, trace=trace),
        LIFETIME: fields(closed=False, notebook=str | None, opinions=dict[str, str]),
    }


def check_aside(kind: str, data: dict[str, Any], seats: int) -> None:
    """Refuse an annotation that would make its record unreadable."""
    if kind == DECISION:
        raise ValueError("a decision is logged by its move: pass a Choice to step()")
    try:
        _checker(kind, seats).validate_python(data, strict=True)
    except ValidationError as error:
        raise ValueError(f"this is not the data of a {kind}: {explain(error)}") from None


def as_call(entry: Mapping[str, Any]) -> Mapping[str, Any]:
    """An entry of a trace, or nothing if it is an agent's own, which may give our fields other meanings."""
    return entry if _call().validator.isinstance_python(entry, strict=True) else {}


def storable_trace(trace: object) -> list[dict[str, Any]]:
    """A copy that a record can hold, or a ValueError."""
    if not isinstance(trace, tuple | list) or not all(isinstance(entry, Mapping) for entry in trace):
        raise ValueError(f"a trace is a tuple of dicts, not {trace!r:.80}")
    return storable_json(trace, DEEPEST)


def storable_json(value: Any, depth: int) -> Any:
    """A copy whose texts are all storable. Raises ValueError if it has more than `depth` levels."""
    if isinstance(value, str):
        return value if value.isascii() else storable(value)
    if not isinstance(value, list | tuple | Mapping):
        return value
    if not depth:
        raise ValueError("the data is nested too deeply")
    if isinstance(value, Mapping):
        return {
            storable(key) if isinstance(key, str) else key: storable_json(item, depth - 1)
            for key, item in value.items()
        }
    return [storable_json(item, depth - 1) for item in value]


@cache
def _checker(kind: str, seats: int) -> TypeAdapter[Any]:
    return TypeAdapter(shared_forms(seats).get(kind, dict[str, Any]))


@cache
def _call() -> TypeAdapter[Any]:
    call = fields(
        closed=False,
        **dict.fromkeys(("latency", "input_tokens", "output_tokens", "cost"), optional(_NUMBER | None)),
        model=optional(str),
        outages=optional(list[Any]),
        look_ups=optional(list[Any]),
        messages=optional(list[fields(closed=False, content=Any)]),  # type: ignore[misc]
        reply=optional(dict[str, Any] | None),
    )
    return TypeAdapter(call)
