"""Rounds chained into a whole two-player game, through the 36 pairs of shots taken.

Policies and plans are indexed by the starter's shots, then the other's. One player's chances of winning are indexed by
its role in the round about to be dealt, its own shots, then its rival's.
"""

from itertools import product

import numpy as np

from liarsarena.baselines.liars_bar.tree import NEITHER, OTHER, STARTER, Tree
from liarsarena.core.kernel_state import Array
from liarsarena.envs.liars_bar.state import CHAMBERS

GUNS = list(product(reversed(range(CHAMBERS)), repeat=2))
"""Each pair comes after those that a shot leads to."""


def plans_of(tree: Tree, policy: Array) -> Array:
    return np.array([[tree.plan(one) for one in row] for row in policy])


def stakes(wins: Array, role: int, own: int, rival: int) -> Array:
    """A player's chance of winning after each ending of a round. Whoever survives a shot starts the next."""
    payoffs = np.empty(NEITHER + 1)
    payoffs[role] = _survival(own) and _survival(own) * wins[STARTER, own + 1, rival]
    payoffs[1 - role] = 1 - (_survival(rival) and _survival(rival) * (1 - wins[OTHER, own, rival + 1]))
    payoffs[NEITHER] = wins[:, own, rival].mean()
    return payoffs


def win_chances(tree: Tree, own_plans: Array, rival_plans: Array) -> Array:
    """Exactly how often the first plans beat the second."""
    wins = np.zeros((2, CHAMBERS, CHAMBERS))
    for own, rival in GUNS:
        starting = tree.ending_chances(own_plans[own, rival], rival_plans[own, rival])
        following = tree.ending_chances(rival_plans[rival, own], own_plans[rival, own])
        # These guns' own chances are still 0, which leaves out the rounds with no shot. Those begin again, at random.
        settled = np.array([starting @ stakes(wins, STARTER, own, rival), following @ stakes(wins, OTHER, own, rival)])
        again = np.array([starting[NEITHER], following[NEITHER]])
        wins[:, own, rival] = settled + again * settled.mean() / (1 - again.mean())
    return wins


def best_win_chances(tree: Tree, rival_plans: Array) -> Array:
    """How often the best reply beats these plans, by policy iteration."""
    wins = win_chances(tree, rival_plans, rival_plans)
    replies = np.empty_like(rival_plans)
    while True:
        for guns in GUNS:
            starting, _ = tree.best_response(STARTER, rival_plans[guns], stakes(wins, STARTER, *guns))
            following, _ = tree.best_response(OTHER, rival_plans[guns], stakes(wins, OTHER, *guns[::-1]))
            replies[guns] = tree.plan(np.where(tree.roles[:, None] == STARTER, starting, following))
        before, wins = wins, win_chances(tree, replies, rival_plans)
        if (wins - before).max() < 1e-12:
            return wins


def _survival(shots: int) -> float:
    return 1 - 1 / (CHAMBERS - shots)
