"""The rules engine's own AI as a player of Magic."""

from liarsarena.core.agent import Decision
from liarsarena.core.moves import Move
from liarsarena.envs.magic.env import ASK_ENGINE


class EnginePlayer:
    """Leaves each choice to the engine's AI, which is shown a resampled game and so sees no hidden card."""

    level = "medium"

    def act(self, decision: Decision) -> Move:
        return Move(ASK_ENGINE, objects=(self.level,))


class EasyEnginePlayer(EnginePlayer):
    level = "easy"


class HardEnginePlayer(EnginePlayer):
    level = "hard"
