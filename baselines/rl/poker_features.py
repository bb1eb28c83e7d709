"""What a network is told of a hold'em observation: the same figures at any size of table, whatever the suits."""

from math import log1p, sqrt

from liarsarena.cards.evaluator import CATEGORY_SHIFT, RANK_BITS, SUIT_BITS, card_bit, hand_value
from liarsarena.cards.sampling import equity_against_random
from liarsarena.core.bits import size
from liarsarena.core.jit import inline, kernel, subroutine
from liarsarena.core.kernel_state import Array
from liarsarena.core.spaces import layout
from liarsarena.envs.poker import observation as seen_at
from liarsarena.envs.poker.state import PREFLOP, STREETS, TURNS_KEPT

TRIALS = 512
EQUITY_KNOTS = (0.0, 0.35, 0.5, 0.6, 0.7, 0.8, 0.88, 0.94, 0.98)
"""Equity is given as its excess over each of these, since the last few points matter most."""

_PARTS = layout(equity=len(EQUITY_KNOTS) + 1, hole=6, made=8, texture=11, chips=8, position=7, streets=5 * len(STREETS))
EQUITY, HOLE, MADE, TEXTURE, CHIPS, POSITION, BETTING = (part.start for part in _PARTS.values())
WIDTH = _PARTS["streets"].stop
_ALL_RANKS = (1 << RANK_BITS) - 1


@inline
def _put(out: Array, start: int, values: tuple[float, ...]) -> None:
    for offset in range(len(values)):
        out[start + offset] = values[offset]


@inline
def _of_seat(seen: Array, seat: int, feature: int) -> float:
    return seen[seen_at.FIRST_SEAT + seat * seen_at.SEAT_WIDTH + feature]


@inline
def _is_dealt_in(seen: Array, seat: int) -> bool:
    return _of_seat(seen, seat, seen_at.IN_HAND) + _of_seat(seen, seat, seen_at.STACK) > 0


@inline
def _suit(cards: int, suit: int) -> int:
    return cards >> SUIT_BITS * suit & _ALL_RANKS


@inline
def _ranks(cards: int) -> int:
    return _suit(cards, 0) | _suit(cards, 1) | _suit(cards, 2) | _suit(cards, 3)


@inline
def _straight_draws(ranks: int) -> tuple[int, int]:
    """The most ranks held of any one straight, and how many ranks would complete one."""
    ace_low, most, outs = ranks << 1 | ranks >> RANK_BITS - 1, 0, 0
    for lowest in range(10):
        held = size(ace_low & 31 << lowest)
        most = max(most, held)
        outs |= (~ace_low & 31 << lowest) * (held == 4)
    return most, size(outs)


