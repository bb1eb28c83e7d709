"""The flat records that the hold'em kernels work on, and the codes that they use."""

import numpy as np

from liarsarena.core.kernel_state import state_dtype

MAX_SEATS = 10
MAX_CHIPS = 10**12
MAX_HANDS = 10**9
MAX_LEVELS = 100
MAX_BET_SIZES = 50

STREETS = ("preflop", "flop", "turn", "river")
PREFLOP, FLOP, TURN, RIVER = range(4)
BOARD_SIZES = (0, 3, 4, 5)

# Action indices. The table's bet sizes follow LEAST_RAISE, and all-in comes last.
FOLD, CHECK_OR_CALL, LEAST_RAISE, FIRST_BET_SIZE = range(4)

# Places in `state.cards`, and in a row of a script: the board, then two for each seat.
FIRST_HOLE = 5
CARD_PLACES = FIRST_HOLE + 2 * MAX_SEATS
SCRIPTED_BUTTON = CARD_PLACES
"""The place, in a script's first row, of the first hand's button."""
NO_CARD = -1

TURNS_KEPT = 4
"""How many of a seat's turns on one street the observation tells apart."""

# Kinds of log entry. A TALLY is one seat's figure for the HAND_START or HAND_END that follows.
TALLY, HAND_START, ANTE, BLIND, HOLE_CARDS, FOLDED, CHECKED, CALLED, BET, RAISED = range(10)
BOARD, REFUND, SHOW, WIN, BUST, HAND_END = range(10, 16)

LEVEL = np.dtype([("small_blind", "i8"), ("big_blind", "i8"), ("ante", "i8")])

TABLE = np.dtype(
    [
        ("num_seats", "i8"),
        ("max_hands", "i8"),
        ("hands_per_level", "i8"),
        ("num_levels", "i8"),
        ("num_bet_sizes", "i8"),
        ("scale", "f8"),  # One chip in the observation's unit, which is the mean starting stack.
        ("cash", "?"),
        ("big_blind_ante", "?"),
        ("stacks", "i8", (MAX_SEATS,)),
        ("bet_sizes", "f8", (MAX_BET_SIZES,)),
        ("levels", LEVEL, (MAX_LEVELS,)),
    ],
    align=True,
)

SEAT = np.dtype(
    [
        ("stack", "i8"),
        ("bet", "i8"),  # On this street.
        ("stake", "i8"),  # In this hand, less a dead ante: the seat can win this much from each other seat.
        ("opening_stack", "i8"),  # At the start of the last hand that the seat was dealt.
        ("won", "i8"),  # Net, over the episode.
        ("last_hand", "i8"),
        ("turns", "i8"),  # On this street.
        ("strength", "i8"),  # The value of the hand shown down.
        ("wagers", "f4", (len(STREETS) * TURNS_KEPT,)),  # The bet after each turn, scaled for the observation.
    ],
    align=True,
)

STATE = state_dtype(
    MAX_SEATS,
    ("street", "i8"),
    ("button", "i8"),
    ("big_blind_seat", "i8"),
    ("big_blind", "i8"),
    ("pot", "i8"),  # All chips put in, this street's bets included.
    ("current_bet", "i8"),
    ("full_raise", "i8"),  # The least by which a raise must top `current_bet`.
    # Sets of seats.
    ("dealt_in", "i8"),
    ("live", "i8"),  # Not folded.
    ("movers", "i8"),  # Live and not all-in.
    ("waiting", "i8"),  # Still to act on this street.
    ("shown", "i8"),
    ("mucking", "i8"),  # Give up at showdown unseen, which happens in imported hands only.
    ("cards", "i1", (CARD_PLACES,)),
    ("seats", SEAT, (MAX_SEATS,)),
)
