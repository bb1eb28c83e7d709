"""Random hands from several ranges at once, each deal as likely as the product of its weights.

Dealing one player after another from the cards left would favour the first. So all players draw freely and a deal with
a clash is thrown away. Where few would survive, players draw in groups, each from a list of the hands that its members
can hold together; and where those lists would be too long, players do draw in turn, and each deal carries the weight
that cancels the favour.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate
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
_LONGEST_LIST = 4_000_000
_LONG_LIST = 500_000  # The longest that is tried for the sake of few trials.
_DRAWS_TO_REPAY_AN_ENTRY = 80  # Listing then costs about a quarter of the time that it can save.
_NO_LIMIT = 2**62
_SEARCH_DEALS = 1024
_TRIES_IN_TURN = 16
_LEAST_CHANCE_SPARED = 1e-4
_TOP_APPEAL = 2**50  # Whole numbers add up exactly, and much faster.


class Deals(NamedTuple):
    """Padded to whole vectors."""

    holes: NDArray[np.uint16]  # [player, trial]: two cards, a byte each
    weights: NDArray[np.float64]


class _Group(NamedTuple):
    """Neighbouring players, and all that they can hold together."""

    holes: NDArray[np.uint16]  # [entry, member]
    masks: NDArray[np.int64]
    weights: NDArray[np.float64]


class _Table(NamedTuple):
    """The groups' entries end to end."""

    starts: NDArray[np.int64]  # where each group's entries begin, and where the last group's end
    masks: NDArray[np.int64]
    # Both are empty if each group's weights are all equal.
    ceilings: NDArray[np.float64]  # running sums of a group's weights, scaled to end at its number of entries
    guides: NDArray[np.int64]  # for each whole number on that scale, the first entry whose ceiling is above it


class _Steering(NamedTuple):
    """For drawing in turn, with an entry for each hand of each range."""

    holes: NDArray[np.uint16]
    appeals: NDArray[np.int64]  # how likely the hand is to be drawn, among those still free
    weight_per_appeal: NDArray[np.float64]


Dealer = Callable[[int, int], Deals]
"""Takes a number of trials and the key of a random stream."""


