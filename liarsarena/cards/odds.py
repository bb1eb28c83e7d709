"""`equity`: each player's share of the pot in one spot, sampled or exact."""

from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from liarsarena.cards.dealers import dealer_for
from liarsarena.cards.enumeration import exact_shares
from liarsarena.cards.evaluator import cards_mask
from liarsarena.cards.jobs import run_in_slices
from liarsarena.cards.matchups import impossible, list_matchups, suit_symmetries
from liarsarena.cards.notation import DECK_SIZE, Cards, parse_cards
from liarsarena.cards.randomness import stream_key
from liarsarena.cards.ranges import Range, parse_range
from liarsarena.cards.sampling import SUMS, sample, shares_and_errors
from liarsarena.cards.showdown import BOARD_SIZE, MAX_PLAYERS
from liarsarena.core.checks import whole_number
from liarsarena.core.seeds import checked_seed
from liarsarena.core.threads import thread_count

MAX_TRIALS = 10**10
MAX_MATCHUPS_BEFORE_FLOP = 250_000
MAX_MATCHUPS_FROM_FLOP = 5_000_000
TRIALS_PER_JOB = 32_768

Floats = NDArray[np.float64]


class Equity(tuple[float, ...]):
    """A share of the pot for each player, with ties split. The shares add up to 1."""

    standard_errors: tuple[float, ...]
    """Zeros if the shares are exact."""
    trials: int | None
    """None if the shares are exact."""

    def __new__(cls, shares: Iterable[float], standard_errors: Iterable[float] = (), trials: int | None = None) -> Self:
        self = super().__new__(cls, shares)
        self.standard_errors, self.trials = tuple(standard_errors), trials
        return self


def equity(
    hands: Sequence[Cards],
    board: Cards = "",
    dead: Cards = "",
    trials: int | None = 1_000_000,
    seed: int | None = 0,
    threads: int | None = None,
) -> Equity:
    """The share of the pot that each of 2 to 10 `hands` or ranges wins at showdown. `trials=None` is exact.

    The same seed gives the same result on any number of `threads`, which is every core by default.
    """
    ranges, board_cards, dead_cards = _parse_players(hands), parse_cards(board), parse_cards(dead)
    if len(board_cards) > BOARD_SIZE:
        raise ValueError(f"a board has at most {BOARD_SIZE} cards, not {len(board_cards)}")
    if len(dead_cards) + BOARD_SIZE + 2 * len(ranges) > DECK_SIZE:
        raise ValueError(f"{len(dead_cards)} dead cards leave too few for {len(ranges)} hands and a board")
    held = [card for each in ranges if len(each) == 1 for card in each.cards[0].tolist()]
    seen = cards_mask(parse_cards([*held, *board_cards, *dead_cards]))
    seed, threads = checked_seed(seed), thread_count(threads)
    if trials is not None:
        trials = whole_number("trials", trials, 1, MAX_TRIALS)

    # Narrow ranges go first, which puts known hands before ranges and random hands last.
    order = sorted(range(len(ranges)), key=lambda player: (ranges[player].is_random, len(ranges[player])))
    ranges = [ranges[player] for player in order]
    masks = cards_mask(board_cards), cards_mask(dead_cards)
    if trials is None:
        shares, errors = _exact(ranges, *masks, seen, threads), np.zeros(len(ranges))
    else:
        shares, errors = _sampled(ranges, *masks, seen, trials, seed, threads)
    places = [order.index(player) for player in range(len(order))]
    return Equity(shares.take(places).tolist(), errors.take(places).tolist(), trials)


def _parse_players(hands: Sequence[Cards]) -> list[Range]:
    if isinstance(hands, str) or not isinstance(hands, Iterable):
        raise ValueError(f"hands must be a list with a hand or range a player, such as ['AhKh', 'QQ+'], not {hands!r}")
    ranges = [parse_range(each) for each in hands]
    if not 2 <= len(ranges) <= MAX_PLAYERS:
        raise ValueError(f"equity needs 2 to {MAX_PLAYERS} hands or ranges, not {len(ranges)}")
    return ranges


def _sampled(
    ranges: list[Range], board: int, dead: int, seen: int, trials: int, seed: int, threads: int
) -> tuple[Floats, Floats]:
    known = np.array([each.masks[0] for each in ranges if len(each) == 1], np.int64)
    dealt = [each.without(seen) for each in ranges if len(each) > 1 and not each.is_random]
    dealer = dealer_for(dealt) if dealt else None
    opponents = len(ranges) - len(known) - len(dealt)
    size = max(TRIALS_PER_JOB, trials // TRIALS_PER_JOB)
    sums = np.empty((-(-trials // size), len(ranges), SUMS))

    def work(part: slice) -> None:
        job, count = part.start // size, part.stop - part.start
        key = stream_key(seed, job)
        sample(known, dealer(count, key) if dealer else None, opponents, board, dead, count, key, sums[job])

    run_in_slices(work, trials, size, threads)
    if dealer and not sums.any():
        raise ValueError(f"{impossible(dealt)} often enough for {trials:,} trials to find a way: ask for more")
    return shares_and_errors(sums.sum(axis=0))


def _exact(ranges: list[Range], board: int, dead: int, seen: int, threads: int) -> Floats:
    known = [each.masks[0] for each in ranges if len(each) == 1]
    if len(known) == len(ranges):
        return exact_shares(np.array([known]), np.array([board]), np.array([dead]), threads)[0]

    dealt = [each.without(seen) for each in ranges[len(known) :]]
    limit = MAX_MATCHUPS_FROM_FLOP if board.bit_count() >= 3 else MAX_MATCHUPS_BEFORE_FLOP
    matchups = list_matchups(dealt, limit, suit_symmetries(dealt, [*known, board, dead]))
    if matchups is None:
        raise ValueError(
            f"these ranges have over {limit:,} matchups, too many for exact equity: give a number of trials"
        )
    count = len(matchups.weights)
    hands = np.empty((count, len(ranges)), np.int64)
    hands[:, : len(known)] = known
    for player, each in enumerate(dealt):
        hands[:, len(known) + player] = each.masks[matchups.picks[:, player]]
    shares = exact_shares(hands, np.full(count, board), np.full(count, dead), threads)
    return np.average(shares, axis=0, weights=matchups.weights)
