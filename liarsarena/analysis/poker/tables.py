"""Hands and turns as tables."""

from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from itertools import groupby

import numpy as np
import pandas as pd

from liarsarena.analysis.ablation import condition_of
from liarsarena.analysis.poker.hands import Batch, Hand, Turn, batches, seat_flags
from liarsarena.analysis.poker.luck import luck
from liarsarena.cards import CARD_NAMES, NO_CARD, equity_batch
from liarsarena.envs.poker.events import UNKNOWN_CARD
from liarsarena.envs.poker.state import BOARD_SIZES, STREETS
from liarsarena.envs.poker.view import positions
from liarsarena.records.episode import Episode

EQUITY_TRIALS = 1_000
OVERBET = 1.10
VALUE_EQUITY = 0.5

Numbered = Iterable[tuple[int, Episode]]

_NAMES = (*CARD_NAMES, UNKNOWN_CARD)  # NO_CARD finds the last.


def joined(episodes: Numbered, *makers: Callable[[Batch, int], pd.DataFrame]) -> list[pd.DataFrame]:
    """Each maker's rows over all the batches, in one pass through the events.

    A batch's seed is its number within its condition, whose sampled figures are thus those of a run of its own.
    """
    conditions = groupby(episodes, lambda one: None if one[1].header.seed is None else condition_of(one[1]))
    seeded = (pair for _, group in conditions for pair in enumerate(batches(group)))
    parts = [[make(batch, seed) for make in makers] for seed, batch in seeded]
    parts = parts or [[make(Batch([]), 0) for make in makers]]  # No hands still give the columns.
    return [pd.concat(table, ignore_index=True) for table in zip(*parts, strict=True)]


def hands_with_luck(batch: Batch, seed: int) -> pd.DataFrame:
    rows = hand_rows(batch)
    chips = luck(batch, seed)[batch.dealt_in]
    return rows.assign(luck=chips, adjusted=rows["reward"] - chips)


def hand_rows(batch: Batch) -> pd.DataFrame:
    entered, raised, calls, aggressive = np.zeros((4, *batch.stacks.shape), int)
    for row, hand in enumerate(batch.hands):
        for seat, street, kind, *_ in hand.turns:
            if kind not in ("fold", "check"):
                (calls if kind == "call" else aggressive)[row, seat] += 1
                if not street:
                    entered[row, seat] = 1
                    raised[row, seat] |= kind != "call"
    rows, seats = np.nonzero(batch.dealt_in)
    stakes = batch.by_seat([hand.stakes for hand in batch.hands])
    columns = _who(batch, rows, seats) | {
        "big_blind": batch.each("big_blind", float)[rows],
        "staked": stakes[rows, seats],
        "pot": (stakes.sum(axis=1) + batch.each("dead", float))[rows],
        "reward": batch.by_seat([hand.rewards for hand in batch.hands])[rows, seats],
        "won": batch.by_seat([hand.winnings for hand in batch.hands])[rows, seats] > 0,
        "entered": entered[rows, seats] > 0,
        "raised": raised[rows, seats] > 0,
        "last_raiser": batch.each("preflop_raiser")[rows] == seats,
        "calls": calls[rows, seats],
        "bets_and_raises": aggressive[rows, seats],
    }
    return pd.DataFrame(columns)


