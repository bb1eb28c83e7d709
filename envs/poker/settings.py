"""The keyword arguments of `poker_v0`."""

from collections.abc import Mapping, Sized
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from liarsarena.core.kernel_state import Array
from liarsarena.core.settings import GameSettings, Whole
from liarsarena.envs.poker.state import MAX_BET_SIZES, MAX_CHIPS, MAX_HANDS, MAX_LEVELS, MAX_SEATS, TABLE

Chips = Annotated[Whole, Field(ge=0, le=MAX_CHIPS)]
Stack = Annotated[Whole, Field(ge=1, le=MAX_CHIPS)]
HandCount = Annotated[Whole, Field(ge=1, le=MAX_HANDS)]
Level = Annotated[tuple[Chips, ...], Field(min_length=2, max_length=3)]
PotFraction = Annotated[float, Field(gt=0, le=1000)]


def _is_list(value: Any) -> bool:
    return isinstance(value, Sized) and not isinstance(value, str)


class PokerSettings(GameSettings):
    """The defaults are a session of the Poker Arena paper."""

    num_players: Annotated[Whole, Field(ge=2, le=MAX_SEATS)] = 7
    stacks: tuple[Stack, ...] = (1000,)
    """One stack for all, or one for each seat."""
    blinds: Annotated[tuple[Level, ...], Field(min_length=1, max_length=MAX_LEVELS)] = (
        (5, 10),
        (10, 20),
        (25, 50),
        (50, 100),
    )
    """(small, big), or a schedule of them. A level's third number replaces `ante`. The last level stays."""
    hands_per_level: HandCount = 5
    ante: Chips | None = None
    big_blind_ante: bool = False
    """The big blind alone pays the ante, which is one big blind unless given."""
    max_hands: HandCount = 20
    cash: bool = False
    """Reset the stacks before each hand."""
    bet_sizes: Annotated[tuple[PotFraction, ...], Field(max_length=MAX_BET_SIZES)] = (1 / 3, 0.5, 0.75, 1.0, 1.5, 2.0)
    """The fractions of the pot that get an action each."""

    @model_validator(mode="before")
    @classmethod
    def _widen(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        values = dict(values)
        if _is_list(values.get("stacks")) and len(values["stacks"]) > 1:
            values.setdefault("num_players", len(values["stacks"]))
        elif "stacks" in values and not _is_list(values["stacks"]):
            values["stacks"] = [values["stacks"]]
        if _is_list(values.get("blinds")) and not any(map(_is_list, values["blinds"])):
            values["blinds"] = [values["blinds"]]
        return values

    @field_validator("bet_sizes")
    @classmethod
    def _ascend(cls, sizes: tuple[float, ...]) -> tuple[float, ...]:
        if list(sizes) != sorted(set(sizes)):
            raise ValueError(f"the sizes must ascend without repeats, unlike {sizes}")
        return sizes

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if len(self.stacks) not in (1, self.num_players):
            raise ValueError(f"stacks: {len(self.stacks)} stacks for {self.num_players} players")
        for small, big, *_ in self.blinds:
            if big < max(small, 1):
                raise ValueError(f"blinds: the big blind must be at least 1 and the small blind, unlike {small}/{big}")
        return self

    @property
    def seat_stacks(self) -> tuple[int, ...]:
        return self.stacks * (self.num_players // len(self.stacks))

    @property
    def levels(self) -> list[tuple[int, int, int]]:
        """Each level's small blind, big blind and ante."""
        return [
            (small, big, ante[0] if ante else big * self.big_blind_ante if self.ante is None else self.ante)
            for small, big, *ante in self.blinds
        ]

    def table(self) -> Array:
        """The settings as the kernels read them."""
        table = np.zeros(1, TABLE)
        for name in ("max_hands", "hands_per_level", "cash", "big_blind_ante"):
            table[name] = getattr(self, name)
        table["num_seats"], table["scale"] = self.num_players, self.num_players / sum(self.seat_stacks)
        table["num_levels"], table["num_bet_sizes"] = len(self.blinds), len(self.bet_sizes)
        table["stacks"][0, : self.num_players] = self.seat_stacks
        table["bet_sizes"][0, : len(self.bet_sizes)] = self.bet_sizes
        table["levels"][0, : len(self.blinds)] = self.levels
        return table