@subroutine
def _describe_cards(seen: Array, opponents: int, out: Array) -> None:
    hole = board = high = low = top = 0
    for card in range(52):
        if seen[seen_at.HOLE_CARDS + card]:
            hole, high, low = hole | card_bit(card), card >> 2, high
        if seen[seen_at.BOARD + card]:
            board, top = board | card_bit(card), card >> 2
    seed = hole * 31 + board  # Fixed by the cards, so that one observation always gets the same answer.
    equity = against_all = equity_against_random(hole, board, 1, TRIALS, seed)
    if opponents > 1:
        against_all = equity_against_random(hole, board, opponents, TRIALS // 2, seed)
    for index, knot in enumerate(EQUITY_KNOTS):
        out[EQUITY + index] = 2 * max(equity - knot, 0) / (1 - knot)
    out[EQUITY + len(EQUITY_KNOTS)] = 2 * against_all

    suited = board_suit = own_suit = 0
    for suit in range(4):
        own, shared = size(_suit(hole, suit)), size(_suit(board, suit))
        suited, board_suit, own_suit = suited | (own == 2), max(board_suit, shared), max(own_suit, own and own + shared)
    connected = 1 / (high - low) if high > low else 0.0
    _put(out, HOLE, (high / 6 - 1, low / 6 - 1, 1.0 * (high == low), 1.0 * suited, connected, 1.0 * (high == 12)))
    if not board:
        return

    category = hand_value(hole | board) >> CATEGORY_SHIFT
    for least in range(6):
        out[MADE + least] = category > least
    hits = _ranks(hole) & _ranks(board)
    out[MADE + 6], out[MADE + 7] = size(hits), hits >> top & 1 or low == high > top
    to_come, (board_run, board_outs) = size(board) < 5, _straight_draws(_ranks(board))
    own_outs = _straight_draws(_ranks(hole | board))[1] - board_outs
    texture = (
        top / 6 - 1,
        1.0 * (size(board) - size(_ranks(board))),
        1.0 * (board_suit >= 2 and to_come),
        1.0 * (board_suit >= 3),
        1.0 * (board_suit >= 4),
        1.0 * (board_run >= 3),
        1.0 * (board_run >= 4),
        1.0 * (own_suit == 4 and to_come),
        1.0 * (own_suit >= 3),
        0.5 * own_outs * to_come,
        0.5 * (high > top) + 0.5 * (low > top),
    )
    _put(out, TEXTURE, texture)


@subroutine
def _describe_street(seen: Array, seats: int, street: int, opener: int, pot: float, out: Array) -> float:
    """Go through one street's betting from `opener`, and return the pot after it."""
    start = BETTING + 5 * street
    highest, added = seen[seen_at.BIG_BLIND] * (street == PREFLOP), 0.0
    for turn in range(TURNS_KEPT):
        for passed in range(seats):
            seat = opener + passed - seats * (opener + passed >= seats)
            place = seen_at.WAGERS + street * TURNS_KEPT + turn
            wager = _of_seat(seen, seat, place)
            if wager:
                added += wager - (_of_seat(seen, seat, place - 1) if turn else 0)
            if wager > highest * (1 + 1e-6):
                highest = wager
                out[start + (seat > 0)] += 1
                out[start + 2] = -1 if seat else 1
    out[start + 3] = log1p(highest / pot)
    out[start + 4] = seen[seen_at.STREET + street]
    return added + pot * (street > PREFLOP) if added else pot


@subroutine
def _describe(seen: Array, out: Array) -> float:
    seats = (len(seen) - seen_at.FIRST_SEAT) // seen_at.SEAT_WIDTH
    stack, bet, blind = _of_seat(seen, 0, seen_at.STACK), _of_seat(seen, 0, seen_at.BET), seen[seen_at.BIG_BLIND]
    pot, to_call, button, dealt_in = float(seen[seen_at.POT]), seen[seen_at.TO_CALL], 0, 1
    opponents = all_in = matched = 0
    deepest = 0.0
    for seat in range(1, seats):
        button += seat * (_of_seat(seen, seat, seen_at.BUTTON) > 0)
        dealt_in += _is_dealt_in(seen, seat)
        if _of_seat(seen, seat, seen_at.IN_HAND):
            their_stack, their_bet = _of_seat(seen, seat, seen_at.STACK), _of_seat(seen, seat, seen_at.BET)
            opponents, all_in = opponents + 1, all_in + (their_stack == 0)
            matched += their_bet > 0 and their_bet >= (bet + to_call) * (1 - 1e-6)
            deepest = max(deepest, their_stack + their_bet - bet)
            pot -= max(their_bet - bet - stack, 0)
    if pot <= 0:  # Beside a bet millions of times its size, the pot within reach is lost to rounding.
        pot = 2.0 * bet + to_call
    behind = max(min(stack, deepest), to_call, 1e-9)
    later = 0
    for seat in range(1, button + 1):
        later += _of_seat(seen, seat, seen_at.IN_HAND) > 0

    _describe_cards(seen, opponents, out)
    chips = (
        log1p(pot / blind) / 2 - 1,
        log1p(behind / blind) / 2 - 1,
        log1p(behind / pot) / 2,
        4 * to_call / (pot + to_call),
        to_call / behind,
        1.0 * (to_call > 0),
        log1p(to_call / blind) / 2,
        2 * bet / pot,
    )
    _put(out, CHIPS, chips)
    crowd = (opponents / 3, 1 / opponents, 2 / dealt_in, later / 3, 1.0 * (later == 0), 1.0 * all_in, matched / 2)
    _put(out, POSITION, crowd)

    big_blind_seat = button
    for _ in range(1 + (dealt_in > 2)):
        big_blind_seat = (big_blind_seat + 1) % seats
        while not _is_dealt_in(seen, big_blind_seat):
            big_blind_seat = (big_blind_seat + 1) % seats
    so_far = 2.0 * blind
    for street in range(len(STREETS)):
        opener = ((big_blind_seat if street == PREFLOP else button) + 1) % seats
        so_far = _describe_street(seen, seats, street, opener, so_far, out)
        if seen[seen_at.STREET + street]:
            break
    return sqrt(pot * (pot + behind))  # A pot grows to the stacks about pot / stacks of the time.


@kernel
def describe(observations: Array, features: Array, stakes: Array) -> None:
    """Fill in `features`, which come as zeros, and the rough spread of each hand's result, in mean starting stacks."""
    for row in range(len(observations)):
        stakes[row] = _describe(observations[row], features[row])
