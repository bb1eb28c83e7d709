"""Legal moves under short keys, by which a model or a person picks one."""

import re
from collections import Counter
from collections.abc import Sequence

from liarsarena.core.moves import IllegalMove, Move

MOST_REPEATED = 30
"""Keys that an error message lists again."""


def is_sized(move: Move) -> bool:
    """Whether the move leaves its amount to the player."""
    return move.min_amount is not None and move.min_amount != move.max_amount


class Menu:
    """A key is the move's name and objects. Moves that these do not tell apart are numbered: `choose #2`."""

    def __init__(self, moves: Sequence[Move]) -> None:
        keys = [" ".join((move.name, *move.objects)) for move in moves]
        totals, seen = Counter(keys), Counter[str]()
        self.moves: dict[str, Move] = {}
        for key, move in zip(keys, moves, strict=True):
            seen[key] += 1
            self.moves[f"{key} #{seen[key]}" if totals[key] > 1 else key] = move

    @property
    def amounts(self) -> tuple[int, int] | None:
        """The least and the most of the moves that take an amount."""
        sized = [move for move in self.moves.values() if is_sized(move)]
        if not sized:
            return None
        return min(move.min_amount or 0 for move in sized), max(move.max_amount or 0 for move in sized)

    @property
    def advice(self) -> str:
        """What to say after a wrong key. Naming the nearest alone would steer the player to another move."""
        is_short = len(self.moves) <= MOST_REPEATED
        return f"choose from {', '.join(map(repr, self.moves)) if is_short else 'the legal moves, exactly as listed'}"

    def find(self, key: object) -> Move:
        """The listed move, however the key is spaced or capitalised, and in whatever order it names cards."""
        if isinstance(key, str) and key in self.moves:
            return self.moves[key]
        words = _plain(str(key))
        alike = [move for listed, move in self.moves.items() if _plain(listed) == words]
        if not alike and all(word.isalpha() for word in words):  # With ids or numbers, the order may mean something.
            alike = [move for listed, move in self.moves.items() if sorted(_plain(listed)) == sorted(words)]
        if len(alike) != 1:
            raise IllegalMove(f"unknown move {str(key)[:80]!r}: {self.advice}")
        return alike[0]

    def pick(self, key: object, amount: object = None) -> Move:
        """The move that is meant, or IllegalMove. An amount counts only for a move that takes one."""
        move = self.find(key)
        if not is_sized(move):
            return move
        least, most = move.min_amount or 0, move.max_amount or 0
        digits = re.fullmatch(r"\s*(-?\d{1,18})(\.0*)?\s*", str(amount))
        if not digits or not least <= int(digits[1]) <= most:
            raise IllegalMove(f"{move.name} needs a whole amount from {least} to {most}, not {amount!r:.40}")
        return Move(move.name, int(digits[1]), move.objects, move.id)


def _plain(key: str) -> list[str]:
    return re.findall(r"[^\s_,-]+", key.casefold())
