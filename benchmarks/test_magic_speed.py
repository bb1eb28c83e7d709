"""Magic's AEC loop against the bare engine, on the very same games."""

import os
import random
from pathlib import Path

import pytest

from liarsarena.envs.magic.env import magic_v0
from liarsarena.envs.magic.phase_engine import AMEND, Game

pytest.importorskip("phase")

ROUNDS = 2
PAIRS = [
    ("skies", "cinders"),
    ("modern-boros-energy", "standard-izzet-prowess"),
    ("pauper-grixis-affinity", "pioneer-selesnya-company"),
    ("modern-goryos-vengeance", "standard-izzet-lessons"),
]


def play(env, seeds):
    for seed in seeds:
        rng = random.Random(seed)
        env.reset(seed=seed)
        for _ in env.agent_iter():
            seen, _, terminated, truncated, _ = env.last()
            env.step(None if terminated or truncated else rng.choice(seen["action_mask"].nonzero()[0]))


def engine_calls(env, seeds):
    """For each game: how it starts, and the actions that the env sends to it."""
    games, start, apply = [], Game.start, Game.apply

    def starting(*arguments):
        games.append((arguments, game := start(*arguments), []))
        return game

    def applying(game, seat, action):
        events = apply(game, seat, action)
        if game is games[-1][1]:
            # The bare engine is not charged for our edits to its state: it gets a loaded game for each run.
            is_edit = action["type"] == AMEND
            games[-1][2].append((None, [game.copy().live for _ in range(ROUNDS + 1)]) if is_edit else (seat, action))
        return events

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Game, "start", starting)
        patch.setattr(Game, "apply", applying)
        play(env, seeds)
    return [(arguments, actions) for arguments, _, actions in games]


@pytest.mark.parametrize("decks", PAIRS, ids=" v ".join)
def test_the_aec_loop(race, decks):
    if decks[0] == "skies":
        env, seeds = magic_v0(decks=decks), range(3)
    elif folder := os.environ.get("LIARSARENA_TEST_DATA"):
        paths = [Path(folder, f"magic/decks/{deck}.txt") for deck in decks]
        env, seeds = magic_v0(decks=paths, cards=Path(folder, "magic/AtomicCards.derived.json.gz")), range(1)
    else:
        pytest.skip("set LIARSARENA_TEST_DATA to the folder of outside test data")
    games = engine_calls(env, seeds)
    total = sum(seat is not None for _, actions in games for seat, _ in actions)

    def ours():
        play(env, seeds)
        return total

    def bare():
        """The least that any player of the engine does: read the prompt, list the actions, apply one."""
        for arguments, actions in games:
            game = Game.start(*arguments).live
            for seat, action in actions:
                if seat is None:
                    game = action.pop()
                    continue
                game.waiting_for()
                game.actions()
                game.apply(seat, action)
        return total

    race(f"Magic, {' v '.join(decks)}", ours, bare, peer="bare engine", target=0.5, unit="actions", rounds=ROUNDS)