def dealer_for(ranges: Sequence[Range], trials: int) -> Dealer:
    """The quickest sound way to deal these ranges so many times. The choice does not depend on the seed."""
    groups = [_Group(hands.holes[:, None], hands.masks, hands.weights) for hands in ranges]
    table = alone = _table(groups)
    tries = _tries_for_a_deal(table)
    limit = min(int(trials * tries * len(ranges)) // _DRAWS_TO_REPAY_AN_ENTRY + 1, _LONGEST_LIST)
    while True:
        if len(ranges) > 1 and len(ranges[0]) * len(ranges[1]) <= limit:
            table = _table(groups := list(_groups(ranges, limit)))
            tries = _tries_for_a_deal(table)
        if tries < _WORST_ODDS_OF_A_FREE_DEAL:
            return partial(_free_deals, groups, table)
        if limit >= _LONG_LIST:
            break
        limit = min(16 * limit, _LONG_LIST)
    in_turn = partial(_deals_in_turn, alone, _steering(ranges))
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


def _groups(ranges: Sequence[Range], limit: int) -> Iterator[_Group]:
    while ranges:
        picks, weights, masks = list_matchups(ranges, limit)
        holes = [hands.holes[column] for hands, column in zip(ranges, picks.T, strict=False)]
        yield _Group(np.column_stack(holes), masks, weights)
        ranges = ranges[len(holes) :]


def _table(groups: Sequence[_Group]) -> _Table:
    starts = np.array([0, *accumulate(len(group.masks) for group in groups)])
    masks = np.concatenate([group.masks for group in groups])
    if all((group.weights == group.weights[0]).all() for group in groups):
        return _Table(starts, masks, np.empty(0), np.empty(0, np.int64))
    columns = []
    for start, (_, _, weights) in zip(starts, groups, strict=False):
        ceilings = (weights / weights.max()).cumsum()
        ceilings *= len(weights) / ceilings[-1]
        ceilings[-1] = np.inf  # Rounding must not let a draw run past the end.
        columns.append((ceilings, start + ceilings.searchsorted(np.arange(len(weights)), side="right")))
    return _Table(starts, masks, *map(np.concatenate, zip(*columns, strict=True)))


def _tries_for_a_deal(table: _Table) -> float:
    """An estimate, of at most the worst odds."""
    entries = np.empty((len(table.starts) - 1, _PILOT_DEALS), np.uint32)
    return _draw_freely(table, entries, _PILOT_DEALS * _WORST_ODDS_OF_A_FREE_DEAL, 0) / _PILOT_DEALS


def _steering(ranges: Sequence[Range]) -> _Steering:
    """Steer each player off the cards that later players are likely to need, which evens out the deals' weights."""
    spared, columns = np.ones(DECK_SIZE), []
    for hands in reversed(ranges):
        appeals = hands.weights * spared.clip(min=_LEAST_CHANCE_SPARED)[hands.cards].prod(axis=1)
        spared *= 1 - np.bincount(hands.cards.ravel(), appeals.repeat(2), DECK_SIZE) / appeals.sum()
        appeals = np.ceil(appeals / appeals.max() * _TOP_APPEAL)
        columns.append((hands.holes, appeals.astype(np.int64), hands.weights / appeals))
    return _Steering(*map(np.concatenate, zip(*reversed(columns), strict=True)))


def _blank_deals(players: int, trials: int) -> Deals:
    padded = trials + -trials % WIDTH
    return Deals(np.zeros((players, padded), np.uint16), np.zeros(padded))


def _free_deals(groups: Sequence[_Group], table: _Table, trials: int, key: int) -> Deals:
    entries = np.empty((len(groups), trials), np.uint32)
    _draw_freely(table, entries, _NO_LIMIT, key)
    deals, first = _blank_deals(sum(group.holes.shape[1] for group in groups), trials), 0
    for group, drawn in zip(groups, entries, strict=True):
        _hand_out(group.holes, drawn, deals.holes[first:])
        first += group.holes.shape[1]
    deals.weights[:trials] = 1
    return deals


def _deals_in_turn(table: _Table, steering: _Steering, trials: int, key: int) -> Deals:
    deals = _blank_deals(len(table.starts) - 1, trials)
    _deal_in_turn(table, steering, deals, trials, key)
    return deals


@threaded_kernel
def _draw_freely(table: _Table, entries: Any, most_tries: int, key: int) -> int:
    """Fill `entries[group, trial]` with places in the groups' lists that share no card, and count the tries."""
    trial = tries = 0
    while trial < entries.shape[1] and tries < most_tries:
        used = clashes = 0
        for group in range(len(entries)):
            key, fraction = next_fraction(key)
            entry = _pick(table, group, fraction)
            entries[group, np.uint64(trial)] = entry - np.uint64(table.starts[group])
            clashes |= used & table.masks[entry]
            used |= table.masks[entry]
        trial += clashes == 0  # Without a branch: the next try writes over a clash.
        tries += 1
    return tries


@inline
def _pick(table: _Table, group: int, fraction: float) -> Any:
    first = table.starts[group]
    height = fraction * (table.starts[group + 1] - first)
    entry = np.uint64(first + int(height))  # Unsigned indices skip the check for negative ones.
    if len(table.guides):
        entry = np.uint64(table.guides[entry])
        while table.ceilings[entry] <= height:
            entry += np.uint64(1)
    return entry


@threaded_kernel
def _hand_out(listed: Any, drawn: Any, holes: Any) -> None:
    for member in range(listed.shape[1]):
        for trial in range(len(drawn)):
            holes[member, trial] = listed[drawn[trial], member]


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
        deals.holes[player, trial] = steering.holes[hands][hand]
        used |= masks[hand]
        deal_weight *= free_appeal * steering.weight_per_appeal[hands][hand]
    return key, deal_weight
