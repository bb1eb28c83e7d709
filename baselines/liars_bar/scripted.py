"""Scripted players of Liar's Bar."""

from abc import abstractmethod

import numpy as np

from liarsarena.baselines.liars_bar.policy import Policy
from liarsarena.baselines.liars_bar.spots import Spots, hand_chances
from liarsarena.core.kernel_state import Array
from liarsarena.envs.liars_bar.cards import DECK_SIZE, TRUE_CARDS
from liarsarena.envs.liars_bar.state import CHALLENGE, CHAMBERS, FIRST_PLAY, HAND_SIZE, MAX_PLAY, PASS, PLAYS

_TRUE, _FALSE = np.array(PLAYS).T
# By the true cards that the observer was dealt: the chance that a rival was dealt at least 0, 1, ... of the rest.
_COULD_HOLD = np.array(
    [hand_chances(TRUE_CARDS - own, DECK_SIZE - HAND_SIZE)[::-1].cumsum()[::-1] for own in range(HAND_SIZE + 1)]
)


class Uniform(Policy):
    """Picks uniformly among the unmasked actions."""

    def weights(self, observations: Array, masks: Array) -> Array:
        return masks


class Scripted(Policy):
    """Follows its style, but when last with cards it passes with an all-true hand, and challenges with any other."""

    most_cards = MAX_PLAY

    @abstractmethod
    def challenge_rate(self, spots: Spots) -> Array | float: ...

    @abstractmethod
    def lie_rate(self, spots: Spots) -> Array | float:
        """How often it lies when it has the choice."""

    def weights(self, observations: Array, masks: Array) -> Array:
        spots, weights = Spots(observations), np.empty(masks.shape)
        weights[:, CHALLENGE] = np.where(spots.is_last, spots.false > 0, self.challenge_rate(spots))
        weights[:, PASS] = 1 - weights[:, CHALLENGE]
        lie = np.where(spots.true * spots.false, self.lie_rate(spots), spots.false > 0)[:, None]
        true, false = (np.minimum(held, self.most_cards)[:, None] for held in (spots.true, spots.false))
        weights[:, FIRST_PLAY:] = (1 - lie) * (_FALSE == 0) * (true == _TRUE) + lie * (_TRUE == 0) * (false == _FALSE)
        return weights


class Honest(Scripted):
    """Plays its true cards, and challenges rather than lie."""

    def challenge_rate(self, spots: Spots) -> Array:
        return spots.true == 0

    def lie_rate(self, spots: Spots) -> float:
        return 0


class Bluffer(Scripted):
    """Mostly sheds false cards, as many as it can, and challenges on a whim."""

    def challenge_rate(self, spots: Spots) -> float:
        return 0.3

    def lie_rate(self, spots: Spots) -> float:
        return 0.8


class CardCounter(Scripted):
    """Plays one card at a time, doubts claims that the deck makes unlikely, and dares less with each shot taken."""

    most_cards = 1

    def challenge_rate(self, spots: Spots) -> Array:
        claimant = spots.claimant
        could_be_true = _COULD_HOLD[spots.true_dealt, spots.claims[spots.rows, claimant].sum(1)]
        doubt = 1 - 0.7 * could_be_true  # Even a seat that could tell the truth may not.
        own_chambers, other_chambers = CHAMBERS - spots.shots[:, 0], CHAMBERS - spots.shots[spots.rows, claimant]
        # A true card to play and a dangerous gun are both reasons to wait.
        needed = 0.3 + 0.35 * (spots.true > 0) + 0.2 * other_chambers / (own_chambers + other_chambers)
        return np.clip(0.5 + 2 * (doubt - needed), 0, 1)

    def lie_rate(self, spots: Spots) -> Array:
        return 0.15 * (1 - spots.shots[:, 0] / CHAMBERS)
