"""The chips that each seat owes to the cards, as control variates.

Each deal adds what a fixed guess at the seat's winnings is after it, less what that guess was expected to be. The
cards come at random whatever has been played, so each term has a mean of zero for any strategies. A poor guess would
only remove less noise.
"""

from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from liarsarena.analysis.poker.hands import Batch, seat_flags
from liarsarena.cards import NO_CARD, equity_batch
from liarsarena.cards.notation import DECK_SIZE
from liarsarena.envs.poker.state import BOARD_SIZES

Floats = NDArray[np.float64]

OTHER_BOARDS = 12
"""How many cards or flops that might have come stand in for all of them."""
TRIALS = 128


def luck(batch: Batch, seed: int) -> Floats:
    """[hand, seat], summing to zero over a hand. Missing where a hole card is unknown, or the deal was scripted."""
    is_hidden = ((batch.holes == NO_CARD).any(axis=2) & batch.dealt_in).any(axis=1)
    known = np.flatnonzero(batch.dealt_in.any(axis=1) & ~is_hidden & ~batch.each("is_scripted", bool))
    chips = np.full(batch.stacks.shape, np.nan)
    if len(known):
        random = np.random.default_rng(seed)
        chips[known] = _hole_luck(
            batch.holes[known], batch.stacks[known], batch.each("big_blind", float)[known], random
        )
        for street, (seen, size) in enumerate(pairwise(BOARD_SIZES)):
            if rows := [row for row in known.tolist() if len(batch.hands[row].deals) > street]:
                deals = [batch.hands[row].deals[street] for row in rows]
                live = seat_flags([deal.live for deal in deals], batch.width)
                staked = batch.by_seat([deal.stakes for deal in deals])
                behind = batch.by_seat([deal.behind for deal in deals]) * live
                holes, board, dead = batch.holes[rows], batch.boards[rows, :size], batch.each("dead", float)[rows]
                pot = staked.sum(axis=1) + dead
                chips[rows] += _pot_luck(holes, board, seen, live, staked, dead)
                chips[rows] += _betting_luck(holes, board, seen, behind, pot, street, random)
    return chips


def _hole_luck(holes: Any, stacks: Floats, big_blind: Floats, random: np.random.Generator) -> Floats:
    """Between each two seats. Swapping their cards turns the sign, so the mean is zero."""
    hand, one, other = pair = _pairs(stacks > 0)
    edge = _edge(holes[hand, one], holes[hand, other], None, random)
    ours, theirs = (_starting_strength()[tuple(holes[hand, seat].T)] for seat in (one, other))
    at_risk = np.minimum(stacks[hand, one], stacks[hand, other])
    usual_pot = np.sqrt(at_risk * np.minimum(big_blind[hand], at_risk))
    opponents = (stacks > 0).sum(axis=1)[hand] - 1
    good_hands_win = (0.15 * (ours**8 - theirs**8) + 0.35 * (ours**40 - theirs**40)) * usual_pot / opponents
    good_hands_clash = edge * (0.45 * (ours * theirs) ** 4 * usual_pot + 0.7 * (ours * theirs) ** 25 * at_risk)
    return _transfers(stacks.shape, pair, good_hands_win + good_hands_clash)


def _pot_luck(holes: Any, board: Any, seen: int, live: Any, staked: Floats, dead: Floats) -> Floats:
    """Each pot times the exact change in its contenders' equity. Folded cards are out of the deck."""
    chips, floor = np.zeros(staked.shape), np.zeros((len(staked), 1))
    while len(rows := np.flatnonzero((contenders := live & (staked > floor)).sum(axis=1) > 1)):
        level = np.where(contenders, staked, staked.max()).min(axis=1, keepdims=True)
        pot = (np.minimum(staked, level) - floor).clip(0).sum(axis=1) + dead
        is_in = contenders[rows, :, None]
        hands, out = np.where(is_in, holes[rows], NO_CARD), np.where(is_in, NO_CARD, holes[rows]).reshape(len(rows), -1)
        before, after = (
            equity_batch(hands, cards, out, trials=None).shares for cards in (board[rows, :seen], board[rows])
        )
        chips[rows] += pot[rows, None] * (after - before)
        floor, dead = level, 0 * dead
    return chips


