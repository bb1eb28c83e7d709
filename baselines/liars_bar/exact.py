"""Exact measures of any two-player policy, over the whole game and with a random first starter."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, cast

import numpy as np

from liarsarena.baselines.liars_bar.chain import GUNS, best_win_chances, plans_of, win_chances
from liarsarena.baselines.liars_bar.policy import Policy
from liarsarena.baselines.liars_bar.tree import STARTER, Tree, round_tree
from liarsarena.core.agent import Decision
from liarsarena.core.kernel_state import Array
from liarsarena.core.registry import make_agent
from liarsarena.envs.liars_bar.observation import FIRST_SEAT, SEAT_WIDTH, SHOTS
from liarsarena.envs.liars_bar.state import CHAMBERS
from liarsarena.envs.liars_bar.view import LiarsBarView

_TOLERANCE = 1e-4


def exploitability(policy: Any, last_must_challenge: bool = False) -> float:
    """By how much the best reply's chance of winning exceeds one half: 0 for an equilibrium, and at most 0.5.

    `policy` is a registered name, an agent with `probabilities(decision)`, or a function from batches of observations
    and masks to probabilities. It must go by the observation alone.
    """
    tree = round_tree(last_must_challenge)
    return float(best_win_chances(tree, plans_of(tree, tabulate(tree, policy)))[:, 0, 0].mean() - 0.5)


def win_chance(policy: Any, rival: Any, last_must_challenge: bool = False) -> float:
    """The chance that `policy` beats `rival`. Each is given as to `exploitability`."""
    tree = round_tree(last_must_challenge)
    return float(win_chances(tree, *(plans_of(tree, tabulate(tree, one)) for one in (policy, rival)))[:, 0, 0].mean())


def tabulate(tree: Tree, policy: Any) -> Array:
    """The policy's probabilities at every information set, for each pair of guns."""
    ask, table = _questioner(tree, policy), np.empty((CHAMBERS, CHAMBERS, *tree.masks.shape))
    for guns in GUNS:
        observations = tree.observations.copy()
        shots = np.where(tree.roles[:, None] == STARTER, guns, guns[::-1])
        observations[:, FIRST_SEAT + SHOTS :: SEAT_WIDTH] = shots * (1 / CHAMBERS)
        table[guns] = _checked(np.asarray(ask(observations, guns), float), tree.masks)
    return table


def _questioner(tree: Tree, policy: Any) -> Callable[[Array, tuple[int, ...]], Any]:
    agent = make_agent(policy, "liars_bar") if isinstance(policy, str) else policy
    if isinstance(agent, Policy):
        agent = agent.batch
    if not isinstance(agent, type) and hasattr(agent, "probabilities"):
        return lambda observations, guns: [agent.probabilities(one) for one in _decisions(tree, observations, guns)]
    if not isinstance(agent, type) and callable(agent):
        return lambda observations, guns: agent(observations, tree.masks.astype(np.int8))
    raise ValueError(f"{policy!r:.80} does not state its probabilities: pass an agent with probabilities(decision)")


def _decisions(tree: Tree, observations: Array, guns: tuple[int, ...]) -> Iterator[Decision]:
    for example, observation, mask in zip(tree.decisions, observations, tree.masks.astype(np.int8), strict=True):
        view = cast(LiarsBarView, example.view)
        seats = tuple(seat._replace(shots=shots) for seat, shots in zip(view.seats, guns, strict=True))
        start = view.history[0]._replace(data=view.history[0].data | {"shots": list(guns)})
        view = replace(view, seats=seats, history=(start, *view.history[1:]))
        yield replace(example, view=view, observation={"observation": observation, "action_mask": mask})


def _checked(chances: Array, masks: Array) -> Array:
    if chances.shape != masks.shape:
        raise ValueError(f"expected {masks.shape[1]} probabilities for each observation, not shape {chances.shape}")
    if not ((chances >= 0).all() and np.allclose(chances.sum(1), 1, rtol=0, atol=_TOLERANCE)):
        raise ValueError("each observation's probabilities must be 0 or more, and add up to 1")
    if (chances[~masks] > _TOLERANCE).any():
        raise ValueError("the policy gives a masked action some probability")
    return chances * masks / (chances * masks).sum(1, keepdims=True)