def turn_rows(batch: Batch, seed: int) -> pd.DataFrame:
    counts = [len(hand.turns) for hand in batch.hands]
    rows = np.repeat(np.arange(len(counts)), counts)
    turns = pd.DataFrame([turn for hand in batch.hands for turn in hand.turns], columns=Turn._fields)
    turns = turns.astype({name: kind for name, kind in Turn.__annotations__.items() if kind is not str})
    seats, street = turns["seat"].to_numpy(), turns["street"].to_numpy()
    holes, sizes = batch.holes[rows, seats], np.array(BOARD_SIZES)[street]
    boards = np.where(np.arange(BOARD_SIZES[-1]) < sizes[:, None], batch.boards[rows], NO_CARD)
    rivals = seat_flags(turns["live"], batch.width).sum(axis=1) - 1
    equity, known = np.full(len(rows), np.nan), (holes != NO_CARD).all(axis=1)
    equity[known] = equity_batch(holes[known], boards[known], opponents=rivals[known], trials=EQUITY_TRIALS, seed=seed)[
        0
    ]

    is_bet = turns["kind"].isin(["bet", "raise"]).to_numpy()
    size = (turns["added"] / turns["pot"]).round(9).where(is_bet)  # Cents must not fall just short of an edge.
    bet_types = {
        "3bet": (street == 0) & (turns["raises"] == 1),
        "4bet": (street == 0) & (turns["raises"] == 2),
        "overbet": (street > 0) & (size >= OVERBET),
        "cbet": (street == 1) & (turns["raises"] == 0) & turns["was_preflop_raiser"],
        "value": (street > 0) & (equity >= VALUE_EQUITY),
    }
    boards_as_text = [_text(hand.board) for hand in batch.hands]
    players = [tuple(hand.players) for hand in batch.hands]
    columns = _who(batch, rows, seats) | {
        "turn": np.arange(len(rows)) - (np.cumsum(counts, dtype=int) - counts)[rows],
        "street": np.array(STREETS)[street],
        "board": [boards_as_text[row][: 2 * size] for row, size in zip(rows.tolist(), sizes.tolist(), strict=True)],
        "opponents": list(map(_opponents, [players[row] for row in rows], turns["live"].tolist(), seats.tolist())),
        "pot": turns["pot"],
        "to_call": turns["to_call"],
        "pot_odds": (turns["to_call"] / (turns["pot"] - turns["beyond_reach"] + turns["to_call"])).fillna(0),
        "equity": equity,
        "kind": turns["kind"],
        "move": turns["kind"].mask(is_bet & turns["all_in"], "all_in"),
        "added": turns["added"],
        "size": size,
        "bet_type": np.select([is_bet & rule for rule in bet_types.values()], list(bet_types), ""),
        "took_pot": np.array([took for hand in batch.hands for took in _took_pot(hand)], bool),
        "source": turns["source"],
        "reasoning": turns["reasoning"].astype(str),
    }
    return pd.DataFrame(columns)


def _who(batch: Batch, rows: np.ndarray, seats: np.ndarray) -> dict[str, object]:
    places = list(zip(rows.tolist(), seats.tolist(), strict=True))
    named = [_positions(tuple(map(bool, hand.stacks)), hand.button) for hand in batch.hands]
    names = np.array(_NAMES)[batch.holes[rows, seats]]
    return {
        "episode": batch.each("episode")[rows],
        "round": batch.each("round")[rows],
        "player": pd.array([batch.hands[row].players[seat] for row, seat in places], str),
        "seat": seats,
        "position": pd.array([named[row][seat] for row, seat in places], str),
        "cards": np.strings.add(names[:, 0], names[:, 1]),
    }


@cache
def _positions(dealt_in: tuple[bool, ...], button: int) -> dict[int, str]:
    seats = [seat for seat, is_in in enumerate(dealt_in) if is_in]
    order = sorted(seats, key=lambda seat: (seat - button - 1) % len(dealt_in))
    return dict(zip(order, positions(len(order)), strict=True))


@lru_cache(2**16)
def _opponents(players: tuple[str, ...], live: int, own: int) -> tuple[str, ...]:
    return tuple(player for seat, player in enumerate(players) if live >> seat & 1 and seat != own)


def _took_pot(hand: Hand) -> list[bool]:
    """For each turn, whether it was a bet or raise to which everybody folded."""
    took = [False] * len(hand.turns)
    for index in reversed(range(len(took))):
        if (turn := hand.turns[index]).kind != "fold":
            took[index] = turn.kind in ("bet", "raise") and hand.live == 1 << turn.seat
            break
    return took


def _text(cards: list[int]) -> str:
    return "".join([_NAMES[card] for card in cards])
