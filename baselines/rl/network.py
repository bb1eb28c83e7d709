"""A trained network as an agent. It runs on NumPy, and its file holds plain arrays."""

import os
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cache
from itertools import count, pairwise, takewhile
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np
from numpy.lib.npyio import NpzFile
from threadpoolctl import ThreadpoolController

from liarsarena.baselines.liars_bar.policy import Policy
from liarsarena.baselines.rl.recipes import recipe_for
from liarsarena.core.agent import Decision
from liarsarena.core.files import expanded
from liarsarena.core.kernel_state import Array
from liarsarena.core.moves import Move
from liarsarena.envs.poker.view import PokerView

FORMAT = 1
"""Goes up whenever a game's features change their meaning."""
MAX_BYTES = 2**32


class NetworkPolicy(Policy):
    """`layers` are weights and biases in turn, with a ReLU between one pair and the next."""

    def __init__(self, game: str, layers: Sequence[Array], bet_sizes: Sequence[float] = (), name: str = "ppo") -> None:
        self.game, self.bet_sizes, self.name, self._recipe = game, tuple(bet_sizes), name, recipe_for(game)
        self.layers = [np.ascontiguousarray(layer, np.float32) for layer in layers]

    def weights(self, observations: Array, masks: Array) -> Array:
        *trunk, last_weights, last_biases = self.layers
        if masks.shape[1] != len(last_biases):
            raise ValueError(f"{self.name} was trained with {len(last_biases)} actions, not {masks.shape[1]}")
        signal, _ = self._recipe.describe(observations)
        # On layers this small BLAS's threads gain little, and on a busy machine they cost tenfold.
        with _blas().limit(limits=1) if len(signal) > 1 else nullcontext():
            for weights, biases in zip(trunk[::2], trunk[1::2], strict=True):
                signal = np.maximum(signal @ weights + biases, 0)
            logits = np.where(masks, signal @ last_weights + last_biases, -np.inf)
        return np.exp(logits - logits.max(1, keepdims=True))

    def suits(self, settings: Any) -> bool:
        """Whether a table's action indices mean what they meant in training, which `batch` relies on."""
        return getattr(settings, "bet_sizes", ()) == self.bet_sizes

    def act(self, decision: Decision) -> Any:
        """In hold'em it names its bets, so it can sit at a table with any `bet_sizes`."""
        if not isinstance(decision.view, PokerView):
            return super().act(decision)
        menu = _menu(decision.view, decision.legal_moves, self.bet_sizes)
        mask = np.array([move is not None for move in menu], np.int8)
        return menu[super().act(replace(decision, observation=decision.observation | {"action_mask": mask}))]

    def save(self, path: str | os.PathLike[str], **notes: str) -> None:
        layers = {f"layer_{index}": layer for index, layer in enumerate(self.layers)}
        write_arrays(Path(path), {"format": FORMAT, "game": self.game, "bet_sizes": self.bet_sizes, **layers, **notes})


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")


def _menu(view: PokerView, legal_moves: Sequence[Move], bet_sizes: Sequence[float]) -> list[Move | None]:
    """What each action index would do at a table with these sizes, or None where it would be masked."""
    moves = {move.name: move for move in legal_moves}
    sized = moves.get("bet") or moves.get("raise")
    menu = [moves.get("fold"), moves.get("check") or moves["call"], sized]
    last, most = (sized.min_amount or 0, sized.max_amount or 0) if sized else (0, 0)
    for total in map(view.pot_raise, bet_sizes):
        menu.append(Move(sized.name, total) if sized and last < total < most else None)
        last = max(last, total)
    return [*menu, moves.get("all_in")]


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    """Replace the file in one move, so that a kill leaves the old one whole."""
    draft = path.with_name(f"{path.name}.partial")
    with draft.open("wb") as file:
        np.savez(file, allow_pickle=False, **arrays)
    draft.replace(path)


def read_arrays(path: Path) -> dict[str, Array]:
    """Every array of an .npz file. Nothing is unpickled."""
    with path.open("rb") as file:
        try:
            if sum(member.file_size for member in ZipFile(file).infolist()) > MAX_BYTES:
                raise ValueError(f"it unpacks to over {MAX_BYTES:,} bytes")
            with NpzFile(file, allow_pickle=False) as archive:
                return {name: np.asarray(archive[name]) for name in archive}
        except Exception as error:  # zipfile and NumPy have a dozen kinds for a damaged file.
            raise ValueError(f"{path} is not a whole checkpoint: {error}") from None


def load_policy(path: str | os.PathLike[str], game: str | None = None) -> NetworkPolicy:
    """The agent in a checkpoint, which must be of `game` if that is given."""
    path = expanded(path)
    arrays = read_arrays(path)
    layers = [arrays[name] for name in takewhile(arrays.__contains__, (f"layer_{index}" for index in count()))]
    if not {"format", "game", "bet_sizes"} <= arrays.keys() or not _fit_together(layers):
        raise ValueError(f"{path} holds no agent: `liarsarena train` writes one as agent.npz")
    if arrays["format"].tolist() != FORMAT:
        raise ValueError(f"{path} has format {arrays['format']}, and this version of liarsarena reads {FORMAT}")
    if game not in (None, str(arrays["game"])):
        raise ValueError(f"{path} plays {arrays['game']}, not {game}")
    game, sizes = str(arrays["game"]), arrays["bet_sizes"]
    is_list = sizes.ndim == 1 and sizes.dtype.kind in "fi"
    if not (is_list and recipe_for(game).fits(len(layers[0]), len(layers[-1]), sizes.tolist())):
        raise ValueError(f"{path} is not a whole checkpoint: its layers do not fit the features and actions of {game}")
    return NetworkPolicy(game, layers, sizes.tolist(), path.stem)


def _fit_together(layers: Sequence[Array]) -> bool:
    shapes = [layer.shape for layer in layers if layer.dtype.kind == "f" and np.isfinite(layer).all()]
    if not layers or len(shapes) != len(layers) or [len(shape) for shape in shapes] != [2, 1] * (len(shapes) // 2):
        return False
    return all(shape[-1] == following[0] for shape, following in pairwise(shapes))
