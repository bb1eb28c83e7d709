"""What an agent is, and what it is handed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np

from liarsarena.core.moves import Action, Move
from liarsarena.core.view import View

Observation: TypeAlias = dict[str, np.ndarray[Any, Any]]
Tool: TypeAlias = Callable[..., str]
"""A look-up. Its docstring and annotated parameters describe it to a model, and a ValueError is shown to the model."""


@dataclass(frozen=True, slots=True)
class Briefing:
    """What every seat is told of the game."""

    name: str = "game"
    rules: str = ""
    round_name: str = "round"
    has_talk: bool = False


@dataclass(frozen=True, slots=True)
class Notes:
    """What a seat has written down. In an answer to `reflect`, whatever is left out stays as it was."""

    notebook: str | None = None
    opinions: Mapping[str, str] = field(default_factory=dict)
    """Of opponents, by alias."""
    trace: tuple[Mapping[str, Any], ...] = ()
    """The model calls behind the notes, as JSON objects."""

    @property
    def size(self) -> int:
        return len(self.notebook or "") + sum(map(len, self.opinions.values()))

    def revised(self, changes: "Notes") -> "Notes":
        notebook = self.notebook if changes.notebook is None else changes.notebook
        return Notes(notebook, {**self.opinions, **changes.opinions})


@dataclass(frozen=True, slots=True)
class Recall:
    """What a seat remembers at one decision."""

    names: tuple[str, ...]
    """Each seat's alias."""
    recent: tuple[str, ...] = ()
    """The last events before this round, in words."""
    habits: Mapping[str, str] = field(default_factory=dict)
    """Each player's statistics in this episode, by alias."""
    reasoning: tuple[str, ...] = ()
    """The seat's own earlier moves in this round, each with its reason."""
    notes: Notes = field(default_factory=Notes)


@dataclass(frozen=True, slots=True)
class Reflection:
    """What `reflect` is handed: a finished round as the seat saw it, and nothing later."""

    game: Briefing
    seat: int
    round: int
    names: tuple[str, ...]
    story: tuple[str, ...]
    """The round in words, with the seat's own reasoning."""
    habits: Mapping[str, str]
    standings: Mapping[str, float]
    """Rewards so far by alias, in games that pay each round."""
    notes: Notes
    subjects: tuple[str, ...]
    """The opponents of whom the seat may write an opinion."""
    limit: int
    """The most characters that the notebook and the opinions may hold together."""
    seed: int


@dataclass(frozen=True, slots=True)
class Decision:
    """All that the seat to act may know, and no way to the true state."""

    view: View
    observation: Observation
    """`observation` and `action_mask`, as `env.last()` gives them."""
    legal_moves: tuple[Move, ...]
    seed: int
    """Randomness for this decision alone. An agent that uses no other plays the same on every run."""
    memory: Recall | None = None
    """What the Memory wrapper remembers for this seat."""
    tools: Mapping[str, Tool] = field(default_factory=dict)
    """What the Memory wrapper lets this seat look up, by name."""
    game: Briefing = field(default_factory=Briefing)


@runtime_checkable
class Agent(Protocol):
    """Any object with a plain, blocking `act`.

    Under the Memory wrapper it may also have `reflect(reflection)`, which returns a new notebook, Notes, or None.
    """

    def act(self, decision: Decision) -> Action: ...
