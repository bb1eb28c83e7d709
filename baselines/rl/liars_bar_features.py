"""What a network is told of a Liar's Bar observation: the same figures at any size of table.

The observer and the rival that it faces get their whole story, which with two alive is all that there is to know.
"""

from liarsarena.baselines.liars_bar.styles import count_of, read_situation
from liarsarena.core.jit import inline, kernel, subroutine
from liarsarena.core.kernel_state import Array
from liarsarena.core.spaces import layout
from liarsarena.envs.liars_bar import observation as seen_at
from liarsarena.envs.liars_bar.state import CHAMBERS, HAND_SIZE, MAX_PLAY, MAX_SEATS

_SKETCH = 5
_STORY = _SKETCH + HAND_SIZE + HAND_SIZE * MAX_PLAY
_PARTS = layout(
    hand=seen_at.OWN_LIES,
    lies=HAND_SIZE,
    true_dealt=HAND_SIZE + 1,
    last_must_challenge=1,
    is_last=1,
    own=_STORY,
    rival=_STORY,
    others=(MAX_SEATS - 2) * _SKETCH,
)
HAND, LIES, TRUE_DEALT, LAST_MUST_CHALLENGE, IS_LAST, OWN, RIVAL, OTHERS = (part.start for part in _PARTS.values())
WIDTH = _PARTS["others"].stop


@inline
def _sketch(seen: Array, seat: int, out: Array, start: int) -> None:
    cards = count_of(seen, seat, seen_at.CARDS, HAND_SIZE)
    out[start] = 1
    out[start + 1] = count_of(seen, seat, seen_at.SHOTS, CHAMBERS) / CHAMBERS
    out[start + 2] = cards / 3
    out[start + 3] = cards == 0
    out[start + 4] = count_of(seen, seat, seen_at.STARTED, 1)


@subroutine
def _story(seen: Array, seat: int, out: Array, start: int) -> None:
    _sketch(seen, seat, out, start)
    cards = start + _SKETCH
    claims = cards + HAND_SIZE
    held = count_of(seen, seat, seen_at.CARDS, HAND_SIZE)
    if held:
        out[cards + held - 1] = 1
    for turn in range(HAND_SIZE):
        claim = count_of(seen, seat, seen_at.CLAIMS + turn, MAX_PLAY)
        if claim:
            out[claims + turn * MAX_PLAY + claim - 1] = 1


@kernel
def describe(observations: Array, features: Array) -> None:
    """Fill in `features`, which come as zeros."""
    seats = (observations.shape[1] - seen_at.FIRST_SEAT) // seen_at.SEAT_WIDTH
    for row in range(len(observations)):
        seen, out = observations[row], features[row]
        now, start = read_situation(seen), OTHERS
        for feature in range(seen_at.OWN_LIES):
            out[HAND + feature] = seen[feature]
        for turn in range(HAND_SIZE):
            out[LIES + turn] = seen[seen_at.OWN_LIES + turn] * MAX_PLAY
        out[TRUE_DEALT + now.true_dealt] = 1
        out[LAST_MUST_CHALLENGE], out[IS_LAST] = seen[seen_at.LAST_MUST_CHALLENGE], now.is_last
        _story(seen, 0, out, OWN)
        _story(seen, now.rival, out, RIVAL)
        for seat in range(1, seats):
            if seat != now.rival and count_of(seen, seat, seen_at.ALIVE, 1):
                _sketch(seen, seat, out, start)
                start += _SKETCH
