"""A real model, on the server that LIARSARENA_TEST_MODEL names. A small one will do, since this tests the plumbing."""

import os

import pytest

import liarsarena as la
from liarsarena.analysis.memory import memory_table
from liarsarena.analysis.usage import usage_table
from liarsarena.records.verify import verify
from tests.support import SLOW

URL = os.environ.get("LIARSARENA_TEST_MODEL")
GAMES = {"poker": {"max_hands": 3, "cash": True}, "liars_bar": {}}


@pytest.mark.skipif(not URL, reason="set LIARSARENA_TEST_MODEL to the base URL of a chat server on loopback")
@pytest.mark.parametrize("mode", ["tools", "json"])
@pytest.mark.parametrize("game", GAMES)
def test_nine_decisions_in_ten_are_its_own(game, mode, tmp_path):
    model = {"name": "small", "model": "local", "base_url": URL, "mode": mode, "extra": {"seed": 1}}
    model |= {"max_tokens": 300, "reasoning_limit": 60, "max_tool_calls": int(game == "poker")}
    config = {"game": game, "episodes": 1, "seed": 1, "table": GAMES[game], "players": [model, "random"]}
    run = la.arena.run(config | {"memory": {"notebook_limit": 120, "recent_events": 6}}, tmp_path)
    usage = usage_table(run.episodes).loc["small"]
    print(usage.to_dict())
    assert usage["default_rate"] <= 0.1
    assert usage["input_tokens"] > 100 * usage["calls"] > 100 * usage["decisions"]
    assert 1 in set(memory_table(run.episodes)["layer"])
    assert [verdict.status for verdict in verify(tmp_path / "episode-000000.jsonl")] == ["match"]


@pytest.mark.skipif(not (URL and SLOW), reason="needs LIARSARENA_TEST_MODEL, and minutes for Magic's long prompts")
def test_it_plays_several_turns_of_magic(tmp_path):
    model = {"name": "small", "model": "local", "base_url": URL, "extra": {"seed": 1}, "tools": False}
    model |= {"max_tokens": 300, "reasoning_limit": 60}
    config = {"game": "magic", "episodes": 1, "seed": 1, "table": {"max_turns": 6}, "players": [model, "engine_easy"]}
    run = la.arena.run(config | {"memory": {"notebook_limit": 0, "recent_events": 6}}, tmp_path)
    asked = run.decisions.query("player == 'small' and source != 'forced'")
    print(asked[["round", "move", "objects", "source"]])
    assert (asked["source"] == "agent").mean() >= 0.9
    assert asked["round"].nunique() >= 3
    assert [verdict.status for verdict in verify(tmp_path / "episode-000000.jsonl")] == ["match"]
