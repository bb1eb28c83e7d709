"""What an agent can answer with."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias, get_args

import numpy as np

from liarsarena.core.text import storable

Source: TypeAlias = Literal["agent", "forced", "default"]
SOURCES = get_args(Source)


class IllegalMove(ValueError):
    """The move is not allowed now. The game is as it was."""


@dataclass(frozen=True, slots=True)
class Move:
    """A move, such as `Move("raise", amount=137)`. The env fills in the last four fields of those that it offers."""

    name: str
    amount: int | None = None
    objects: tuple[str, ...] = ()
    """The cards, or the ids of the objects, that the move uses."""
    id: int | None = field(default=None, compare=False)
    """An action index that makes this move."""
    label: str = field(default="", compare=False)
    min_amount: int | None = field(default=None, compare=False)
    max_amount: int | None = field(default=None, compare=False)

    def __str__(self) -> str:
        return self.label or " ".join(str(part) for part in (self.name, self.amount, *self.objects) if part is not None)


DEFAULT_MOVE = Move("the default move")
"""Stands for the game's `default_move()`, in a Choice whose source is "default"."""


@dataclass(frozen=True, slots=True)
class Choice:
    """A move with its story. Other seats learn only the move and, in games that have it, the table talk."""

    move: Move | int
    reasoning: str = ""
    talk: str = ""
    source: Source = "agent"
    trace: tuple[Mapping[str, Any], ...] = ()
    """The model calls behind the move, as JSON objects."""

    def __post_init__(self) -> None:
        if self.source not in SOURCES:
            raise ValueError(f"source must be one of {', '.join(SOURCES)}, not {self.source!r}")
        if not (isinstance(self.reasoning, str) and isinstance(self.talk, str)):
            raise ValueError("reasoning and talk must be text")
        object.__setattr__(self, "reasoning", storable(self.reasoning))
        object.__setattr__(self, "talk", storable(self.talk))


Action: TypeAlias = int | np.integer[Any] | Move | Choice
