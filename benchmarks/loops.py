"""The loops that time an environment, all playing uniformly random legal moves.

A step is one player's decision. Times include resets, choosing the move, and building the observation and mask.
"""

import os
import subprocess
import sys
from collections.abc import Callable
from random import random
from typing import Any

import pytest

Work = Callable[[], int]


def aec_loop(env: Any, episodes: int = 100) -> Work:
    def work() -> int:
        steps = 0
        for _ in range(episodes):
            env.reset()
            for _agent in env.agent_iter():
                observation, _reward, terminated, truncated, _info = env.last()
                if terminated or truncated:
                    env.step(None)
                else:
                    legal = observation["action_mask"].nonzero()[0]
                    env.step(legal[int(random() * len(legal))])
                    steps += 1
        return steps

    return work


def vector_loop(vec: Any) -> Work:
    vec.reset(seed=0)

    def work() -> int:
        for _ in range(20):
            _kept = vec.step(vec.sample_actions())  # Alive during the next step, as in a training loop.
        return 20 * vec.num_envs

    return work


def open_spiel(seats: int) -> Work:
    game = pytest.importorskip("pyspiel").load_game(
        "universal_poker",
        {
            "betting": "nolimit",
            "bettingAbstraction": "fcpa",
            "numPlayers": seats,
            "blind": "2 1" if seats == 2 else "1 2" + " 0" * (seats - 2),
            "firstPlayer": "2 1 1 1" if seats == 2 else "3 1 1 1",
            "stack": " ".join(["200"] * seats),
            "numRounds": 4,
            "numSuits": 4,
            "numRanks": 13,
            "numHoleCards": 2,
            "numBoardCards": "0 3 1 1",
        },
    )

    def work() -> int:
        steps = 0
        for _ in range(100):
            state = game.new_initial_state()
            while not state.is_terminal():
                legal = state.legal_actions()  # Also the quickest way to deal a card.
                if not state.is_chance_node():
                    state.observation_tensor()
                    steps += 1
                state.apply_action(legal[int(random() * len(legal))])
            state.returns()
        return steps

    return work


def python(*arguments: Any, **variables: str) -> None:
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True, env=os.environ | variables)
