"""Scripted players of Liar's Bar."""

from abc import abstractmethod
from typing import Any, NamedTuple, Self, cast

import numpy as np

from liarsarena.baselines.liars_bar.policy import Policy
from liarsarena.baselines.liars_bar.spots import Spots, hand_chances
from liarsarena.core.agent import Decision
from liarsarena.core.kernel_state import Array
from liarsarena.envs.liars_bar.cards import DECK_SIZE, TRUE_CARDS, false_cards
from liarsarena.envs.liars_bar.observation import LAST_MUST_CHALLENGE, OWN_LIES
from liarsarena.envs.liars_bar.state import (
    CHALLENGE,
    CHAMBERS,
    FIRST_PLAY,
    HAND_SIZE,
    MAX_PLAY,
    NUM_ACTIONS,
    PASS,
    PLAYS,
)
from liarsarena.envs.liars_bar.view import LiarsBarView

# By the number of cards: the action that plays that many true ones, and false ones. PASS stands in for none.
_TRUTHS = np.array([PASS, *(FIRST_PLAY + PLAYS.index((cards, 0)) for cards in range(1, MAX_PLAY + 1))])
_LIES = np.array([PASS, *(FIRST_PLAY + PLAYS.index((0, cards)) for cards in range(1, MAX_PLAY + 1))])
# By the true cards that the observer was dealt: the chance that a rival was dealt at least 0, 1, ... of the rest.
_COULD_HOLD = np.array(
    [hand_chances(TRUE_CARDS - own, DECK_SIZE - HAND_SIZE)[::-1].cumsum()[::-1] for own in range(HAND_SIZE + 1)]
)


class Situation(NamedTuple):
    """What a style goes by: numbers for one decision, or arrays for a batch. The same arithmetic serves both."""

    true: Any
    false: Any
    true_dealt: Any
    shots: Any
    is_last: Any
    claimed: Any
    """The cards put down in this round by the seat whose play awaits an answer."""
    claimant_shots: Any

    @classmethod
    def of_batch(cls, observations: Array) -> Self:
        spots = Spots(observations)
        claimant = spots.rows, spots.claimant
        own = spots.true, spots.false, spots.true_dealt, spots.shots[:, 0], spots.is_last
        return cls(*own, HAND_SIZE - spots.cards[claimant], spots.shots[claimant])

    @classmethod
    def of_decision(cls, decision: Decision) -> Self:
        view = cast(LiarsBarView, decision.view)
        own, false = view.seats[view.seat], false_cards(view.hand, view.target)
        claimant = view.seats[view.claim.seat] if view.claim else own
        lies = round(sum(decision.observation["observation"][OWN_LIES:LAST_MUST_CHALLENGE].tolist()) * MAX_PLAY)
        is_last = sum([seat.cards for seat in view.seats]) == own.cards
        true_dealt, claimed = HAND_SIZE - false - lies, HAND_SIZE - claimant.cards
        return cls(own.cards - false, false, true_dealt, own.shots, is_last, claimed, claimant.shots)


class Uniform(Policy):
    """Picks uniformly among the unmasked actions."""

    def weights(self, observations: Array, masks: Array) -> Array:
        return masks

    def weigh(self, decision: Decision) -> list[float]:
        return decision.observation["action_mask"].tolist()


class Scripted(Policy):
    """Follows its style, but when last with cards it passes with an all-true hand, and challenges with any other."""

    most_cards = MAX_PLAY

    @abstractmethod
    def challenge_rate(self, now: Situation) -> Array | float: ...

    @abstractmethod
    def lie_rate(self, now: Situation) -> Array | float:
        """How often it lies when it has the choice."""

    def weights(self, observations: Array, masks: Array) -> Array:
        now, weights = Situation.of_batch(observations), np.zeros(masks.shape)
        for action, weight in (*self._plays(now), *self._answers(now)):
            weights[np.arange(len(masks)), action] = weight
        return weights

    def weigh(self, decision: Decision) -> list[float]:
        now, weights = Situation.of_decision(decision), [0.0] * NUM_ACTIONS
        for action, weight in self._answers(now) if decision.observation["action_mask"][PASS] else self._plays(now):
            weights[action] = float(weight)
        return weights

    def _answers(self, now: Situation) -> list[tuple[Any, Any]]:
        challenge = _either(now.is_last, now.false > 0, self.challenge_rate(now))
        return [(PASS, 1 - challenge), (CHALLENGE, challenge)]

    def _plays(self, now: Situation) -> list[tuple[Any, Any]]:
        lie = _either(now.true * now.false > 0, self.lie_rate(now), now.false > 0)
        true, false = _clip(now.true, self.most_cards), _clip(now.false, self.most_cards)
        return [(_TRUTHS[true], 1 - lie), (_LIES[false], lie)]


class Honest(Scripted):
    """Plays its true cards, and challenges rather than lie."""

    def challenge_rate(self, now: Situation) -> Array | float:
        return now.true == 0

    def lie_rate(self, now: Situation) -> float:
        return 0


class Bluffer(Scripted):
    """Mostly sheds false cards, as many as it can, and challenges on a whim."""

    def challenge_rate(self, now: Situation) -> float:
        return 0.3

    def lie_rate(self, now: Situation) -> float:
        return 0.8


class CardCounter(Scripted):
    """Plays one card at a time, doubts claims that the deck makes unlikely, and dares less with each shot taken."""

    most_cards = 1

    def challenge_rate(self, now: Situation) -> Array | float:
        doubt = 1 - 0.7 * _COULD_HOLD[now.true_dealt, now.claimed]  # Even a seat that could tell the truth may not.
        own_chambers, other_chambers = CHAMBERS - now.shots, CHAMBERS - now.claimant_shots
        # A true card to play and a dangerous gun are both reasons to wait.
        needed = 0.3 + 0.35 * (now.true > 0) + 0.2 * other_chambers / (own_chambers + other_chambers)
        return _clip(0.5 + 2 * (doubt - needed), 1)

    def lie_rate(self, now: Situation) -> Array | float:
        return 0.15 * (1 - now.shots / CHAMBERS)


def _either(condition: Any, yes: Any, no: Any) -> Any:
    """`np.where`, which is slow on plain numbers."""
    return condition * yes + (1 - condition) * no


def _clip(value: Any, most: int) -> Any:
    return value.clip(0, most) if isinstance(value, np.ndarray) else min(max(value, 0), most)
