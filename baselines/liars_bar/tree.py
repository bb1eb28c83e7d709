"""One round between two players, as a tree in sequence form, found by playing every line through the env."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product

import numpy as np

from liarsarena.baselines.liars_bar.spots import Spots, hand_chances
from liarsarena.core.agent import Decision
from liarsarena.core.kernel_state import Array
from liarsarena.envs.liars_bar.cards import DECK, DECK_SIZE, QUEEN, RANKS, TRUE_CARDS, false_cards, names_of
from liarsarena.envs.liars_bar.env import LiarsBarEnv
from liarsarena.envs.liars_bar.state import HAND_SIZE, NUM_ACTIONS

STARTER, OTHER, NEITHER = range(3)
"""The two roles, which are also their seats here. A round's ending is who shoots."""
ROOT = -1
"""The sequence before a player's first decision."""


@dataclass(frozen=True)
class Tree:
    """Sequence `NUM_ACTIONS * i + a` is action `a` at information set `i`. Arrays over sequences end with ROOT."""

    # By information set.
    decisions: list[Decision]
    """An example of each, with no shots taken."""
    observations: Array
    masks: Array
    roles: Array
    parents: Array
    """The player's own sequence that leads here."""
    levels: list[Array]
    """The information sets, grouped by how many decisions the player has already made."""
    # By leaf.
    sequences: Array
    """Each role's last sequence."""
    chances: Array
    endings: Array

    @property
    def num_sequences(self) -> int:
        return self.masks.size + 1

    @cached_property
    def keys(self) -> Array:
        return Spots(self.observations).duel_key

    @cached_property
    def hand_chances(self) -> Array:
        """For each information set, the chance of being dealt that many true cards."""
        return hand_chances(TRUE_CARDS, DECK_SIZE)[Spots(self.observations).true_dealt]

    def plan(self, policy: Array) -> Array:
        """For each sequence, the chance that its player makes all of its moves, given the chance to."""
        plan = np.ones(self.num_sequences)
        by_set = plan[:ROOT].reshape(policy.shape)
        for level in self.levels:
            by_set[level] = plan[self.parents[level], None] * policy[level]
        return plan

    def ending_chances(self, starter_plan: Array, other_plan: Array) -> Array:
        reach = self.chances * starter_plan[self.sequences[STARTER]] * other_plan[self.sequences[OTHER]]
        return np.bincount(self.endings, reach, minlength=NEITHER + 1)

    def best_response(self, role: int, rival_plan: Array, payoffs: Array) -> tuple[Array, Array]:
        """The role's best pure policy, and each action's payoff if it plays best from there on.

        `payoffs` go by ending. The result's are weighted by how often the deal and the rival lead there.
        """
        weights = self.chances * rival_plan[self.sequences[1 - role]] * payoffs[self.endings]
        values = np.bincount(self.sequences[role] % self.num_sequences, weights, minlength=self.num_sequences)
        by_set = values[:ROOT].reshape(self.masks.shape)
        by_set[~self.masks] = -np.inf
        for level in reversed(self.levels):
            np.add.at(values, self.parents[level], by_set[level].max(1))
        return np.eye(NUM_ACTIONS)[by_set.argmax(1)], by_set


@cache
def round_tree(last_must_challenge: bool = False) -> Tree:
    numbers: dict[bytes, int] = {}
    decisions, facts, leaves = list[Decision](), list[tuple[int, int, int]](), list[tuple[int, int, int, float]]()

    def explore(env: LiarsBarEnv, lines: tuple[int, int], chance: float) -> None:
        if env.is_over:
            shooter = env.events("player_0")[-1].data["shooter"]
            leaves.append((*lines, NEITHER if shooter is None else shooter, chance))
            return
        role = env.seat_of(env.agent_selection)
        number = numbers.setdefault(env.observe(env.agent_selection)["observation"].tobytes(), len(numbers))
        if number == len(decisions):
            decisions.append(env.decision())
            facts.append((role, lines[role], 0 if lines[role] == ROOT else facts[lines[role] // NUM_ACTIONS][2] + 1))
        actions = decisions[number].observation["action_mask"].nonzero()[0].tolist()
        for action in actions:
            child, sequence = env if action == actions[-1] else env.clone(), number * NUM_ACTIONS + action
            child.step(action)
            explore(child, (sequence, lines[OTHER]) if role == STARTER else (lines[STARTER], sequence), chance)

    env = LiarsBarEnv(num_players=2, max_rounds=1, last_must_challenge=last_must_challenge)
    for hands, chance in _deals():
        env.reset(seed=0, options={"starter": STARTER, "deals": [{"target": RANKS[QUEEN], "hands": hands}]})
        explore(env, (ROOT, ROOT), chance)

    roles, parents, depths = np.array(facts).T
    starter_lines, other_lines, endings, chances = map(np.array, zip(*leaves, strict=True))
    return Tree(
        decisions,
        np.array([decision.observation["observation"] for decision in decisions]),
        np.array([decision.observation["action_mask"] for decision in decisions], bool),
        roles,
        parents,
        [np.flatnonzero(depths == depth) for depth in range(depths.max() + 1)],
        np.array([starter_lines, other_lines]),
        chances,
        endings,
    )


def _deals() -> Iterator[tuple[list[list[str]], float]]:
    """A pair of hands for each way to share out true cards, and its chance."""
    true, false = ([card for card in names_of(DECK) if false_cards([card], RANKS[QUEEN]) == lie] for lie in (0, 1))
    for first, second in product(range(HAND_SIZE + 1), repeat=2):
        if first + second <= TRUE_CARDS:
            hands = [(true[:first] + false)[:HAND_SIZE], (true[::-1][:second] + false[::-1])[:HAND_SIZE]]
            chance = hand_chances(TRUE_CARDS, DECK_SIZE)[first]
            yield hands, chance * hand_chances(TRUE_CARDS - first, DECK_SIZE - HAND_SIZE)[second]
