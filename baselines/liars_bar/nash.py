"""The equilibrium of the two-player game, as the solver left it."""

from functools import cache
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np

from liarsarena.baselines.liars_bar.policy import Policy
from liarsarena.baselines.liars_bar.scripted import CardCounter
from liarsarena.baselines.liars_bar.spots import Spots, key_digits, whole_numbers
from liarsarena.core.agent import Decision
from liarsarena.core.kernel_state import Array
from liarsarena.envs.liars_bar.observation import LAST_MUST_CHALLENGE
from liarsarena.envs.liars_bar.view import LiarsBarView


class Equilibrium(NamedTuple):
    """The tables go by the starter's shots, the other's shots, the information set and the action."""

    keys: Array
    """Each information set's `Spots.duel_key`, ascending."""
    policy: Array
    given_up: Array
    """The chance of winning that an action loses against this policy. NaN for a masked action."""
    starter_wins: Array
    """The chance that a round's starter wins the game, by its shots and the other's."""
    off_path: Array
    """Whether this policy all but never makes the rival's moves so far. `given_up` then rests on chosen beliefs."""

    def locate(self, observations: Array) -> tuple[Array, Array, Array]:
        """Where in the tables these observations lie. Each must be of a seat to act, with two alive."""
        spots = Spots(observations)
        return *spots.duel_guns, self.keys.searchsorted(spots.duel_key)


def equilibrium_path(last_must_challenge: bool) -> Path:
    return Path(__file__).with_name(f"equilibrium{'_must_challenge' * last_must_challenge}.npz")


@cache
def equilibrium(last_must_challenge: bool = False) -> Equilibrium:
    with np.load(equilibrium_path(last_must_challenge)) as tables:
        return Equilibrium(**tables)


class Nash(Policy):
    """Plays the equilibrium once two players are left, and like `CardCounter` until then."""

    def weights(self, observations: Array, masks: Array) -> Array:
        spots, weights = Spots(observations), np.empty(masks.shape)
        crowded = spots.alive.sum(1) > 2
        if crowded.any():
            weights[crowded] = CardCounter().weights(observations[crowded], masks[crowded])
        for variant in (False, True):
            if (rows := ~crowded & (spots.last_must_challenge == variant)).any():
                solution = equilibrium(variant)
                weights[rows] = solution.policy[solution.locate(observations[rows])]
        return weights

    def weigh(self, decision: Decision) -> list[float]:
        view, observation = cast(LiarsBarView, decision.view), decision.observation["observation"]
        rivals = [index for index, seat in enumerate(view.seats) if seat.alive and index != view.seat]
        if len(rivals) > 1:
            return CardCounter().weigh(decision)
        solution = equilibrium(bool(observation[LAST_MUST_CHALLENGE]))
        key = whole_numbers(observation) @ key_digits(len(observation))[(rivals[0] - view.seat) % view.num_players]
        starter, other = view.seats[view.starter], view.seats[rivals[0] if view.starter == view.seat else view.seat]
        return solution.policy[starter.shots, other.shots, solution.keys.searchsorted(key)].tolist()
