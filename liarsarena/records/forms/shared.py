"""The forms that are the same in every game."""

from typing import Annotated, Any, NotRequired

from pydantic import BaseModel, ConfigDict, Discriminator, Field, Tag, ValidationError, with_config
from typing_extensions import TypedDict

from liarsarena.core.env import Outcome
from liarsarena.core.events import CONTEXT, DECISION, LIFETIME, NOTE, REFLECTION, TALK
from liarsarena.core.moves import Source
from liarsarena.core.seeds import SEED_RANGE
from liarsarena.core.settings import explain
from liarsarena.records.episode import Header

MOST_SEATS = 100
MOST_ROUNDS = 10**9
LARGEST = 10**18
"""Of any amount or reward."""
ANYWHERE = frozenset({NOTE, CONTEXT, REFLECTION, LIFETIME})
"""Kinds that may come between rounds too."""


def whole(least: int, most: int) -> Any:
    return Annotated[int, Field(ge=least, le=most)]


def listed(item: Any, least: int, most: int) -> Any:
    return Annotated[list[item], Field(min_length=least, max_length=most)]


def optional(form: Any) -> Any:
    return NotRequired[form]


def fields(*, closed: bool = True, **forms: Any) -> Any:
    """The form of a JSON object."""
    return with_config(ConfigDict(extra="forbid" if closed else "ignore"))(TypedDict("Data", forms))  # type: ignore[operator]


def forms(seats: int) -> dict[str, Any]:
    figure = optional(Annotated[float, Field(ge=-LARGEST, le=LARGEST)] | None)
    call = fields(
        closed=False,
        **dict.fromkeys(("latency", "input_tokens", "output_tokens", "cost"), figure),
        model=optional(str),
        outages=optional(list[Any]),
        look_ups=optional(list[Any]),
        messages=optional(list[fields(closed=False, content=Any)]),  # type: ignore[misc]
        reply=optional(dict[str, Any] | None),
    )
    entry: Any = _tagged(call, "call") | _tagged(dict[str, Any], "own")
    entry = Annotated[entry, Discriminator(_entry_kind)]
    trace, text, after_round = optional(list[entry]), optional(str), whole(0, MOST_ROUNDS)
    amount, objects = optional(whole(-LARGEST, LARGEST)), optional(list[str])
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


def _tagged(form: Any, tag: str) -> Any:
    return Annotated[form, Tag(tag)]


def _entry_kind(entry: Any) -> str:
    """An agent may put entries of its own in a trace, which nothing reads."""
    is_call = isinstance(entry, dict) and ("latency" in entry or ("messages" in entry and "reply" in entry))
    return "call" if is_call else "own"


class _Entrant(BaseModel):
    name: str


class _Tags(BaseModel):
    """Those that we read. The rest are the maker's own."""

    model_config = ConfigDict(strict=True, defer_build=True)

    planned: Annotated[int, Field(ge=0, le=LARGEST)] = 0
    baseline: str | None = None
    entrants: list[_Entrant] = []
    verbatim_rounds: dict[Annotated[str, Field(pattern=r"^[0-9]{1,9}$")], Any] = {}
    other_fields: dict[str, Any] = {}


def check_tags(tags: dict[str, Any]) -> None:
    try:
        _Tags.model_validate(tags)
    except ValidationError as error:
        raise ValueError(f"tags.{explain(error)}") from None


def check_header(header: Header) -> None:
    if len(header.players) > MOST_SEATS:
        raise ValueError(f"a record has at most {MOST_SEATS} players")
    if len(set(header.players)) < len(header.players):
        raise ValueError("two players have the same name")
    if header.seed is not None and not 0 <= header.seed < SEED_RANGE:
        raise ValueError(f"the seed must be from 0 to {SEED_RANGE - 1}")
    if not isinstance(header.options.get("deals") or [], list):
        raise ValueError("options.deals must be a list")
    check_tags(header.tags)


def check_outcome(outcome: Outcome) -> None:
    if not all(abs(reward) <= LARGEST for reward in outcome.rewards):
        raise ValueError(f"the result's rewards must be numbers, of at most {LARGEST:.0e}")
    if not all(1 <= place <= len(outcome.places) for place in outcome.places):
        raise ValueError(f"the result's places must be from 1 to {len(outcome.places)}")
