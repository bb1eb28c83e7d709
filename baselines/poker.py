"""Scripted hold'em players.

Each style is a kernel from a seat's observation to an intent, so it knows no more than a trained policy does.
"""

from typing import ClassVar, NamedTuple, cast

import numpy as np

from liarsarena.baselines.uniform import RandomAgent
from liarsarena.cards.evaluator import card_bit
from liarsarena.cards.sampling import equity_against_random
from liarsarena.core.agent import Decision
from liarsarena.core.jit import inline, kernel, subroutine
from liarsarena.core.kernel_state import Array, Record
from liarsarena.core.moves import Move
from liarsarena.core.streams import open_stream, uniform
from liarsarena.envs.poker import observation as feature
from liarsarena.envs.poker.betting import least_raise, may_raise, most_raise, pot_raise
from liarsarena.envs.poker.state import CHECK_OR_CALL, FOLD, LEAST_RAISE
from liarsarena.envs.poker.view import PokerView

FOLDING, CALLING, TIGHT, LOOSE, EQUITY = range(5)

# An intent is one of these two, or the fraction of the pot to bet or raise.
GIVE_UP = -1.0
STAY_IN = 0.0

TRIALS = 384


class Spot(NamedTuple):
    hole: int
    board: int
    opponents: int
    """Still in the hand."""
    lateness: float
    """The share of the opponents who act before this seat after the flop."""
    pot_odds: float
    pressure: float
    """The share of the stack that a call takes."""
    unraised: bool
    """Nobody has put in more than the blind, or after the flop anything, on this street."""


@subroutine
def read_spot(seen: Array) -> Spot:
    hole = board = 0
    for card in range(52):
        hole |= card_bit(card) if seen[feature.HOLE_CARDS + card] else 0
        board |= card_bit(card) if seen[feature.BOARD + card] else 0
    own = feature.FIRST_SEAT
    reach, pot, highest = seen[own + feature.BET] + seen[own + feature.STACK], np.float64(seen[feature.POT]), 0.0
    opponents, earlier, past_button = 0, 0, seen[own + feature.BUTTON] > 0
    for seat in range(own + feature.SEAT_WIDTH, len(seen), feature.SEAT_WIDTH):
        opponents += seen[seat + feature.IN_HAND] > 0
        earlier += past_button and seen[seat + feature.IN_HAND] > 0
        past_button |= seen[seat + feature.BUTTON] > 0
        highest = max(highest, seen[seat + feature.BET])
        pot -= max(seen[seat + feature.BET] - reach, 0)
    to_call = seen[feature.TO_CALL]
    if pot <= 0:  # Lost to rounding, beside a far larger bet.
        pot = np.float64(to_call)
    unraised = highest <= (0 if board else seen[feature.BIG_BLIND])
    pressure = to_call / seen[own + feature.STACK]
    return Spot(hole, board, opponents, earlier / opponents, to_call / (pot + to_call), pressure, unraised)


@inline
def play_tight(spot: Spot, strength: float) -> float:
    """Few hands, bet for value, no bluffs. `strength` is the equity against one random hand."""
    if not spot.board:
        playable = 0.59 if spot.opponents > 2 else 0.54
        if strength > 0.7 or (spot.unraised and strength > playable):
            return 0.75
        return STAY_IN if strength > playable + 0.03 + 0.04 * spot.pressure else GIVE_UP
    if strength > (0.76 if spot.unraised else 0.93):
        return 2 / 3
    return STAY_IN if strength > 0.6 + 0.45 * spot.pot_odds else GIVE_UP


@inline
def play_loose(spot: Spot, strength: float, whim: float) -> float:
    """Many hands, large bets, frequent bluffs."""
    size = 0.7 + 0.6 * (whim * 16 % 1)
    if spot.unraised:
        return size if strength > (0.55 if spot.board else 0.48) or whim < (0.55 if spot.board else 0.15) else GIVE_UP
    if strength > (0.8 if spot.board else 0.63) or (whim < 0.15 and spot.pressure < 0.15):
        return size
    return STAY_IN if strength > 0.44 + 0.16 * spot.pressure else GIVE_UP


