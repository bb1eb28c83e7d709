"""Equity by dealing at random, `WIDTH` trials at a time.

Dealing needs no retries. Each card that leaves the deck is noted by its place among the cards then left. A new card
is a random place among the rest, stepped past those notes from the last to the first. Two new cards make that walk
together, a byte each, so a note holds its place in both bytes.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from liarsarena.cards.evaluator import Suits, card_bit, spread_suits, suits_value, with_card
from liarsarena.cards.lanes import (
    F64,
    U8,
    U16,
    WIDTH,
    Lanes,
    constant,
    load,
    plain,
    popcount,
    spread,
    stack,
    store,
    traced,
    where,
)
from liarsarena.cards.notation import DECK_SIZE
from liarsarena.cards.randomness import Generator, new_generator, next_places, stream_key
from liarsarena.cards.showdown import (
    BOARD_SIZE,
    MAX_PLAYERS,
    POT,
    credited,
    empty_tally,
    no_hand,
    split_pot,
    tally_sum,
)
from liarsarena.core.jit import inline, kernel, threaded_kernel

# A trial adds its weight times the prize to each winner's WON. The other two sums give the standard error.
WON, WON_SQUARED, WON_BY_WEIGHT = range(3)
SUMS = 3
_MAX_SEATS = 2 * MAX_PLAYERS  # Empty seats, then random opponents.
_MAX_SUMS = SUMS * _MAX_SEATS
_MAX_NOTES = DECK_SIZE + 1
_BOTH_BYTES = 0x101


@kernel
def equity_against_random(hole_mask: int, board_mask: int, opponents: int, trials: int, seed: int) -> float:
    """The share of the pot that two hole cards win against 1 to 9 random hands. For kernels: it checks nothing."""
    sums = stack(0.0, _MAX_SUMS)
    no_dead_cards, key = plain(0), stream_key(seed, plain(0))
    sample((plain(hole_mask),), None, opponents, plain(board_mask), no_dead_cards, trials, key, sums)
    return sums[WON] / (POT * trials)


@threaded_kernel
def sample_spots(
    hands: Any, opponents: Any, boards: Any, dead: Any, trials: int, seed: int, first: int, sums: Any
) -> None:
    """`sample` for each row. Row 0 draws on stream number `first`."""
    for spot in range(len(hands)):
        key = stream_key(seed, first + spot)
        sample(hands[spot], None, opponents[spot], boards[spot], dead[spot], trials, key, sums[spot])


@threaded_kernel
def sample(hands: Any, deals: Any, opponents: int, board: int, dead: int, trials: int, key: int, sums: Any) -> None:
    """Play out `trials` boards and fill in a row of `sums` for each seat.

    The seats are `hands` (masks, 0 for an empty seat), then those of `deals` (or None), then random `opponents`.
    """
    taken = stack(spread(0), _MAX_NOTES)
    values = stack(no_hand(), _MAX_SEATS)
    tallies = stack(empty_tally(), _MAX_SUMS)
    first_random = len(hands) if deals is None else len(hands) + len(deals.holes)
    seats = first_random + opponents
    for index in range(SUMS * seats):
        tallies[index] = empty_tally()
    known_count = _take_known(taken, hands, board | dead)
    generator = new_generator(key)

    for trial in range(0, trials, WIDTH):
        count = known_count
        weights = _one_in_first(min(trials - trial, WIDTH))
        if deals is not None:
            weights = weights * load(deals.weights, trial)
            for holes in deals.holes:
                for card in _two_cards(load(holes, trial)):
                    _take(taken, count, card)
                    count += 1
        generator, table = _deal(generator, taken, count, spread_suits(board), BOARD_SIZE - popcount(board))
        count += BOARD_SIZE - popcount(board)

        for seat in range(seats):
            suits = table
            if seat >= first_random:
                generator, suits = _deal(generator, taken, count + 2 * (seat - first_random), table, 2)
            elif seat < len(hands):
                if not hands[seat]:
                    values[seat] = no_hand()
                    continue
                suits = _with_mask(table, hands[seat])
            elif deals is not None:
                for card in _two_cards(load(deals.holes[seat - len(hands)], trial)):
                    suits = with_card(suits, card)
            values[seat] = suits_value(suits)
        _record(tallies, values, seats, weights)

    for index in range(SUMS * seats):
        store(sums, index, tally_sum(tallies[index]))


def shares_and_errors(sums: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each seat's share and its standard error, from sums of shape (..., seats, SUMS). One trial has no error: NaN."""
    won, won_squared, won_by_weight = sums[..., WON], sums[..., WON_SQUARED], sums[..., WON_BY_WEIGHT]
    totals = sums.sum(axis=-2, keepdims=True)
    paid, paid_squared = totals[..., WON], totals[..., WON_BY_WEIGHT] * POT
    shares = won / paid
    deviation = won_squared + shares * (shares * paid_squared - 2 * POT * won_by_weight)
    freedom = paid * paid - paid_squared
    return shares, np.sqrt(np.abs(deviation) / np.where(freedom > 0, freedom, np.nan))


