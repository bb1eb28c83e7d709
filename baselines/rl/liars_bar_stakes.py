"""What a shot costs each seat in Liar's Bar, with the luck of the gun averaged out.

A seat's prospects are its chance of being the last alive if every later shooter were drawn by lot.
"""

from functools import cache
from itertools import product

import numpy as np

from liarsarena.core.kernel_state import Array
from liarsarena.envs.liars_bar.observation import ALIVE, FIRST_SEAT, SEAT_WIDTH, SHOTS
from liarsarena.envs.liars_bar.state import CHAMBERS

OUT = CHAMBERS
"""In place of the shots that a seat has taken."""


def guns_of(observations: Array) -> Array:
    """Each seat's shots, or OUT, from the observer on."""
    shots, alive = (observations[:, FIRST_SEAT + feature :: SEAT_WIDTH] for feature in (SHOTS, ALIVE))
    return np.where(alive, shots * CHAMBERS + 0.5, OUT).astype(int)


@cache
def shot_table(seats: int) -> Array:
    """The change in each seat's prospects, by each seat's gun and then by who shoots."""
    prospects = np.zeros((OUT + 1,) * seats + (seats,))
    changes = np.zeros((*prospects.shape, seats), np.float32)
    for guns in product(range(OUT, -1, -1), repeat=seats):
        alive = [seat for seat in range(seats) if guns[seat] != OUT]
        if len(alive) < 2:
            prospects[guns][alive] = 1
            continue
        after = []
        for seat in alive:
            hit, missed = (prospects[*guns[:seat], shots, *guns[seat + 1 :]] for shots in (OUT, guns[seat] + 1))
            after.append(missed + (hit - missed) / (CHAMBERS - guns[seat]))
        prospects[guns] = np.mean(after, axis=0)
        changes[guns][alive] = after - prospects[guns]
    return changes
