"""A batch of observations, read as whole numbers."""

from functools import cache, cached_property
from math import comb

import numpy as np

from liarsarena.core.kernel_state import Array
from liarsarena.envs.liars_bar import observation as feature
from liarsarena.envs.liars_bar.state import CHAMBERS, HAND_SIZE, MAX_PLAY


def hand_chances(true: int, cards: int) -> Array:
    """The chance of each number of true cards in a hand drawn from `cards`, of which `true` are true."""
    ways = [comb(true, held) * comb(cards - true, HAND_SIZE - held) for held in range(HAND_SIZE + 1)]
    return np.array(ways) / sum(ways)


def whole_numbers(observations: Array) -> Array:
    """One observation or a batch, with the scaling undone."""
    return np.rint(observations * _units(observations.shape[-1])).astype(np.int64)


@cache
def _units(width: int) -> Array:
    units = np.ones(width, np.float32)
    units[feature.OWN_LIES : feature.LAST_MUST_CHALLENGE] = MAX_PLAY
    seats = units[feature.FIRST_SEAT :].reshape(-1, feature.SEAT_WIDTH)
    seats[:, feature.SHOTS], seats[:, feature.CARDS], seats[:, feature.CLAIMS :] = CHAMBERS, HAND_SIZE, MAX_PLAY
    return units


@cache
def key_digits(width: int) -> Array:
    """By the rival's column, what each of the `whole_numbers` counts for in `Spots.duel_key`."""
    num_seats = (width - feature.FIRST_SEAT) // feature.SEAT_WIDTH
    places = 2 * (HAND_SIZE + 1) * (MAX_PLAY + 1) ** np.arange(3 * HAND_SIZE + 1)
    own_lies, own_claims, rival_claims = places[:-1].reshape(3, HAND_SIZE)
    digits = np.zeros((num_seats, width), np.int64)
    digits[:, feature.OPEN_CLAIM + 1 : feature.OWN_LIES] = 1
    digits[:, feature.TRUE_CARDS : feature.FALSE_CARDS] = 2 * np.arange(HAND_SIZE + 1)
    digits[:, feature.OWN_LIES : feature.LAST_MUST_CHALLENGE] = own_lies
    digits[:, feature.FIRST_SEAT + feature.STARTED] = places[-1]
    for rival in range(1, num_seats):
        for seat, claims in ((0, own_claims), (rival, rival_claims)):
            digits[rival, feature.FIRST_SEAT + seat * feature.SEAT_WIDTH + feature.CLAIMS :][:HAND_SIZE] = claims
    return digits


class Spots:
    """Each attribute has a row for each observation. Those of the seats have a column for each, the observer first."""

    def __init__(self, observations: Array) -> None:
        self.rows = np.arange(len(observations))
        self.true = observations[:, feature.TRUE_CARDS : feature.FALSE_CARDS].argmax(1)
        self.false = observations[:, feature.FALSE_CARDS : feature.OPEN_CLAIM].argmax(1)
        self.open_claim = observations[:, feature.OPEN_CLAIM : feature.OWN_LIES].argmax(1)
        self.last_must_challenge = observations[:, feature.LAST_MUST_CHALLENGE] > 0
        self._numbers = whole_numbers(observations)
        self.own_lies = self._numbers[:, feature.OWN_LIES : feature.LAST_MUST_CHALLENGE]
        num_seats = (observations.shape[1] - feature.FIRST_SEAT) // feature.SEAT_WIDTH
        seats = self._numbers[:, feature.FIRST_SEAT :].reshape(-1, num_seats, feature.SEAT_WIDTH)
        self.alive, self.starter = seats[..., feature.ALIVE] > 0, seats[..., feature.STARTED].argmax(1)
        self.shots, self.cards = seats[..., feature.SHOTS], seats[..., feature.CARDS]
        self.claims = seats[..., feature.CLAIMS :]

    @property
    def true_dealt(self) -> Array:
        return self.true + (self.claims[:, 0] - self.own_lies).sum(1)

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
        return (self._numbers * key_digits(self._numbers.shape[1])[self.rival]).sum(1)

    @property
    def duel_guns(self) -> tuple[Array, Array]:
        """With two alive, the shots taken by the round's starter and by the other."""
        own, other = self.shots[:, 0], self.shots[self.rows, self.rival]
        return self.shots[self.rows, self.starter], np.where(self.starter == 0, other, own)