def _betting_luck(
    holes: Any, board: Any, seen: int, behind: Floats, pot: Floats, street: int, random: np.random.Generator
) -> Floats:
    """The bets still to come, on this board against others drawn from the same deck.

    A hand that looks strong takes the pot, and much more changes hands when both look strong.
    """
    hand, one, other = pair = _pairs(behind > 0)
    boards = _with_other_boards(holes, board, seen, random)
    count = boards.shape[1]
    rows, seats = np.nonzero((behind > 0) & ((behind > 0).sum(axis=1, keepdims=True) > 1))
    looks = np.zeros((*behind.shape, count))
    hands, tables = holes[rows, seats].repeat(count, axis=0), boards[rows].reshape(-1, board.shape[1])
    shares = equity_batch(hands, tables, opponents=1, trials=TRIALS, seed=_seed(random)).shares
    looks[rows, seats] = shares.reshape(-1, count)
    held = (holes[hand, seat].repeat(count, axis=0) for seat in (one, other))
    edge = _edge(next(held), next(held), boards[hand].reshape(-1, board.shape[1]), random).reshape(-1, count)

    ours, theirs = looks[hand, one], looks[hand, other]
    weaker, pots = np.minimum(ours, theirs), pot[hand, None]
    at_risk = np.minimum(behind[hand, one], behind[hand, other])[:, None]
    opponents = (behind > 0).sum(axis=1)[hand, None] - 1
    taken = (0.8, 0.8, 0.4)[street] * (ours - theirs) * pots * at_risk / (pots + at_risk) / opponents
    called = 0.9 * edge * weaker**3 * np.minimum(at_risk, (3, 2, 1)[street] * pots) / opponents
    raised = 0.5 * edge * weaker**12 * np.minimum(at_risk, (20, 8, 3)[street] * pots)
    guess = taken + called + raised
    return _transfers(behind.shape, pair, guess[:, 0] - guess[:, 1:].mean(axis=1))


def _with_other_boards(holes: Any, board: Any, seen: int, random: np.random.Generator) -> Any:
    """[hand, board, card]: the real board, then others whose new cards come from the deck as it was."""
    gone = np.hstack([holes.reshape(len(holes), -1), board[:, :seen]])
    order = random.random((len(holes), DECK_SIZE + 1))
    np.put_along_axis(order, gone, np.inf, axis=1)  # An empty seat's NO_CARD falls on the spare last place.
    fresh = board.shape[1] - seen
    count = min(OTHER_BOARDS, (DECK_SIZE - gone.shape[1]) // fresh)
    boards = board[:, None].repeat(count + 1, axis=1)
    boards[:, 1:, seen:] = order[:, :DECK_SIZE].argsort(axis=1)[:, : count * fresh].reshape(-1, count, fresh)
    return boards


@cache
def _starting_strength() -> Floats:
    """[card, card]: the share of starting hands that do worse against two random ones."""
    low, high = np.triu_indices(DECK_SIZE, 1)
    plain = np.column_stack([low & ~3, high & ~3 | ((low ^ high) & 3 > 0)])  # The same hand in clubs and diamonds.
    kinds, kind = np.unique(plain, axis=0, return_inverse=True)
    shares = equity_batch(kinds, opponents=2, trials=20_000).shares[kind.ravel()]
    table = np.zeros((DECK_SIZE, DECK_SIZE))
    table[low, high] = table[high, low] = (shares[:, None] > shares).mean(axis=1)
    return table


def _pairs(present: Any) -> tuple[Any, Any, Any]:
    """The row and the two seats of each pair."""
    ones, others = np.triu_indices(present.shape[1], 1)
    rows, pair = np.nonzero(present[:, ones] & present[:, others])
    return rows, ones[pair], others[pair]


def _edge(ours: Any, theirs: Any, boards: Any, random: np.random.Generator) -> Floats:
    """Our share of a showdown between the two, less theirs."""
    shares = equity_batch(np.stack([ours, theirs], axis=1), boards, trials=TRIALS, seed=_seed(random)).shares
    return shares[:, 0] - shares[:, 1]


def _transfers(shape: tuple[int, ...], pair: tuple[Any, Any, Any], chips: Floats) -> Floats:
    rows, ones, others = pair
    net = np.zeros(shape)
    np.add.at(net, (rows, ones), chips)
    np.add.at(net, (rows, others), -chips)
    return net


def _seed(random: np.random.Generator) -> int:
    return int(random.integers(2**63))
