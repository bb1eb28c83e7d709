"""What the rules engine asks of a player, in terms that any engine could supply."""

from collections.abc import Hashable
from typing import Any, NamedTuple

from liarsarena.core.moves import Move


def player_id(player: int, seat: int) -> str:
    """A player in a move by `seat`. Numbers would clash with names: to "Player 1", `player_1` is the opponent."""
    return "me" if player == seat else "opponent"


class Stuck(RuntimeError):
    """The engine cannot go on. The message says why."""


class Option(NamedTuple):
    move: Move
    actions: tuple[Any, ...] = ()
    """What the move sends to the engine."""
    draft: tuple[Any, ...] = ()
    """The answer so far, where the move is one step of a larger choice."""
    key: Hashable = None
    """What it adds to the answer. Options that differ only in which copy of a card they take have the same key."""
    announcement: tuple[str, dict[str, Any]] | None = None
    """The kind and data of a public event that tells of the move, where the engine has none."""


class Question(NamedTuple):
    seat: int
    text: str
    options: tuple[Option, ...]
    """The first is the default."""
    is_priority: bool = False
