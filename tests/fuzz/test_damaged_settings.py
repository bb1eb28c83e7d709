"""Configurations and memory stores, damaged at random, are refused in words or they work."""

import json
import random
from contextlib import contextmanager

import rtoml

import liarsarena as la
from liarsarena.arena import Ablation, Tournament
from liarsarena.arena.config import parse_config
from liarsarena.wrappers.lifetime import Lifetime
from tests.fuzz.damage import damaged, garbled, is_deliberate
from tests.support import scaled

CONFIG = {
    "game": "poker",
    "episodes": 2,
    "seed": 1,
    "duplicate": False,
    "budget": 5.0,
    "concurrency": 2,
    "table": {"stacks": [30, 50], "blinds": [[1, 2], [2, 4, 1]], "max_hands": 3, "ante": 1, "bet_sizes": [0.5, 1.0]},
    "memory": {"seeding": "normal", "past": "notes.txt", "past_for": ["rock"], "notebook_limit": 100},
    "models": {"input_price": 1, "output_price": 2, "tools": ["rules"], "extra": {"top_p": 0.5}},
    "players": [{"name": "rock", "agent": "tight"}, {"name": "m", "model": "m", "base_url": "http://127.0.0.1:1/v1"}],
    "conditions": [
        {"name": "plain"},
        {"name": "other", "baseline": "plain", "memory": {"seeding": "fresh"}, "table": {"cash": True}},
        {"name": "cold", "models": {"temperature": 0}, "players": {"rock": {"agent": "loose"}}},
    ],
}
STORE = {
    "format": "liarsarena-lifetime",
    "aliases": {"player_0": "Player 1", "player_1": "Player 2"},
    "players": {"player_0": {"latest": {"notebook": "A"}, "consolidated": {"opinions": {"Player 2": "B"}}}},
    "deals": [1],
    "briefing": "C",
}


@contextmanager
def refusal_allowed():
    try:
        yield
    except (ValueError, FileNotFoundError) as error:
        assert is_deliberate(error), error


def test_a_configuration(tmp_path):
    """Making a tournament sends nothing, so its table is played here by scripted agents."""
    (tmp_path / "notes.txt").write_text("They call too much.")
    path, played = tmp_path / "arena.toml", 0
    for seed in range(scaled(120, 5000)):
        rng = random.Random(seed)
        values = CONFIG if seed % 2 else {name: part for name, part in CONFIG.items() if name != "conditions"}
        text = rtoml.dumps(damaged(values, rng)).encode()
        path.write_bytes(text if seed % 7 else garbled(text, rng))
        with refusal_allowed():
            config = parse_config(path)
            (Ablation if config.conditions else Tournament)(config, tmp_path / "out")
            if (env := config.make_env()).settings.max_hands < 300:
                la.play(env, ["random"] * len(env.possible_agents), seed=0)
                assert sum(env.outcome().rewards) == 0
                played += 1
    assert played


def test_a_memory_store(tmp_path):
    path, played = tmp_path / "lifetime.store", 0
    for seed in range(scaled(60, 3000)):
        rng = random.Random(seed)
        text = json.dumps(damaged(STORE, rng)).encode()
        path.write_bytes(text if seed % 7 else garbled(text, rng))
        with refusal_allowed():
            env = la.wrappers.Memory(la.poker_v0(num_players=2, max_hands=1), "normal", path)
            la.play(env, ["random"] * 2, seed=seed)
            assert Lifetime.load(path) == env.lifetime
            played += 1
    assert played
