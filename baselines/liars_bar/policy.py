"""Agents that state their probabilities, for many observations at once."""

from abc import ABC, abstractmethod
from random import Random

import numpy as np

from liarsarena.core.agent import Decision
from liarsarena.core.kernel_state import Array


class Policy(ABC):
    """An agent that goes by the numeric observation alone."""

    @abstractmethod
    def weights(self, observations: Array, masks: Array) -> Array:
        """How much it favours each action, in a row for each observation. Masked actions are ignored."""

    def batch(self, observations: Array, masks: Array) -> Array:
        """The probability of each action, in a row for each observation."""
        weights = self.weights(observations, masks) * masks.astype(float)
        return weights / weights.sum(1, keepdims=True)

    def probabilities(self, decision: Decision) -> Array:
        """The probability of each action index."""
        weights = np.array(self.weigh(decision), float)
        return weights / weights.sum()

    def act(self, decision: Decision) -> int:
        weights = self.weigh(decision)
        return Random(decision.seed).choices(range(len(weights)), weights)[0]

    def weigh(self, decision: Decision) -> list[float]:
        """`weights` for one decision, with 0 for masked actions. Override it where a batch of one is slow."""
        seen = decision.observation
        return self.batch(seen["observation"][None], seen["action_mask"][None])[0].tolist()
