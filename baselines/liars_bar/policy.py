"""Agents that state their probabilities, for many observations at once."""

from abc import ABC, abstractmethod
from random import Random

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
        return self.batch(decision.observation["observation"][None], decision.observation["action_mask"][None])[0]

    def act(self, decision: Decision) -> int:
        chances = self.probabilities(decision).tolist()
        return Random(decision.seed).choices(range(len(chances)), chances)[0]
