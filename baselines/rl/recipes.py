"""What training knows of each game. A game with no recipe of its own trains on its raw observations and rewards."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from liarsarena.baselines.rl import liars_bar_features, poker_features
from liarsarena.baselines.rl.liars_bar_stakes import OUT, guns_of, shot_table
from liarsarena.core.kernel_state import Array
from liarsarena.envs.liars_bar.state import MAX_ROUNDS, NUM_ACTIONS
from liarsarena.envs.poker.observation import HANDS_LEFT
from liarsarena.envs.poker.state import FIRST_BET_SIZE, LEAST_RAISE


class Turn(NamedTuple):
    """The seat to act at each table, and what it sees."""

    seats: Array
    observations: Array
    masks: Array


class Recipe:
    temperatures = (0.03, 0.005)
    """The weight of the pull towards the prior at the start of training and at its end, in units of the stakes."""
    magnet_weight = 0.25
    yardsticks: tuple[str, ...] = ("random",)
    """The agents that a run measures itself against."""
    overrides: ClassVar[Mapping[str, Any]] = {}
    """Settings of the game that training keeps to, whatever the table's."""

    def fits(self, inputs: int, outputs: int, bet_sizes: Sequence[float]) -> bool:
        """Whether a network with these ends can be one of this game's."""
        return True

    def describe(self, observations: Array) -> tuple[Array, Array]:
        """The network's input for each seat to act, and about how much it has at stake."""
        return observations, np.ones(len(observations), np.float32)

    def settle(self, settings: Any, before: Turn, after: Turn, rewards: Array, ended: Array) -> tuple[Array, Array]:
        """What each seat earned in one step, and at which tables that closes the account of all earlier decisions."""
        return rewards, ended

    def prior(self, num_actions: int) -> Array:
        """The logits of the policy that training starts from and is pulled towards."""
        return np.zeros(num_actions, np.float32)


class LiarsBarRecipe(Recipe):
    """Each shot settles a round, at its expected cost. The guns' luck would drown the signal."""

    temperatures = (0.025, 0.002)
    yardsticks = ("random", "honest", "bluffer", "counter", "nash")
    overrides: ClassVar[Mapping[str, Any]] = {"max_rounds": MAX_ROUNDS}  # A game that is cut off hides its last shot.

    def fits(self, inputs: int, outputs: int, bet_sizes: Sequence[float]) -> bool:
        return (inputs, outputs) == (liars_bar_features.WIDTH, NUM_ACTIONS)

    def describe(self, observations: Array) -> tuple[Array, Array]:
        features, guns = np.zeros((len(observations), liars_bar_features.WIDTH), np.float32), guns_of(observations)
        liars_bar_features.describe(np.ascontiguousarray(observations, np.float32), features)
        return features, -shot_table(guns.shape[1])[*guns.T, 0, 0]

    def settle(self, settings: Any, before: Turn, after: Turn, rewards: Array, ended: Array) -> tuple[Array, Array]:
        seats, rows = np.arange(settings.num_players), np.arange(len(ended))[:, None]
        old, new = (guns_of(turn.observations)[rows, seats - turn.seats[:, None]] for turn in (before, after))
        shoots = np.where(ended[:, None], (old != OUT) & (rewards < 0), old != new)
        has_shot = shoots.any(1)
        return shot_table(len(seats))[*old.T, shoots.argmax(1)] * has_shot[:, None], ended | has_shot


class PokerRecipe(Recipe):
    """Each hand is settled as it is paid, in mean starting stacks."""

    temperatures = (0.01, 0.001)
    magnet_weight = 0.06
    yardsticks = ("random", "calling", "tight", "loose", "equity")

    def fits(self, inputs: int, outputs: int, bet_sizes: Sequence[float]) -> bool:
        return (inputs, outputs) == (poker_features.WIDTH, FIRST_BET_SIZE + len(bet_sizes) + 1)

    def describe(self, observations: Array) -> tuple[Array, Array]:
        count = len(observations)
        features, stakes = np.zeros((count, poker_features.WIDTH), np.float32), np.empty(count, np.float32)
        poker_features.describe(np.ascontiguousarray(observations, np.float32), features, stakes)
        return features, stakes

    def settle(self, settings: Any, before: Turn, after: Turn, rewards: Array, ended: Array) -> tuple[Array, Array]:
        dealt_again = before.observations[:, HANDS_LEFT] != after.observations[:, HANDS_LEFT]  # A split pot may pay 0.
        return rewards * (settings.num_players / sum(settings.seat_stacks)), ended | dealt_again | rewards.any(1)

    def prior(self, num_actions: int) -> Array:
        """All raises together weigh half as much as a call. Uniform play would put most stacks in before the flop."""
        logits = super().prior(num_actions)
        logits[LEAST_RAISE:] = -np.log(2 * (num_actions - LEAST_RAISE))
        logits[-1] -= 1
        return logits


def recipe_for(game: str) -> Recipe:
    return {"poker": PokerRecipe, "liars_bar": LiarsBarRecipe}.get(game, Recipe)()
