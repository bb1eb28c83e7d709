"""One PHH hand, parsed into whole chips, cards and steps."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from liarsarena.cards.notation import parse_cards, split_cards
from liarsarena.envs.poker.state import MAX_CHIPS, MAX_SEATS

MAX_DECIMALS = 8
MAX_ACTIONS = 10_000
MAX_ACTION_TEXT = 200
"""Characters, less the comment."""

_Plain = AfterValidator(lambda amount: int(amount) if amount.is_integer() else amount)
Amount = Annotated[float, Field(ge=-MAX_CHIPS, le=MAX_CHIPS), _Plain]
Ante = Annotated[float, Field(ge=0, le=MAX_CHIPS), _Plain]
Positive = Annotated[float, Field(gt=0, le=MAX_CHIPS), _Plain]


class Fields(BaseModel):
    """The fields that a replay needs. The rest are kept as they are."""

    model_config = ConfigDict(extra="allow")

    antes: list[Ante]
    blinds_or_straddles: list[Amount]
    min_bet: Positive
    starting_stacks: Annotated[list[Positive], Field(min_length=2, max_length=MAX_SEATS)]
    actions: Annotated[list[str], Field(max_length=MAX_ACTIONS)]
    ante_trimming_status: bool = False
    players: list[str] | None = None
    finishing_stacks: list[Amount] | None = None
    winnings: list[Amount] | None = None

    def model_post_init(self, context: Any) -> None:
        for name in ("antes", "blinds_or_straddles", "players", "finishing_stacks", "winnings"):
            values = getattr(self, name)
            if values is not None and len(values) != len(self.starting_stacks):
                raise ValueError(f"{name} has {len(values)} entries for {len(self.starting_stacks)} players")


class Step(NamedTuple):
    verb: str
    """f, cc, cbr, sm, dh or db."""
    seat: int
    amount: int | float = 0
    cards: tuple[int | None, ...] = ()
    """None is a card that the record does not know."""


_CODE = re.compile(
    r"(?:d (?P<deal>dh) p(?P<dealt>\d\d?)|d (?P<board>db)|p(?P<seat>\d\d?) (?P<verb>f|cc|cbr|sm))(?: (?P<rest>.+))?"
)
_UNKNOWN = re.compile(r"(10|[2-9tjqka?])\?|\?[cdhs]")
_NUMBER = re.compile(r"\d{1,13}(\.\d+)?")


@lru_cache(maxsize=2**14)
def parse_step(action: str) -> Step | None:
    """One entry of `actions`, or None for a comment."""
    code = " ".join(action.partition("#")[0].lower().split())
    if not code:
        return None
    if len(code) > MAX_ACTION_TEXT:
        raise ValueError(f"an action has at most {MAX_ACTION_TEXT} characters")
    if match := _CODE.fullmatch(code):
        verb, rest = match["deal"] or match["board"] or match["verb"], match["rest"] or ""
        seat = int(match["dealt"] or match["seat"] or 1) - 1
        if verb in ("f", "cc", "sm") and not rest:
            return Step(verb, seat)
        if verb == "cbr" and (number := _NUMBER.fullmatch(rest)):
            return Step(verb, seat, float(rest) if number[1] else int(rest))
        if verb in ("dh", "db", "sm") and rest:
            return Step(verb, seat, 0, (None, None) if (verb, rest) == ("sm", "-") else _cards(rest))
    raise ValueError("not an action of no-limit hold'em")


def _cards(text: str) -> tuple[int | None, ...]:
    """A card counts as unknown if its rank or its suit is."""
    written = split_cards(text)
    known = [card for card in written if not _UNKNOWN.fullmatch(card)]
    return (*parse_cards(known), *(None,) * (len(written) - len(known)))


def chips_per_unit(amounts: list[int | float]) -> int:
    """1 if the amounts are whole, and otherwise 100 for cents, or more where they are finer still."""
    exponents = [Decimal(repr(amount)).as_tuple().exponent for amount in amounts if amount != int(amount)]
    decimals = max(2, -min(map(int, exponents))) if exponents else 0
    if decimals > MAX_DECIMALS:
        raise ValueError(f"an amount has more than {MAX_DECIMALS} decimals")
    return 10**decimals
