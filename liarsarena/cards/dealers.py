"""Random hands from several ranges at once, each deal as likely as the product of its weights.

Dealing one player after another from the cards left would favour the first. So all players draw freely and a deal with
a clash is thrown away. Where too few would survive, deals come from a list of all that are possible; and where that
list would be too long, players do draw in turn, and each deal carries the weight that cancels the favour.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from liarsarena.cards.lanes import WIDTH
from liarsarena.cards.matchups import Matchups, impossible, list_matchups
from liarsarena.cards.notation import DECK_SIZE
from liarsarena.cards.randomness import next_fraction
from liarsarena.cards.ranges import Range
from liarsarena.core.jit import inline, threaded_kernel

_PILOT_DEALS = 16
_WORST_ODDS_OF_A_FREE_DEAL = 64
_LONGEST_LIST = 1_000_000
_SEARCH_DEALS = 1024
_TRIES_IN_TURN = 16
_LEAST_CHANCE_SPARED = 1e-4
_TOP_APPEAL = 2**50  # Whole numbers add up exactly, and much faster.


class Deals(NamedTuple):
    """Padded to whole vectors."""

    holes: NDArray[np.uint16]  # [player, trial]: two cards, a byte each
    weights: NDArray[np.float64]


class _Table(NamedTuple):
    """The ranges end to end."""

    starts: NDArray[np.int64]  # where each player's hands begin, and where the last player's end
    holes: NDArray[np.uint16]
    masks: NDArray[np.int64]
    ceilings: NDArray[np.float64]  # running sums of a range's weights, scaled to end at its number of hands
    guides: NDArray[np.int64]  # for each whole number on that scale, the first hand whose ceiling is above it


class _Steering(NamedTuple):
    """For drawing in turn, with an entry for each hand of a `_Table`."""

    appeals: NDArray[np.int64]  # how likely the hand is to be drawn, among those still free
    weight_per_appeal: NDArray[np.float64]


Dealer = Callable[[int, int], Deals]
"""Takes a number of trials and the key of a random stream."""


def dealer_for(ranges: Sequence[Range]) -> Dealer:
    """The quickest sound way to deal these ranges. The choice does not depend on the seed."""
    table = _table(ranges)
    pilot = _blank_deals(len(ranges), _PILOT_DEALS)
    if _deal_freely(table, pilot, _PILOT_DEALS, _PILOT_DEALS * _WORST_ODDS_OF_A_FREE_DEAL, 0):
        return partial(_free_deals, table)
    if matchups := list_matchups(ranges, _LONGEST_LIST):
        return partial(_listed_deals, ranges, matchups, matchups.weights.cumsum())
    in_turn = partial(_deals_in_turn, table, _steering(ranges))
    if not in_turn(_SEARCH_DEALS, 0).weights.any():
        raise ValueError(
            f"{impossible(ranges)}, or so rarely that {_SEARCH_DEALS * _TRIES_IN_TURN:,} tries found no way"
        )
    return in_turn


def as_deals(ranges: Sequence[Range], matchups: Matchups) -> Deals:
    count = len(matchups.weights)
    deals = _blank_deals(len(ranges), count)
    for player, hands in enumerate(ranges):
        deals.holes[player, :count] = hands.holes[matchups.picks[:, player]]
    deals.weights[:count] = matchups.weights
    return deals


def _table(ranges: Sequence[Range]) -> _Table:
    starts, columns = [0], []
    for hands in ranges:
        weights = hands.weights / hands.weights.max()
        ceilings = weights.cumsum()
        ceilings *= len(hands) / ceilings[-1]
        ceilings[-1] = np.inf  # Rounding must not let a draw run past the end.
        guides = starts[-1] + ceilings.searchsorted(np.arange(len(hands)), side="right")
        columns.append((hands.holes, hands.masks, ceilings, guides))
        starts.append(starts[-1] + len(hands))
    return _Table(np.array(starts), *map(np.concatenate, zip(*columns, strict=True)))


def _steering(ranges: Sequence[Range]) -> _Steering:
    """Steer each player off the cards that later players are likely to need, which evens out the deals' weights."""
    spared, columns = np.ones(DECK_SIZE), []
    for hands in reversed(ranges):
        appeals = hands.weights * spared.clip(min=_LEAST_CHANCE_SPARED)[hands.cards].prod(axis=1)
        spared *= 1 - np.bincount(hands.cards.ravel(), appeals.repeat(2), DECK_SIZE) / appeals.sum()
        appeals = np.ceil(appeals / appeals.max() * _TOP_APPEAL)
        columns.append((appeals.astype(np.int64), hands.weights / appeals))
    return _Steering(*map(np.concatenate, zip(*reversed(columns), strict=True)))


