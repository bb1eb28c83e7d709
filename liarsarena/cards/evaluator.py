"""The value of the best five of 5 to 7 cards, from bit operations alone: no tables and no branches.

A set of ranks is 13 bits, deuce lowest. A set of cards, or mask, is one such set for each suit, 16 bits apart.
A value is `category << 26 | made << 13 | kickers`, where `made` holds the ranks that name the hand.
"""

from collections.abc import Iterable
from enum import IntEnum
from typing import Any

from liarsarena.cards.lanes import U16, U32, Lanes, popcount, traced, where
from liarsarena.cards.notation import DECK_SIZE
from liarsarena.core.jit import inline, kernel

RANK_BITS = 13
SUIT_BITS = 16
CATEGORY_SHIFT = 2 * RANK_BITS

Suits = tuple[Lanes, ...]
"""The ranks held in clubs, diamonds, hearts and spades."""
Counts = tuple[Lanes, ...]
"""The ranks held at least once, twice, three times and four times."""


class Category(IntEnum):
    HIGH_CARD = 0
    PAIR = 1
    TWO_PAIR = 2
    THREE_OF_A_KIND = 3
    STRAIGHT = 4
    FLUSH = 5
    FULL_HOUSE = 6
    FOUR_OF_A_KIND = 7
    STRAIGHT_FLUSH = 8

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")


@inline
def card_bit(card: Any) -> int:
    """The mask of one card."""
    return 1 << (SUIT_BITS * (card & 3) + (card >> 2))


CARD_BITS: tuple[int, ...] = tuple(map(card_bit.py_func, range(DECK_SIZE)))  # type: ignore[attr-defined]


def cards_mask(cards: Iterable[int]) -> int:
    """The mask of distinct cards, for Python to hand to a kernel."""
    return sum(map(CARD_BITS.__getitem__, cards))


@kernel
def hand_value(mask: int) -> int:
    """The value of the 5 to 7 cards in `mask`: above zero, below 2**30, and higher wins."""
    return _mask_value(mask)


@traced
def _mask_value(mask: Any) -> Any:
    return suits_value(split_suits(mask))


def split_suits(mask: Lanes) -> Suits:
    return tuple((mask >> SUIT_BITS * suit).to(U16) for suit in range(4))


@traced
def spread_suits(mask: Any) -> Suits:
    """The same cards in every lane."""
    return tuple(ranks.spread() for ranks in split_suits(mask))


@traced
def with_card(suits: Suits, card: Lanes) -> Suits:
    """`suits` and one more card. A duplicate carries into another rank, which leaves too few bits set."""
    rank = card.like(1) << (card >> 2 & 15)
    return tuple(where(card & 3 == suit, ranks + rank, ranks) for suit, ranks in enumerate(suits))


@traced
def suits_value(suits: Suits) -> Lanes:
    flush = suits[0].like(0)
    for ranks in suits:
        flush = where(is_flush(ranks), ranks, flush)
    return counts_value(count_ranks(suits), flush)


@traced
def is_flush(suited_ranks: Lanes) -> Lanes:
    return popcount(suited_ranks) >= 5


@traced
def count_ranks(suits: Suits) -> Counts:
    return with_ranks((suits[0].like(0),) * 4, suits)


@traced
def with_ranks(counts: Counts, rank_sets: tuple[Lanes, ...]) -> Counts:
    """`counts` after one more card of each rank in each set."""
    for ranks in rank_sets:
        once, twice, thrice, four_times = counts
        counts = once | ranks, twice | once & ranks, thrice | twice & ranks, four_times | thrice & ranks
    return counts


@traced
def counts_value(counts: Counts, flush: Lanes) -> Lanes:
    """The value of a hand with these counts, whose `flush` is the ranks of a suit held five times or more, or 0."""
    ranks, pairs, trips, quads = counts
    pair_count = popcount(pairs)
    has_trips, has_flush = trips != 0, flush != 0
    straight = _straight(where(has_flush, flush, ranks))
    top_pairs = where(pair_count > 2, _without_lowest(pairs), pairs)
    top_trips = where(_without_lowest(trips) != 0, _without_lowest(trips), trips)

    # Each row overrides those above it. Seven cards cannot hold a flush beside a full house or quads.
    rows: list[tuple[Any, ...]] = [
        # when, category, made ranks, the ranks that kickers come from, how many kickers
        (pair_count == 1, Category.PAIR, top_pairs, ranks, 3),
        (pair_count >= 2, Category.TWO_PAIR, top_pairs, ranks, 1),
        (has_trips, Category.THREE_OF_A_KIND, top_trips, ranks, 2),
        (has_trips & (pair_count >= 2), Category.FULL_HOUSE, top_trips, pairs, 1),
        (quads != 0, Category.FOUR_OF_A_KIND, quads, ranks, 1),
        (has_flush, Category.FLUSH, 0, flush, 5),
        (straight != 0, where(has_flush, Category.STRAIGHT_FLUSH, Category.STRAIGHT), straight, 0, 0),
    ]
    best: list[Any] = [Category.HIGH_CARD, top_pairs, ranks, 5]
    for applies, *row in rows:
        best = [where(applies, new, old) for new, old in zip(row, best, strict=True)]
    category, made, spare, kicker_count = best
    return _pack(category, made, _highest(spare & ~made, kicker_count))


def _straight(ranks: Lanes) -> Lanes:
    """The top rank of the best straight, or 0."""
    ace_low = ranks << 1 | ranks >> 12
    two_running = ace_low & ace_low << 1
    tops = (two_running & two_running << 2 & ace_low << 4) >> 1
    return tops & ~(tops >> 1)  # Among seven cards, the tops of all straights are neighbours.


def _highest(ranks: Lanes, count: Lanes) -> Lanes:
    """The top `count` of `ranks`. Seven cards leave at most two too many."""
    held = popcount(ranks)
    for surplus in range(2):
        ranks = where(held > count + surplus, _without_lowest(ranks), ranks)
    return ranks


def _without_lowest(ranks: Lanes) -> Lanes:
    return ranks & ranks - 1


def _pack(category: Lanes, made: Lanes, kickers: Lanes) -> Lanes:
    # Built as two halves, because 16-bit lanes do twice the work per instruction.
    low = made << RANK_BITS | kickers
    high = category << CATEGORY_SHIFT - 16 | made >> 16 - RANK_BITS
    return high.to(U32) << 16 | low.to(U32)
