"""`equity_batch`: the equity of many spots at once, from arrays of cards."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from liarsarena.cards.enumeration import exact_shares
from liarsarena.cards.evaluator import CARD_BITS
from liarsarena.cards.jobs import run_in_slices
from liarsarena.cards.notation import DECK_SIZE, parse_cards
from liarsarena.cards.odds import MAX_TRIALS, TRIALS_PER_JOB
from liarsarena.cards.sampling import SUMS, sample_spots, shares_and_errors
from liarsarena.cards.showdown import BOARD_SIZE, MAX_PLAYERS
from liarsarena.core.checks import whole_number
from liarsarena.core.seeds import checked_seed
from liarsarena.core.threads import thread_count

NO_CARD = -1
"""Pads short boards and empty seats. In a uint8 array it is 255."""

_BITS = np.array([*CARD_BITS, 0])  # Index NO_CARD is the 0.
_JOBS_AT_A_TIME = 16  # Spots are short, so a thread takes this many jobs' worth of trials between visits to Python.

Integers = NDArray[np.int64]


class Equities(NamedTuple):
    """Two arrays shaped like `hands` without its last axis. An empty seat has 0 in both."""

    shares: NDArray[np.float64]
    standard_errors: NDArray[np.float64]


def equity_batch(
    hands: ArrayLike,
    boards: ArrayLike | None = None,
    dead: ArrayLike | None = None,
    *,
    opponents: ArrayLike = 0,
    trials: int | None = 1_000,
    seed: int | None = 0,
    threads: int | None = None,
) -> Equities:
    """The share of each known hand in each of n spots, with `trials` for each spot or None to be exact.

    `hands` is (n, 2) or (n, seats, 2), `boards` is (n, 0..5) and `dead` is (n, any), all padded with `NO_CARD`.
    `opponents` random hands join each spot: one number for all, or one for each.
    """
    holes = _cards("hands", hands)
    if holes.ndim not in (2, 3) or holes.shape[-1] != 2 or not 1 <= holes.shape[1] <= MAX_PLAYERS:
        raise ValueError(f"hands must have the shape (n, 2) or (n, 1..{MAX_PLAYERS}, 2), not {holes.shape}")
    seated = holes if holes.ndim == 3 else holes[:, None]
    count = len(holes)
    masks = _checked_masks(seated, _rows("boards", boards, count, BOARD_SIZE), _rows("dead", dead, count, DECK_SIZE))
    random_hands = _checked_opponents(opponents, masks[0], masks[2])
    seed, threads = checked_seed(seed), thread_count(threads)
    if trials is not None:
        shares, errors = _sampled(*masks, random_hands, whole_number("trials", trials, 1, MAX_TRIALS), seed, threads)
    elif random_hands.any():
        raise ValueError("an exact batch takes known hands only: give a number of trials to play random opponents")
    else:
        shares, errors = exact_shares(*masks, threads), np.zeros(seated.shape[:2])
    return Equities(shares.reshape(holes.shape[:-1]), errors.reshape(holes.shape[:-1]))


def _sampled(
    hands: Integers, boards: Integers, dead: Integers, opponents: Integers, trials: int, seed: int, threads: int
) -> Equities:
    result, seats = Equities(np.empty(hands.shape), np.empty(hands.shape)), hands.shape[1]

    def work(spots: slice) -> None:
        sums = np.zeros((spots.stop - spots.start, seats + opponents[spots].max(), SUMS))
        sample_spots(hands[spots], opponents[spots], boards[spots], dead[spots], trials, seed, spots.start, sums)
        for whole, part in zip(result, shares_and_errors(sums), strict=True):
            whole[spots] = part[:, :seats]

    run_in_slices(work, len(hands), -(-_JOBS_AT_A_TIME * TRIALS_PER_JOB // max(trials, 64)), threads)
    return result


def _integers(name: str, values: ArrayLike) -> NDArray[Any]:
    array = np.asarray(values)
    if array.dtype.kind not in "iu" and array.size:
        raise ValueError(f"{name} must hold integers, not {array.dtype}")
    return array


def _cards(name: str, values: ArrayLike) -> NDArray[np.int8]:
    array = np.atleast_1d(_integers(name, values))
    is_padding = array == (255 if array.dtype == np.uint8 else NO_CARD)
    is_bad = ((array < 0) | (array >= DECK_SIZE)) & ~is_padding
    if is_bad.any():
        row = np.argwhere(is_bad)[0, 0]
        raise ValueError(f"row {row} of {name}: bad card {array[is_bad][0]}: cards are 0 to 51, or {NO_CARD} for none")
    return array.astype(np.int8)


def _rows(name: str, values: ArrayLike | None, count: int, widest: int) -> NDArray[np.int8]:
    rows = np.empty((count, 0), np.int8) if values is None else _cards(name, values)
    if rows.ndim != 2 or len(rows) != count or rows.shape[1] > widest:
        raise ValueError(f"{name} must have the shape ({count}, 0..{widest}), not {rows.shape}")
    return rows


def _checked_masks(
    hands: NDArray[np.int8], boards: NDArray[np.int8], dead: NDArray[np.int8]
) -> tuple[Integers, Integers, Integers]:
    _refuse((hands == NO_CARD).sum(axis=2) == 1, "a hand has two cards or none")
    cards = np.hstack([hands.reshape(len(hands), 2 * hands.shape[1]), boards, dead])
    distinct = np.bitwise_count(np.bitwise_or.reduce(_BITS[cards], axis=1))
    for row in np.flatnonzero(distinct != (cards != NO_CARD).sum(axis=1)):
        try:
            parse_cards(cards[row][cards[row] != NO_CARD])
        except ValueError as error:
            raise ValueError(f"row {row}: {error}") from None
    hand_masks, board_masks, dead_masks = (np.ascontiguousarray(_BITS[each].sum(-1)) for each in (hands, boards, dead))
    return hand_masks, board_masks, dead_masks


def _checked_opponents(values: ArrayLike, hands: Integers, dead: Integers) -> Integers:
    given = _integers("opponents", values)
    if given.shape not in ((), (len(hands),)):
        raise ValueError(f"opponents must be one number or {len(hands)} of them, not of shape {given.shape}")
    given = np.broadcast_to(given, len(hands))
    _refuse((given < 0) | (given >= MAX_PLAYERS), f"opponents must be 0 to {MAX_PLAYERS - 1}")
    opponents = given.astype(np.int64)
    players = np.count_nonzero(hands, axis=1) + opponents
    _refuse((players < 2) | (players > MAX_PLAYERS), f"hands and opponents must make 2 to {MAX_PLAYERS} players")
    _refuse(2 * players + BOARD_SIZE + np.bitwise_count(dead) > DECK_SIZE, "the dead cards leave too few to deal")
    return opponents


def _refuse(is_bad: NDArray[np.bool_], reason: str) -> None:
    if is_bad.any():
        raise ValueError(f"row {np.argwhere(is_bad)[0, 0]}: {reason}")
