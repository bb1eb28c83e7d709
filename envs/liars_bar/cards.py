"""Cards. A pile, such as a hand or a play, is one integer with a byte for the count of each rank."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from liarsarena.core.jit import inline
from liarsarena.core.streams import below

RANKS = ("Q", "K", "A", "Joker")
QUEEN, KING, ACE, JOKER = range(4)
TARGETS = RANKS[:JOKER]
COPIES = (6, 6, 6, 2)
DECK = int.from_bytes(bytes(COPIES), "little")
DECK_SIZE = sum(COPIES)
TRUE_CARDS = COPIES[QUEEN] + COPIES[JOKER]

_SPELLINGS = {name.lower(): name for name in RANKS} | {"queen": "Q", "king": "K", "ace": "A"}


@inline
def one(rank: int) -> int:
    return 1 << 8 * rank


@inline
def count(pile: int, rank: int) -> int:
    return pile >> 8 * rank & 255


@inline
def total(pile: int) -> int:
    return count(pile * 0x01010101, JOKER)  # The product sums the bytes into the highest.


@inline
def count_true(pile: int, target: int) -> int:
    return count(pile, target) + count(pile, JOKER)


@inline
def draw(deck: int, cards: int, stream: int) -> tuple[int, int]:
    """A pile drawn at random from `deck`, and the stream moved on."""
    queens, left, rest = count(deck, QUEEN), total(deck), deck
    kings = queens + count(deck, KING)
    aces = kings + count(deck, ACE)
    for drawn in range(cards):
        # With the deck in order of rank, `queens`, `kings` and `aces` are where each rank ends.
        place, stream = below(stream, left - drawn)
        rest -= one((place >= queens) + (place >= kings) + (place >= aces))
        queens, kings, aces = queens - (place < queens), kings - (place < kings), aces - (place < aces)
    return deck - rest, stream


@inline
def pick(hand: int, target: int, true: int, false: int) -> int:
    """That many true and false cards of a hand, with jokers last and the lower false rank first."""
    lower, higher = KING if target == QUEEN else QUEEN, KING if target == ACE else ACE
    targets, lowers = min(true, count(hand, target)), min(false, count(hand, lower))
    return targets * one(target) + (true - targets) * one(JOKER) + lowers * one(lower) + (false - lowers) * one(higher)


@cache
def names_of(pile: int) -> tuple[str, ...]:
    return tuple(name for name, copies in zip(RANKS, pile.to_bytes(4, "little"), strict=True) for _ in range(copies))


def pile_of(names: Iterable[str]) -> int:
    return sum(1 << 8 * RANKS.index(name) for name in names)


def parse_card(card: Any) -> str:
    """A card's own name, from any case, or from `queen`, `king` or `ace`."""
    if not isinstance(card, str) or card.strip().lower() not in _SPELLINGS:
        raise ValueError(f"{card!r:.40} is not a card: the cards are {', '.join(RANKS)}")
    return _SPELLINGS[card.strip().lower()]


def false_cards(names: Iterable[str], target: str) -> int:
    return sum(name not in (target, RANKS[JOKER]) for name in names)
