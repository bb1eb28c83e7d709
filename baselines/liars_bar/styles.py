"""The scripted styles of Liar's Bar, as kernels from a seat's observation to two actions and the odds between them."""

from typing import NamedTuple

import numpy as np

from liarsarena.baselines.liars_bar.spots import hand_chances
from liarsarena.core.jit import inline, kernel, subroutine
from liarsarena.core.kernel_state import Array, Record
from liarsarena.core.streams import open_stream, uniform
from liarsarena.envs.liars_bar import observation as feature
from liarsarena.envs.liars_bar.cards import DECK_SIZE, TRUE_CARDS
from liarsarena.envs.liars_bar.state import CHALLENGE, CHAMBERS, FIRST_PLAY, HAND_SIZE, MAX_PLAY, PASS, PLAYS

HONEST, BLUFFER, COUNTER = range(3)

# By the number of cards: the action that plays that many true ones, and false ones. PASS stands in for none.
_TRUTHS = np.array([PASS, *(FIRST_PLAY + PLAYS.index((cards, 0)) for cards in range(1, MAX_PLAY + 1))])
_LIES = np.array([PASS, *(FIRST_PLAY + PLAYS.index((0, cards)) for cards in range(1, MAX_PLAY + 1))])
# By the true cards that the observer was dealt: the chance that a rival was dealt at least 0, 1, ... of the rest.
_COULD_HOLD = np.array(
    [hand_chances(TRUE_CARDS - own, DECK_SIZE - HAND_SIZE)[::-1].cumsum()[::-1] for own in range(HAND_SIZE + 1)]
)


class Situation(NamedTuple):
    true: int
    false: int
    true_dealt: int
    shots: int
    is_last: bool
    rival: int
    """The seat whose play the observer must answer, or else the seat that will answer the observer's."""


@inline
def count_of(seen: Array, seat: int, place: int, unit: int) -> int:
    """One of a seat's features, as a whole number."""
    return int(seen[feature.FIRST_SEAT + seat * feature.SEAT_WIDTH + place] * unit + 0.5)


@subroutine
def read_situation(seen: Array) -> Situation:
    seats = (len(seen) - feature.FIRST_SEAT) // feature.SEAT_WIDTH
    true = false = lies = starter = next_holder = claimant = latest = 0
    for cards in range(HAND_SIZE + 1):
        true += cards * int(seen[feature.TRUE_CARDS + cards])
        false += cards * int(seen[feature.FALSE_CARDS + cards])
    for turn in range(HAND_SIZE):
        lies += int(seen[feature.OWN_LIES + turn] * MAX_PLAY + 0.5)
    for seat in range(seats - 1, 0, -1):
        starter += seat * count_of(seen, seat, feature.STARTED, 1)
        next_holder = seat if count_of(seen, seat, feature.CARDS, HAND_SIZE) else next_holder
    for seat in range(1, seats):
        for turn in range(HAND_SIZE):
            when = 1 + turn * seats + (seat - starter) % seats  # Play goes round in laps from the starter.
            if count_of(seen, seat, feature.CLAIMS + turn, MAX_PLAY) and when > latest:
                claimant, latest = seat, when
    shots, rival = count_of(seen, 0, feature.SHOTS, CHAMBERS), next_holder if seen[feature.OPEN_CLAIM] else claimant
    return Situation(true, false, HAND_SIZE - false - lies, shots, next_holder == 0, rival)


@inline
def challenge_rate(style: int, seen: Array, now: Situation) -> float:
    if now.is_last:  # A pass would turn the hand over.
        return 1.0 * (now.false > 0)
    if style != COUNTER:
        return 0.3 if style == BLUFFER else 1.0 * (now.true == 0)
    claimed = HAND_SIZE - count_of(seen, now.rival, feature.CARDS, HAND_SIZE)
    doubt = 1 - 0.7 * _COULD_HOLD[now.true_dealt, claimed]  # Even a seat that could tell the truth may not.
    own_chambers, other_chambers = CHAMBERS - now.shots, CHAMBERS - count_of(seen, now.rival, feature.SHOTS, CHAMBERS)
    # A true card to play and a dangerous gun are both reasons to wait.
    needed = 0.3 + 0.35 * (now.true > 0) + 0.2 * other_chambers / (own_chambers + other_chambers)
    return min(max(0.5 + 2 * (doubt - needed), 0.0), 1.0)


@inline
def lie_rate(style: int, now: Situation) -> float:
    if not (now.true and now.false):
        return 1.0 * (now.false > 0)
    if style == COUNTER:
        return 0.15 * (1 - now.shots / CHAMBERS)
    return 0.8 if style == BLUFFER else 0.0


@kernel
def dilemma(style: int, seen: Array) -> tuple[int, int, float]:
    """A meek action, a bold one, and the chance of the bold."""
    now, most = read_situation(seen), 1 if style == COUNTER else MAX_PLAY
    if seen[feature.OPEN_CLAIM]:  # The first of a one-hot: nothing to answer.
        return _TRUTHS[min(now.true, most)], _LIES[min(now.false, most)], lie_rate(style, now)
    return PASS, CHALLENGE, challenge_rate(style, seen, now)


@kernel
def weigh_all(style: int, observations: Array, weights: Array) -> None:
    """Fill in `weights`, which come as zeros."""
    for row in range(len(observations)):
        meek, bold, chance = dilemma(style, observations[row])
        weights[row, meek], weights[row, bold] = 1 - chance, chance


@inline
def choose(table: Record, state: Record, style: int, seen: Array, seed: int) -> tuple[int, int]:
    """A style's move inside the vector env."""
    meek, bold, chance = dilemma(style, seen)
    return bold if uniform(open_stream(seed, 0))[0] < chance else meek, 0
