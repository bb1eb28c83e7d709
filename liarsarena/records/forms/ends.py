"""The form of a record's first and last lines."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from liarsarena.core.env import Outcome
from liarsarena.core.forms import LARGEST
from liarsarena.core.seeds import SEED_RANGE
from liarsarena.core.settings import explain
from liarsarena.records.episode import Header

MOST_SEATS = 100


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
        raise ValueError(f"tags.{explain(error)}. liarsarena reads that tag, so give your own another name") from None


def check_header(header: Header) -> None:
    if len(header.players) > MOST_SEATS:
        raise ValueError(f"a record has at most {MOST_SEATS} players")
    if len(set(header.players)) < len(header.players):
        raise ValueError("two players have the same name")
    if header.seed is not None and not 0 <= header.seed < SEED_RANGE:
        raise ValueError(f"the seed must be from 0 to {SEED_RANGE - 1}")
    if header.game == "poker" and not isinstance(header.options.get("deals") or [], list):
        raise ValueError("options.deals must be a list")
    if header.tags:
        check_tags(header.tags)


def check_outcome(outcome: Outcome, seats: int) -> None:
    if not len(outcome.rewards) == len(outcome.places) == seats:
        raise ValueError(f"the result must have a reward and a place for each of {seats} players")
    if not all(abs(reward) <= LARGEST for reward in outcome.rewards):
        raise ValueError(f"the result's rewards must be numbers, of at most {LARGEST:.0e}")
    if not all(1 <= place <= len(outcome.places) for place in outcome.places):
        raise ValueError(f"the result's places must be from 1 to {len(outcome.places)}")
