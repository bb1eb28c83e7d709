"""`equity`: each player's share of the pot in one spot, sampled or exact."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from liarsarena.cards.dealers import as_deals, dealer_for
from liarsarena.cards.enumeration import exact_shares
from liarsarena.cards.evaluator import cards_mask
from liarsarena.cards.jobs import run_in_slices
from liarsarena.cards.matchups import Matchups, impossible, list_matchups, suit_symmetries
from liarsarena.cards.notation import DECK_SIZE, Cards, parse_cards
from liarsarena.cards.randomness import stream_key
from liarsarena.cards.ranges import Range, parse_range
from liarsarena.cards.sampling import SUMS, WON, sample, shares_and_errors
from liarsarena.cards.showdown import BOARD_SIZE, MAX_PLAYERS
from liarsarena.core.checks import whole_number
from liarsarena.core.seeds import checked_seed
from liarsarena.core.threads import thread_count

MAX_TRIALS = 10**10
MAX_MATCHUPS_BEFORE_FLOP = 250_000
MAX_MATCHUPS_FROM_FLOP = 5_000_000
TRIALS_PER_JOB = 32_768
_MOST_JOBS = 32_768
_FLOP_SIZE = 3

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


class _Spot(NamedTuple):
    """Cards as masks. The players run from the narrowest to the widest: known hands, ranges, random hands."""

    hands: NDArray[np.int64]
    ranges: list[Range]
    board: int
    dead: int
    seen: int  # the hands, the board and the dead cards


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
    players = _parse_players(hands)
    order = sorted(range(len(players)), key=lambda player: (players[player].is_random, len(players[player])))
    spot = _checked_spot([players[player] for player in order], parse_cards(board), parse_cards(dead))
    seed, threads = checked_seed(seed), thread_count(threads)
    if trials is None:
        shares, errors = _exact(spot, threads), np.zeros(len(players))
    else:
        trials = whole_number("trials", trials, 1, MAX_TRIALS)
        shares, errors = _sampled(spot, trials, seed, threads)
    places = [order.index(player) for player in range(len(players))]
    return Equity(shares.take(places).tolist(), errors.take(places).tolist(), trials)


def _parse_players(hands: Sequence[Cards]) -> list[Range]:
    if isinstance(hands, str) or not isinstance(hands, Iterable):
        raise ValueError(f"hands must be a list with a hand or range a player, such as ['AhKh', 'QQ+'], not {hands!r}")
    ranges = [parse_range(each) for each in hands]
    if not 2 <= len(ranges) <= MAX_PLAYERS:
        raise ValueError(f"equity needs 2 to {MAX_PLAYERS} hands or ranges, not {len(ranges)}")
    return ranges


def _checked_spot(players: list[Range], board: tuple[int, ...], dead: tuple[int, ...]) -> _Spot:
    if len(board) > BOARD_SIZE:
        raise ValueError(f"a board has at most {BOARD_SIZE} cards, not {len(board)}")
    if len(dead) + BOARD_SIZE + 2 * len(players) > DECK_SIZE:
        raise ValueError(f"{len(dead)} dead cards leave too few for {len(players)} hands and a board")
    known = [each.cards[0].tolist() for each in players if len(each) == 1]
    seen = cards_mask(parse_cards(chain(*known, board, dead)))
    hands = np.array([cards_mask(hand) for hand in known], np.int64)
    return _Spot(hands, players[len(known) :], cards_mask(board), cards_mask(dead), seen)


def _sampled(spot: _Spot, trials: int, seed: int, threads: int) -> tuple[Floats, Floats]:
    dealt = [each.without(spot.seen) for each in spot.ranges if not each.is_random]
    dealer = dealer_for(dealt, trials) if dealt else None
    opponents = len(spot.ranges) - len(dealt)
    size = max(TRIALS_PER_JOB, trials // _MOST_JOBS)
    sums = np.empty((-(-trials // size), len(spot.hands) + len(spot.ranges), SUMS))

    def work(part: slice) -> None:
        job, count = part.start // size, part.stop - part.start
        key = stream_key(seed, job)
        sample(
            spot.hands, dealer(count, key) if dealer else None, opponents, spot.board, spot.dead, count, key, sums[job]
        )

    run_in_slices(work, trials, size, threads)
    if dealer and not sums.any():
        raise ValueError(f"{impossible(dealt)} often enough for {trials:,} trials to find a way: ask for more")
    return shares_and_errors(sums.sum(axis=0))


def _exact(spot: _Spot, threads: int) -> Floats:
    if not spot.ranges:
        return exact_shares(spot.hands[None], np.array([spot.board]), np.array([spot.dead]), threads)[0]
    dealt = [each.without(spot.seen) for each in spot.ranges]
    if spot.board.bit_count() == BOARD_SIZE:
        return _exact_on_river(spot, dealt)

    matchups = _matchups(spot, dealt, suit_symmetries(dealt, [*spot.hands, spot.board, spot.dead]))
    count = len(matchups.weights)
    dealt_hands = (each.masks[picks] for each, picks in zip(dealt, matchups.picks.T, strict=True))
    hands = np.column_stack([np.tile(spot.hands, (count, 1)), *dealt_hands])
    shares = exact_shares(hands, np.full(count, spot.board), np.full(count, spot.dead), threads)
    return np.average(shares, axis=0, weights=matchups.weights)


def _exact_on_river(spot: _Spot, dealt: list[Range]) -> Floats:
    """With no card to come nothing is left to chance, so one trial of each matchup is exact."""
    matchups, sums = _matchups(spot, dealt), np.empty((len(spot.hands) + len(dealt), SUMS))
    sample(spot.hands, as_deals(dealt, matchups), 0, spot.board, spot.dead, len(matchups.weights), 0, sums)
    return sums[:, WON] / sums[:, WON].sum()


def _matchups(spot: _Spot, dealt: list[Range], symmetries: NDArray[np.int64] | None = None) -> Matchups:
    limit = MAX_MATCHUPS_FROM_FLOP if spot.board.bit_count() >= _FLOP_SIZE else MAX_MATCHUPS_BEFORE_FLOP
    matchups = list_matchups(dealt, limit, symmetries)
    if matchups.picks.shape[1] < len(dealt):
        raise ValueError(f"these ranges have over {limit:,} matchups, too many to be exact: give a number of trials")
    return matchups
