"""A batch of observations, read as whole numbers."""

from functools import cached_property
from math import comb

import numpy as np

from liarsarena.core.kernel_state import Array
from liarsarena.envs.liars_bar import observation as feature
from liarsarena.envs.liars_bar.state import CHAMBERS, HAND_SIZE, MAX_PLAY

_UNITS = np.ones(feature.SEAT_WIDTH)
_UNITS[feature.SHOTS], _UNITS[feature.CARDS], _UNITS[feature.CLAIMS :] = CHAMBERS, HAND_SIZE, MAX_PLAY
_DIGITS = (MAX_PLAY + 1) ** np.arange(3 * HAND_SIZE + 1)


def hand_chances(true: int, cards: int) -> Array:
    """The chance of each number of true cards in a hand drawn from `cards`, of which `true` are true."""
    ways = [comb(true, held) * comb(cards - true, HAND_SIZE - held) for held in range(HAND_SIZE + 1)]
    return np.array(ways) / sum(ways)


class Spots:
    """Each attribute has a row for each observation. Those of the seats have a column for each, the observer first."""

    def __init__(self, observations: Array) -> None:
        self.rows = np.arange(len(observations))
        self.true = observations[:, feature.TRUE_CARDS : feature.FALSE_CARDS].argmax(1)
        self.false = observations[:, feature.FALSE_CARDS : feature.OPEN_CLAIM].argmax(1)
        self.open_claim = observations[:, feature.OPEN_CLAIM : feature.OWN_LIES].argmax(1)
        self.own_lies = np.rint(observations[:, feature.OWN_LIES : feature.LAST_MUST_CHALLENGE] * MAX_PLAY).astype(int)
        self.last_must_challenge = observations[:, feature.LAST_MUST_CHALLENGE] > 0
        seats = observations[:, feature.FIRST_SEAT :].reshape(len(observations), -1, feature.SEAT_WIDTH)
        seats = np.rint(seats * _UNITS).astype(int)
        self.alive, self.starter = seats[..., feature.ALIVE] > 0, seats[..., feature.STARTED].argmax(1)
        self.shots, self.cards = seats[..., feature.SHOTS], seats[..., feature.CARDS]
        self.claims = seats[..., feature.CLAIMS :]

    @property
    def true_dealt(self) -> Array:
        return self.true + (self.claims[:, 0] - self.own_lies).sum(1)

    @property
    def is_last(self) -> Array:
        """Whether nobody else holds cards, so that a pass turns over the observer's hand."""
        return ~self.cards[:, 1:].any(1)

    @property
    def claimant(self) -> Array:
        """The column of the seat that played last. Play goes round in laps from the starter."""
        seats = self.alive.shape[1]
        return ((self.claims > 0).sum(2) * seats + (np.arange(seats) - self.starter[:, None]) % seats).argmax(1)

    @cached_property
    def rival(self) -> Array:
        """The column of the next living seat."""
        return 1 + self.alive[:, 1:].argmax(1)

    @property
    def duel_key(self) -> Array:
        """With two alive, a number that tells the observer's information sets in one round apart."""
        claims = self.claims[:, 0], self.claims[self.rows, self.rival]
        story = np.column_stack([self.own_lies, *claims, self.starter == 0])
        return (story @ _DIGITS * (HAND_SIZE + 1) + self.true) * 2 + (self.open_claim > 0)

    @property
    def duel_guns(self) -> tuple[Array, Array]:
        """With two alive, the shots taken by the round's starter and by the other."""
        own, other = self.shots[:, 0], self.shots[self.rows, self.rival]
        return self.shots[self.rows, self.starter], np.where(self.starter == 0, other, own)
