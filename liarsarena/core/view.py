"""What one seat may know, in a form for people, models and scripted agents."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from liarsarena.core.events import Event


def seat_names(count: int) -> list[str]:
    return [f"player_{seat}" for seat in range(count)]


@dataclass(frozen=True, slots=True)
class View(ABC):
    """Plain data with no way back to the game. Each game adds its own fields."""

    seat: int
    num_players: int
    round: int
    to_act: int | None
    """None once the episode is over."""
    history: tuple[Event, ...]
    """This round's events as the seat saw them, less its own reasoning and notes."""

    @abstractmethod
    def text(self, names: Sequence[str]) -> str:
        """The view in words, with each seat called by its entry in `names`."""

    def __str__(self) -> str:
        return self.text(seat_names(self.num_players))
