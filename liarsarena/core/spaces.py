"""Gymnasium spaces for games with masked actions."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete


class MaskedDiscrete(Discrete):  # type: ignore[type-arg, unused-ignore]
    """`Discrete` with a quick `sample(mask)`: Gymnasium's own costs several steps of a game."""

    def sample(self, mask: Any = None, probability: Any = None) -> Any:
        if probability is None and isinstance(mask, np.ndarray) and mask.shape == (self.n,):
            legal = mask.nonzero()[0]
            if len(legal):
                return legal[int(self.np_random.random() * len(legal))]
        return super().sample(mask, probability)


def masked_observations(width: int, high: float, num_actions: int) -> Dict:
    """The space of `{"observation", "action_mask"}`, with features from 0 to `high`."""
    return Dict(
        observation=Box(0, high, (width,), np.float32),
        action_mask=Box(0, 1, (num_actions,), np.int8),
    )


def layout(**widths: int) -> dict[str, slice]:
    """Consecutive named slices of an observation."""
    ends = np.cumsum(list(widths.values())).tolist()
    return {name: slice(end - width, end) for (name, width), end in zip(widths.items(), ends, strict=True)}


def seated_layout(table: dict[str, slice], seat: dict[str, slice], num_seats: int) -> dict[str, slice]:
    """The table's features by name, then each seat's as `seat_0.name` and so on, where seat 0 is the observer."""
    parts = table | {f"seat_{offset}.{name}": part for offset in range(num_seats) for name, part in seat.items()}
    return layout(**{name: part.stop - part.start for name, part in parts.items()})
