"""The agent that every game has."""

from liarsarena.core.agent import Decision


class RandomAgent:
    """Picks uniformly among the unmasked actions."""

    def act(self, decision: Decision) -> int:
        legal = decision.observation["action_mask"].nonzero()[0]
        return int(legal[decision.seed % len(legal)])