@inline
def _take_known(taken: Any, hands: Any, known: int) -> int:
    """Take the known cards out of the deck, highest first so that a card is its own place, and count them."""
    for hand in hands:
        known |= hand
    count = 0
    for card in range(DECK_SIZE - 1, -1, -1):
        if known & card_bit(card):
            taken[count] = spread(card * _BOTH_BYTES)
            count += 1
    return count


@inline
def _take(taken: Any, count: int, card: Lanes) -> None:
    """Take a given card out of a deck that lacks `count`."""
    place = card * _BOTH_BYTES
    for earlier in range(count):
        place = _place_after(place, taken[earlier])
    taken[count] = place


@inline
def _deal(generator: Generator, taken: Any, count: int, suits: Suits, cards: int) -> tuple[Generator, Suits]:
    """Add random `cards` to `suits` from a deck that lacks `count`."""
    for gone in range(count, count + cards, 2):
        generator, first, second = next_places(generator, DECK_SIZE - gone)
        taken[gone], taken[gone + 1] = first * _BOTH_BYTES, second * _BOTH_BYTES
        places = _side_by_side(first, _place_before(second, first))
        for earlier in range(gone - 1, -1, -1):
            places = _place_before(places, taken[earlier])
        first, second = _two_cards(places)
        suits = with_card(suits, first)
        if gone + 1 < count + cards:  # A spare second card stays in the deck: the next deal writes over its note.
            suits = with_card(suits, second)
    return generator, suits


@inline
def _record(tallies: Any, values: Any, seats: int, weights: Lanes) -> None:
    best, prize = split_pot(values, seats)
    won = prize * weights
    for seat in range(seats):
        has_won, row = values[seat] == best, SUMS * seat
        tallies[row + WON] = credited(tallies[row + WON], has_won, won)
        tallies[row + WON_SQUARED] = credited(tallies[row + WON_SQUARED], has_won, won * won)
        tallies[row + WON_BY_WEIGHT] = credited(tallies[row + WON_BY_WEIGHT], has_won, won * weights)


@traced
def _place_before(places: Lanes, removed: Lanes) -> Lanes:
    """Where two cards lay before the card at `removed` left the deck."""
    places = places.recut(U8)
    return where(places >= removed.recut(U8), places + 1, places).recut(U16)


@traced
def _place_after(places: Lanes, removed: Lanes) -> Lanes:
    return where(places > removed, places - _BOTH_BYTES, places)


@traced
def _side_by_side(first: Lanes, second: Lanes) -> Lanes:
    return first | second << 8


@traced
def _with_mask(suits: Suits, mask: Any) -> Suits:
    return tuple(ranks | more for ranks, more in zip(suits, spread_suits(mask), strict=True))


@traced
def _two_cards(holes: Lanes) -> tuple[Lanes, Lanes]:
    return holes & 0xFF, holes >> 8


@traced
def _one_in_first(count: Any) -> Lanes:
    """1 in the first `count` lanes and 0 in the others."""
    return where(constant(U16, range(WIDTH)) < count, constant(F64, [1.0] * WIDTH), 0)
