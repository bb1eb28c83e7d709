"""The flat records that the Liar's Bar kernels work on, and the codes that they use."""

import numpy as np

from liarsarena.core.kernel_state import state_dtype

MAX_SEATS = 4
MAX_ROUNDS = 10**9
HAND_SIZE = 5
MAX_PLAY = 3
CHAMBERS = 6
NOBODY = -1

# Action indices. A play follows for each entry of PLAYS.
PASS, CHALLENGE, FIRST_PLAY = range(3)
PLAYS = tuple((cards - false, false) for cards in range(1, MAX_PLAY + 1) for false in range(cards + 1))
"""How many true and false cards each play puts down."""
NUM_ACTIONS = FIRST_PLAY + len(PLAYS)

# Places in a row of a script. Each seat has one for its bullet, one for its shots, and HAND_SIZE for its hand.
# Only the first row's guns count.
SCRIPTED_TARGET, SCRIPTED_STARTER, SCRIPTED_BULLETS = range(3)
SCRIPTED_SHOTS = SCRIPTED_BULLETS + MAX_SEATS
SCRIPTED_HANDS = SCRIPTED_SHOTS + MAX_SEATS
SCRIPT_WIDTH = SCRIPTED_HANDS + MAX_SEATS * HAND_SIZE

# Kinds of log entry. A GUN is one seat's part of the ROUND_BEGUN that follows.
GUN, ROUND_BEGUN, DEALT, PLAYED, PASSED, CHALLENGED, REVEALED, SHOT, ROUND_ENDED = range(9)

TABLE = np.dtype([("num_seats", "i8"), ("max_rounds", "i8"), ("last_must_challenge", "?")], align=True)

SEAT = np.dtype(
    [
        ("hand", "i4"),  # A pile.
        ("bullet", "i1"),  # The number of shots that the seat survives.
        ("shots", "i1"),
        ("turns", "i1"),  # Plays made in this round.
        ("plays", "i4", (HAND_SIZE,)),  # Their piles.
        ("claims", "f4", (HAND_SIZE,)),  # Their sizes, scaled for the observation.
        ("lies", "f4", (HAND_SIZE,)),  # Their false cards, likewise.
        ("outlasted", "i4"),  # How many seats were out before this one, once it is out.
    ],
    align=True,
)

STATE = state_dtype(
    MAX_SEATS,
    ("target", "i8"),
    ("starter", "i8"),
    ("shooter", "i8"),  # In the last round that ended, or NOBODY.
    ("claimant", "i8"),  # The seat whose play awaits an answer, or NOBODY.
    ("revealed", "i8"),  # The seat whose last play lies face up, or NOBODY.
    # Sets of seats.
    ("alive", "i8"),
    ("holding", "i8"),  # Have cards left.
    ("seats", SEAT, (MAX_SEATS,)),
)
