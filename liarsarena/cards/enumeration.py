"""Exact equity of known hands, over classes of boards instead of boards.

Without flushes only the ranks of a board matter, and five cards have 6,175 patterns of ranks. So a first pass pays out
each pattern as if there were no flushes, times the number of boards that show it. Then, for each suit, the boards on
which somebody has a flush in it are taken back and paid out again in full. There the class of a board is its ranks in
that suit and the pattern of the others. No board is corrected twice, since only one suit can come three times.
"""

from functools import cache
from itertools import combinations, combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from liarsarena.cards.evaluator import (
    CARD_BITS,
    RANK_BITS,
    SUIT_BITS,
    Counts,
    count_ranks,
    counts_value,
    is_flush,
    spread_suits,
    with_ranks,
)
from liarsarena.cards.jobs import run_in_slices
from liarsarena.cards.lanes import F64, WIDTH, Lanes, load, plain, popcount, spread, stack, traced, where
from liarsarena.cards.showdown import BOARD_SIZE, MAX_PLAYERS, credited, empty_tally, no_hand, split_pot, tally_sum
from liarsarena.core.jit import inline, subroutine, threaded_kernel

_DECK = sum(CARD_BITS)
_ONE_SUIT = (1 << RANK_BITS) - 1
_ORDERINGS = 24  # of four equal ranks; scaling by it keeps the number of boards in a class whole
_SPOTS_PER_JOB = 64


class _Classes(NamedTuple):
    """Ways to finish a board, grouped by the cards to come and how many of them are suited, padded to whole vectors."""

    suited: NDArray[np.uint16]  # the ranks that come in the flush suit
    others: NDArray[np.uint16]  # [card, class]: the rank of each other card, as a bit, in order
    scale: NDArray[np.uint16]  # _ORDERINGS over the orderings of the equal ranks among those; 0 in padding
    starts: NDArray[np.int64]  # [cards to come, suited cards]


