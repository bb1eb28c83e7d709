"""What an agent is, and what it is handed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np

from liarsarena.core.moves import Action, Move
from liarsarena.core.view import View

Observation: TypeAlias = dict[str, np.ndarray[Any, Any]]


@dataclass(frozen=True, slots=True)
class Decision:
    """All that the seat to act may know, and no way to the true state."""

    view: View
    observation: Observation
    """`observation` and `action_mask`, as `env.last()` gives them."""
    legal_moves: tuple[Move, ...]
    seed: int
    """Randomness for this decision alone. An agent that uses no other plays the same on every run."""
    memory: Any = None
    """What a wrapper remembers for this seat."""
    tools: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    """What a wrapper lets this seat look up, by name."""


@runtime_checkable
class Agent(Protocol):
    """Any object with a plain, blocking `act`."""

    def act(self, decision: Decision) -> Action: ...