def _blank_deals(players: int, trials: int) -> Deals:
    padded = trials + -trials % WIDTH
    return Deals(np.zeros((players, padded), np.uint16), np.zeros(padded))


def _free_deals(table: _Table, trials: int, key: int) -> Deals:
    deals = _blank_deals(len(table.starts) - 1, trials)
    _deal_freely(table, deals, trials, np.iinfo(np.int64).max, key)
    return deals


def _listed_deals(
    ranges: Sequence[Range], matchups: Matchups, ceilings: NDArray[np.float64], trials: int, key: int
) -> Deals:
    draws = np.random.default_rng(key % 2**64).random(trials) * ceilings[-1]
    picks = matchups.picks[ceilings[:-1].searchsorted(draws, side="right")]
    return as_deals(ranges, Matchups(picks, np.ones(trials)))


def _deals_in_turn(table: _Table, steering: _Steering, trials: int, key: int) -> Deals:
    deals = _blank_deals(len(table.starts) - 1, trials)
    _deal_in_turn(table, steering, deals, trials, key)
    return deals


@threaded_kernel
def _deal_freely(table: _Table, deals: Deals, trials: int, tries: int, key: int) -> bool:
    """Fill in `trials` deals, and tell whether that many `tries` were enough."""
    trial = 0
    while trial < trials and tries > 0:
        used = clashes = 0
        for player in range(len(deals.holes)):
            key, fraction = next_fraction(key)
            hand = _pick(table, player, fraction)
            deals.holes[player, trial] = table.holes[hand]
            clashes |= used & table.masks[hand]
            used |= table.masks[hand]
        deals.weights[trial] = 1
        trial += clashes == 0  # Without a branch: the next try writes over a clash.
        tries -= 1
    return trial == trials


@inline
def _pick(table: _Table, player: int, fraction: float) -> Any:
    first = table.starts[player]
    height = fraction * (table.starts[player + 1] - first)
    hand = np.uint64(table.guides[np.uint64(first + int(height))])  # Unsigned indices skip the check for negative ones.
    while table.ceilings[hand] <= height:
        hand += np.uint64(1)
    return hand


@threaded_kernel
def _deal_in_turn(table: _Table, steering: _Steering, deals: Deals, trials: int, key: int) -> None:
    for trial in range(trials):
        for _ in range(_TRIES_IN_TURN):
            key, deals.weights[trial] = _try_in_turn(table, steering, deals, trial, key)
            if deals.weights[trial]:
                break


@inline
def _try_in_turn(table: _Table, steering: _Steering, deals: Deals, trial: int, key: int) -> tuple[int, float]:
    """Deal one trial, and return the next key and the deal's weight: 0 if some player was left no hand."""
    used, deal_weight = 0, 1.0
    for player in range(len(deals.holes)):
        hands = slice(table.starts[player], table.starts[player + 1])
        masks, appeals = table.masks[hands], steering.appeals[hands]
        free_appeal = 0
        for hand in range(len(masks)):
            free_appeal += appeals[hand] * (masks[hand] & used == 0)
        if not free_appeal:
            return key, 0.0
        key, fraction = next_fraction(key)
        height, hand = min(int(fraction * free_appeal), free_appeal - 1), -1
        while height >= 0:
            hand += 1
            height -= appeals[hand] * (masks[hand] & used == 0)
        deals.holes[player, trial] = table.holes[hands][hand]
        used |= masks[hand]
        deal_weight *= free_appeal * steering.weight_per_appeal[hands][hand]
    return key, deal_weight
