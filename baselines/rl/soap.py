"""The SOAP optimiser (Vyas et al., 2024): Adam, along the principal axes of each layer's gradients.

It gives rare spots, such as an unusual bet late in a hand, steps as large as common ones get.
"""

from collections.abc import Iterable

import torch
from torch import Tensor

MOMENTUM, MEMORY = 0.9, 0.99
STEPS_PER_REFRESH = 25


class Soap:
    def __init__(self, layers: Iterable[Tensor]) -> None:
        self.layers = list(layers)
        self.state = [_fresh_state(*torch.atleast_2d(layer).shape) for layer in self.layers]

    @torch.no_grad()
    def step(self, gradients: Iterable[Tensor], learning_rate: float) -> None:
        for layer, gradient, state in zip(self.layers, map(torch.atleast_2d, gradients), self.state, strict=True):
            count = int(state["count"].add_(1))
            state["rows"].addmm_(gradient, gradient.T, beta=MEMORY)
            state["columns"].addmm_(gradient.T, gradient, beta=MEMORY)
            if count % STEPS_PER_REFRESH == 1:
                _refresh_axes(state)
            left, right = state["left"], state["right"]
            turned = left.T @ gradient @ right
            state["mean"].lerp_(turned, 1 - MOMENTUM)
            state["square"].lerp_(turned.square(), 1 - MEMORY)
            move = left @ (state["mean"] / (state["square"].sqrt() + 1e-8)) @ right.T
            layer.sub_(move.view_as(layer), alpha=learning_rate * (1 - MEMORY**count))  # The factor is a warm-up.


def _fresh_state(rows: int, columns: int) -> dict[str, Tensor]:
    shapes = {"count": (), "mean": (rows, columns), "square": (rows, columns)}
    shapes |= {"rows": (rows, rows), "columns": (columns, columns)}
    return {name: torch.zeros(shape) for name, shape in shapes.items()} | {
        "left": torch.eye(rows),
        "right": torch.eye(columns),
    }


def _refresh_axes(state: dict[str, Tensor]) -> None:
    """Find the axes again, and turn the running averages to match."""
    left, right = (torch.linalg.eigh(state[side].double()).eigenvectors.float() for side in ("rows", "columns"))
    left_turn, right_turn = left.T @ state["left"], state["right"].T @ right
    state["mean"] = left_turn @ state["mean"] @ right_turn
    state["square"] = left_turn.square() @ state["square"] @ right_turn.square()
    state["left"], state["right"] = left, right