def exact_shares(
    hands: NDArray[np.int64], boards: NDArray[np.int64], dead: NDArray[np.int64], threads: int
) -> NDArray[np.float64]:
    """Each seat's share in each spot. All are masks, and `hands[spot, seat]` is 0 for an empty seat."""
    shares, classes = np.empty(hands.shape), _classes()

    def work(spots: slice) -> None:
        _enumerate(hands[spots], boards[spots], dead[spots], *classes, shares[spots])

    run_in_slices(work, len(hands), max(_SPOTS_PER_JOB, len(hands) // 1024), threads)
    return shares


@threaded_kernel
def _enumerate(
    hands: Any, boards: Any, dead: Any, suited: Any, others: Any, scale: Any, starts: Any, shares: Any
) -> None:
    classes = _Classes(suited, others, scale, starts)
    tallies = stack(empty_tally(), MAX_PLAYERS)
    for spot in range(len(hands)):
        _pay_all_boards(tallies, classes, hands[spot], boards[spot], dead[spot])
        paid = 0.0
        for seat in range(hands.shape[1]):
            paid += tally_sum(tallies[seat])
        for seat in range(hands.shape[1]):
            shares[spot, seat] = tally_sum(tallies[seat]) / paid


@inline
def _pay_all_boards(tallies: Any, classes: _Classes, hands: Any, board: int, dead: int) -> None:
    deck = _DECK & ~(board | dead)
    for seat in range(len(hands)):
        deck &= ~hands[seat]
        tallies[seat] = empty_tally()
    no_suit = plain(0)
    _pay_classes(tallies, classes, hands, board, deck, no_suit, plain(0), no_suit, 1.0)
    for shift in range(0, 4 * SUIT_BITS, SUIT_BITS):
        suit, longest = _ONE_SUIT << shift, 0
        for hand in hands:
            longest = max(longest, popcount((hand | board) & suit))
        for suited_count in range(max(5 - longest, 0), BOARD_SIZE - popcount(board) + 1):
            _pay_classes(tallies, classes, hands, board, deck, suit, suited_count, no_suit, -1.0)
            _pay_classes(tallies, classes, hands, board, deck, suit, suited_count, suit, 1.0)


@subroutine
def _pay_classes(
    tallies: Any,
    classes: _Classes,
    hands: Any,
    board: int,
    deck: int,
    suit: int,
    suited_count: int,
    flush_suit: int,
    sign: float,
) -> None:
    """Pay out the boards that `suited_count` cards of `suit` help to finish. Only flushes in `flush_suit` count."""
    values = stack(no_hand(), MAX_PLAYERS)
    to_come = BOARD_SIZE - popcount(board)
    suited_left, others_left = _ranks(deck & suit), count_ranks(spread_suits(deck & ~suit))
    board_counts = count_ranks(spread_suits(board))
    for first in range(classes.starts[to_come, suited_count], classes.starts[to_come, suited_count + 1], WIDTH):
        suited = load(classes.suited, first)
        counts = with_ranks(board_counts, (suited,))
        ways = _if_within(suited, suited_left, load(classes.scale, first))
        rank, repeats = spread(0), spread(0)
        for card in range(to_come - suited_count):
            previous, rank = rank, load(classes.others[card], first)
            repeats = where(rank == previous, repeats + 1, 0)
            ways = ways * _copies_left(others_left, rank, repeats)
            counts = with_ranks(counts, (rank,))

        for seat in range(len(hands)):
            hand = hands[seat]
            values[seat] = _value(counts, hand, suited, (hand | board) & flush_suit, flush_suit) if hand else no_hand()
        best, prize = split_pot(values, len(hands))
        for seat in range(len(hands)):
            tallies[seat] = credited(tallies[seat], values[seat] == best, prize * _as_float(ways) * sign)


@traced
def _value(board_counts: Counts, hand: Any, suited: Lanes, suited_so_far: Any, flush_suit: Any) -> Lanes:
    in_suit = suited | _ranks(suited_so_far)
    flush = where(is_flush(in_suit) & (flush_suit != 0), in_suit, 0)
    return counts_value(with_ranks(board_counts, spread_suits(hand)), flush)


@traced
def _ranks(mask: Any) -> Lanes:
    return count_ranks(spread_suits(mask))[0]


@traced
def _if_within(ranks: Lanes, allowed: Lanes, ways: Lanes) -> Lanes:
    return where(ranks & ~allowed == 0, ways, 0)


@traced
def _copies_left(deck: Counts, rank: Lanes, drawn: Lanes) -> Lanes:
    once, twice, thrice, four_times = (where(ranks & rank != 0, 1, 0) for ranks in deck)
    return once + twice + thrice + four_times - drawn


@traced
def _as_float(ways: Lanes) -> Lanes:
    return ways.to(F64)


@cache
def _classes() -> _Classes:
    groups: list[NDArray[np.uint16]] = []
    starts = np.zeros((BOARD_SIZE + 1, BOARD_SIZE + 2), np.int64)
    for to_come in range(BOARD_SIZE + 1):
        for suited_count in range(to_come + 2):
            starts[to_come, suited_count] = sum(len(group) for group in groups)
            if suited_count <= to_come:
                groups.append(_group(suited_count, to_come - suited_count))
    columns = np.ascontiguousarray(np.concatenate(groups).T)
    return _Classes(suited=columns[0], scale=columns[1], others=columns[2:], starts=starts)


def _group(suited_count: int, other_count: int) -> NDArray[np.uint16]:
    """A row for each class: suited, scale, others."""
    ranks = [1 << rank for rank in range(RANK_BITS)]
    suited = [sum(chosen) for chosen in combinations(ranks, suited_count)]
    patterns = np.array(list(combinations_with_replacement(ranks, other_count)), np.uint16)
    orderings = np.tril(patterns[:, :, None] == patterns[:, None, :]).sum(axis=2).prod(axis=1)
    count = len(suited) * len(patterns)
    rows = np.zeros((count + -count % WIDTH, 2 + BOARD_SIZE), np.uint16)
    rows[:count, 0] = np.repeat(suited, len(patterns))
    rows[:count, 1] = np.tile(_ORDERINGS // orderings, len(suited))
    rows[:count, 2 : 2 + other_count] = np.tile(patterns, (len(suited), 1))
    return rows
