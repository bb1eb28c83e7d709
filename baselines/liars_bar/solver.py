"""Solving the two-player game: a linear program for each round, chained through the shots taken.

`python -m liarsarena.baselines.liars_bar.solver` writes the equilibrium that the package ships.
"""

from functools import cache, partial

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from liarsarena.baselines.liars_bar.chain import GUNS, plans_of, stakes, win_chances
from liarsarena.baselines.liars_bar.nash import Equilibrium, equilibrium_path
from liarsarena.baselines.liars_bar.tree import NEITHER, OTHER, ROOT, STARTER, Tree, round_tree
from liarsarena.core.kernel_state import Array
from liarsarena.envs.liars_bar.state import CHAMBERS, NUM_ACTIONS

TREMBLE = 1e-5
"""How much each side fears a rival who moves at random. Among equilibria, that picks one which punishes mistakes."""
LEAST_REACH = 1e-4
"""A rival's moves are off the equilibrium path if it makes them less often than this, which is well above TREMBLE."""
_SCALE = 1e3
"""Lifts rare deals well above the solver's tolerances."""
_NOISE = 1e-9


def solve_round(tree: Tree, payoffs: Array, tremble: float = 0.0) -> Array:
    """An equilibrium policy for both roles, where the starter gets `payoffs` by ending and the other loses them."""
    (own, own_rules), (rival, rival_rules) = (_constraints(tree, role) for role in (STARTER, OTHER))
    lines = tuple(tree.sequences % tree.num_sequences)
    weighted = _SCALE * tree.chances * (payoffs[tree.endings] - payoffs.min()) / np.ptp(payoffs)
    matrix = sparse.csr_array((weighted, lines), (tree.num_sequences,) * 2)[own][:, rival]
    at_random = tremble * _random_plan(tree)
    # The variables are the starter's plan, then what the other can hold it to from each information set and ROOT.
    num_bounds = rival_rules.shape[0]
    program = partial(
        linprog,
        -np.concatenate([matrix @ at_random[rival], _root_only(num_bounds)]),
        A_ub=sparse.hstack([-matrix.T, rival_rules.T]),
        b_ub=at_random[own] @ matrix,
        A_eq=sparse.hstack([own_rules, sparse.csr_array((own_rules.shape[0], num_bounds))]),
        b_eq=_root_only(own_rules.shape[0]),
        bounds=[(0, None)] * len(own) + [(None, None)] * num_bounds,
    )
    for method in ("highs-ds", "highs-ipm"):  # The simplex method now and then loses its precision on these.
        if (result := program(method=method)).success:
            break
    else:
        raise RuntimeError(f"the linear program failed: {result.message}")
    plan = np.zeros(tree.num_sequences)
    plan[own], plan[rival] = result.x[: len(own)], -result.ineqlin.marginals
    plan[plan < _NOISE] = 0
    weights = plan[:ROOT].reshape(tree.masks.shape).copy()
    for role, gains in ((STARTER, payoffs), (OTHER, -payoffs)):  # Fill in where a player's own moves never lead.
        unreached = (tree.roles == role) & ~weights.any(1)
        weights[unreached] = tree.best_response(role, plan + at_random, gains)[0][unreached]
    return weights / weights.sum(1, keepdims=True)


def solve(last_must_challenge: bool = False) -> Equilibrium:
    """The whole game, in under a minute."""
    tree = round_tree(last_must_challenge)
    # Only the worth of a round with no shot, against that of the other two endings, sets one round apart from another.
    # It is so rare an ending that chances of winning from a first guess are already close enough to fix that worth.
    solved = cache(lambda no_shot: solve_round(tree, np.array([0, 1, no_shot]), TREMBLE))
    guess = np.broadcast_to(solved(0.5), (CHAMBERS, CHAMBERS, *tree.masks.shape))
    wins, policy = _self_play(tree, guess), guess.astype(np.float32)
    if NEITHER in tree.endings:
        for guns in GUNS:
            loss, gain, no_shot = stakes(wins, STARTER, *guns)
            policy[guns] = solved((no_shot - loss) / (gain - loss))
    return describe(tree, policy)


def describe(tree: Tree, policy: Array) -> Equilibrium:
    """The policy with its chances of winning, and what each action gives up against it.

    Off the path the policy says nothing of the rival's hand, so beliefs there are those that it was solved under.
    """
    wins, tremble = _self_play(tree, policy), TREMBLE * _random_plan(tree)
    given_up, off_path = np.empty(policy.shape, np.float32), np.empty(policy.shape[:-1], bool)
    for guns in GUNS:
        plan = tree.plan(policy[guns])
        for role, own_guns in ((STARTER, guns), (OTHER, guns[::-1])):
            own, payoffs = tree.roles == role, stakes(wins, role, *own_guns)
            off_path[guns][own] = (_reach(tree, role, plan) < LEAST_REACH * tree.hand_chances)[own]
            for sets, rival in ((own & ~off_path[guns], plan), (own & off_path[guns], plan + tremble)):
                values = tree.best_response(role, rival, payoffs)[1][sets]
                losses = (values.max(1, keepdims=True) - values) / _reach(tree, role, rival)[sets, None]
                given_up[guns][sets] = np.where(tree.masks[sets], losses, np.nan)
    order = tree.keys.argsort()
    return Equilibrium(
        tree.keys[order], policy[:, :, order], given_up[:, :, order], wins[STARTER], off_path[:, :, order]
    )


def _reach(tree: Tree, role: int, rival_plan: Array) -> Array:
    """How often the deal and the rival lead to each of the role's information sets."""
    return tree.best_response(role, rival_plan, np.ones(NEITHER + 1))[1].max(1)


def _random_plan(tree: Tree) -> Array:
    return tree.plan(tree.masks / tree.masks.sum(1, keepdims=True))


def _self_play(tree: Tree, policy: Array) -> Array:
    plans = plans_of(tree, policy)
    return win_chances(tree, plans, plans)


def _constraints(tree: Tree, role: int) -> tuple[Array, sparse.csr_array]:
    """The role's sequences, and rows that say: an information set's actions share out the sequence before it."""
    sets = np.flatnonzero(tree.roles == role)
    rows, actions = tree.masks[sets].nonzero()
    sequences = np.append(sets[rows] * NUM_ACTIONS + actions, tree.masks.size)
    shape = (len(sets) + 1, tree.num_sequences)
    shares = sparse.csr_array((np.ones(len(sequences)), (np.append(rows, len(sets)), sequences)), shape)
    before = sparse.csr_array((np.ones(len(sets)), (np.arange(len(sets)), tree.parents[sets] % shape[1])), shape)
    return sequences, (shares - before)[:, sequences]


def _root_only(length: int) -> Array:
    return np.append(np.zeros(length - 1), 1)


if __name__ == "__main__":
    for variant in (False, True):
        np.savez_compressed(equilibrium_path(variant), **solve(variant)._asdict())
