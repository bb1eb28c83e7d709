"""Scripted players of Liar's Bar."""

from typing import ClassVar

import numpy as np

from liarsarena.baselines.liars_bar import styles
from liarsarena.baselines.liars_bar.policy import Policy
from liarsarena.core.agent import Decision
from liarsarena.core.kernel_state import Array
from liarsarena.envs.liars_bar.state import NUM_ACTIONS


class Uniform(Policy):
    """Picks uniformly among the unmasked actions."""

    is_uniform = True

    def weights(self, observations: Array, masks: Array) -> Array:
        return masks

    def weigh(self, decision: Decision) -> list[float]:
        return decision.observation["action_mask"].tolist()


class Scripted(Policy):
    """Follows its style, but when last with cards it passes with an all-true hand, and challenges with any other."""

    players = styles.__name__
    style: ClassVar[int]

    def weights(self, observations: Array, masks: Array) -> Array:
        weights = np.zeros((len(observations), NUM_ACTIONS))
        styles.weigh_all(self.style, np.ascontiguousarray(observations, np.float32), weights)
        return weights

    def weigh(self, decision: Decision) -> list[float]:
        meek, bold, chance = styles.dilemma(self.style, decision.observation["observation"])
        weights = [0.0] * NUM_ACTIONS
        weights[meek], weights[bold] = 1 - chance, chance
        return weights


class Honest(Scripted):
    """Plays its true cards, and challenges rather than lie."""

    style = styles.HONEST


class Bluffer(Scripted):
    """Mostly sheds false cards, as many as it can, and challenges on a whim."""

    style = styles.BLUFFER


class CardCounter(Scripted):
    """Plays one card at a time, doubts claims that the deck makes unlikely, and dares less with each shot taken."""

    style = styles.COUNTER