@inline
def play_equity(spot: Spot, equity: float, whim: float) -> float:
    """Equity against the whole field, weighed against the pot odds, with a lower bar in late position."""
    fair_share = 1 / (spot.opponents + 1)
    edge = (equity - fair_share) / (1 - fair_share)  # 0 for an average hand, 1 for a sure winner.
    edge += 0.07 * (spot.lateness - 0.5)
    if spot.unraised:
        if not spot.board:
            return 0.75 if edge > 0.035 else STAY_IN if equity > spot.pot_odds + 0.12 else GIVE_UP
        if edge > 0.25:
            return 0.4 + 0.5 * edge
        return 0.5 if spot.lateness == 1 and spot.opponents == 1 and whim < 0.25 else GIVE_UP
    if edge > (0.75 if spot.board else 0.3):
        return 0.8
    # A bettor holds better than a random hand, the more so when the bet is large.
    worth = equity * (0.78 + 0.12 * spot.lateness - 0.12 * spot.pressure)
    return STAY_IN if worth > spot.pot_odds else GIVE_UP


@kernel
def intent(style: int, seen: Array, seed: int) -> float:
    if style <= CALLING:
        return STAY_IN if style == CALLING else GIVE_UP
    spot = read_spot(seen)
    whim, _ = uniform(open_stream(seed, 0))
    equity = equity_against_random(spot.hole, spot.board, spot.opponents if style == EQUITY else 1, TRIALS, seed)
    if style == TIGHT:
        return play_tight(spot, equity)
    return play_loose(spot, equity, whim) if style == LOOSE else play_equity(spot, equity, whim)


@kernel
def intents(style: int, observations: Array, seed: int, wanted: Array) -> None:
    for row in range(len(observations)):
        wanted[row] = intent(style, observations[row], seed + row)


@inline
def choose(table: Record, state: Record, style: int, seen: Array, seed: int) -> tuple[int, int]:
    """`ScriptedPlayer.act` inside the vector env."""
    wanted, seat = intent(style, seen, seed), state.seats[state.actor]
    if wanted > STAY_IN and may_raise(state):
        return LEAST_RAISE, min(max(pot_raise(state, seat, wanted), least_raise(state, seat)), most_raise(seat))
    return FOLD if wanted == GIVE_UP and state.current_bet > seat.bet else CHECK_OR_CALL, 0


class RandomPlayer(RandomAgent):
    is_uniform = True

    def batch(self, observations: Array, masks: Array) -> Array:
        return masks / masks.sum(1, keepdims=True)


class ScriptedPlayer:
    players = __name__
    style: ClassVar[int]

    def act(self, decision: Decision) -> Move:
        """The legal move nearest to the style's intent."""
        wanted = intent(self.style, decision.observation["observation"], decision.seed)
        moves = {move.name: move for move in decision.legal_moves}
        if wanted > STAY_IN and "all_in" in moves:
            sized = moves.get("bet") or moves.get("raise")
            total = cast(PokerView, decision.view).pot_raise(wanted)
            if sized and sized.min_amount and sized.max_amount and total < sized.max_amount:
                return Move(sized.name, max(total, sized.min_amount))
            return moves["all_in"]
        return moves.get("check") or moves["fold" if wanted == GIVE_UP else "call"]


class AlwaysFold(ScriptedPlayer):
    """Checks when that is free, and otherwise folds."""

    style = FOLDING


class CallingStation(ScriptedPlayer):
    """Checks or calls, whatever it holds."""

    style = CALLING


class Tight(ScriptedPlayer):
    """Plays few hands, bets them for value, and never bluffs."""

    style = TIGHT


class LooseAggressive(ScriptedPlayer):
    """Plays most hands, bets large, and bluffs often."""

    style = LOOSE


class EquityPlayer(ScriptedPlayer):
    """Weighs its equity against the pot odds, and plays more hands in late position."""

    style = EQUITY
