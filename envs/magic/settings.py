"""The keyword arguments of `magic_v0`."""

from os import PathLike, fspath
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator, model_validator

from liarsarena.core.files import expanded
from liarsarena.core.settings import GameSettings, Settings, Whole
from liarsarena.envs.magic.decks import BUILT_IN, MAX_CARDS, read_deck

MIN_CARDS = 7

File = Annotated[
    str | None,
    # Absolute, so that a record re-runs from any folder.
    BeforeValidator(lambda path: str(expanded(path).absolute()) if isinstance(path, str | PathLike) else path),
]


class Deck(Settings):
    """A deck is kept card by card, so that a record does not depend on the file that it came from."""

    name: Annotated[str, Field(max_length=255)] = "custom"
    cards: dict[str, Annotated[Whole, Field(ge=0)]]

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_names(cls, values: Any) -> Any:
        if isinstance(values, str | PathLike):
            name, cards = read_deck(fspath(values))
            return {"name": name, "cards": cards}
        return {"cards": values} if isinstance(values, dict) and "cards" not in values else values

    @field_validator("cards")
    @classmethod
    def _check_size(cls, cards: dict[str, int]) -> dict[str, int]:
        if not MIN_CARDS <= (size := sum(cards.values())) <= MAX_CARDS:
            raise ValueError(f"a deck has {MIN_CARDS} to {MAX_CARDS} cards, not {size:,}")
        return {name: count for name, count in sorted(cards.items()) if count}


class MagicSettings(GameSettings):
    num_players: Literal[2] = 2
    decks: Annotated[tuple[Deck, Deck], Field(validate_default=True)] = BUILT_IN[:2]  # type: ignore[assignment]
    cards: File = None
    rules: File = None
    allow_unparsed: bool = False
    full_control: bool = False
    max_turns: Annotated[Whole, Field(ge=1, le=10_000)] = 200

    @field_validator("decks", mode="before")
    @classmethod
    def _two_decks(cls, decks: Any) -> Any:
        if not isinstance(decks, list | tuple) or len(decks) != 2:
            raise ValueError(f"give a list of two decks, each a file or one of {', '.join(BUILT_IN)}")
        return decks

    @field_validator("decks")
    @classmethod
    def _tell_apart(cls, decks: tuple[Deck, Deck]) -> tuple[Deck, ...]:
        """A player knows whose list is whose by its name."""
        if decks[0].name != decks[1].name or decks[0] == decks[1]:
            return decks
        return tuple(
            Deck(name=f"{deck.name:.253} {mark}", cards=deck.cards) for deck, mark in zip(decks, "AB", strict=True)
        )
