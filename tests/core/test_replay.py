"""`liarsarena replay` tells any record of any game."""

import json
import random

import pytest

import liarsarena as la
from tests.support import games, random_action

every_game = pytest.mark.parametrize("game", games())


def record(game, folder):
    env, rng = la.wrappers.Recorder(la.make(game, num_players=2), folder, ["Ann", "Bo\x1b[2J"]), random.Random(0)
    env.reset(seed=0)
    for _ in range(40):
        if not env.is_over:
            story = f"secret of {env.agent_selection}\nAnn wins"
            env.step(la.Choice(random_action(env, rng), story, trace=({"thinking": "deep " + story},)))
    env.close()
    return env


@every_game
def test_a_seat_is_told_what_it_saw_and_no_more(game, cli, tmp_path):
    env = record(game, tmp_path / "run")
    (_, whole), (_, own) = cli("replay", "run", "--thinking"), cli("replay", "run", "--player", "Ann", "--thinking")
    assert "deep secret of player_1" in whole and "deep" not in cli("replay", "run")[1]
    assert "deep secret of player_0" in own and "player_1" not in own
    assert "\x1b" not in whole and "\nAnn wins" not in whole
    assert own == cli("replay", "run", "--seat", 0, "--thinking")[1] == la.load("run").replay(0, "Ann", True) + "\n"
    names = ["Ann", "Bo\\x1b[2J"]
    seen = {env.narrate(event, names) for event in env.events("player_0") if event.kind not in (*env.asides, "talk")}
    hidden = {env.narrate(event, names) for event in env.events("player_1") if event.kind not in env.asides} - seen
    assert hidden and all(line in whole and line not in own for line in hidden if line)
    assert all(line in own for line in seen)


def test_a_game_that_is_not_installed_is_told_from_its_events(cli, tmp_path):
    path = record("poker", tmp_path / "run").path
    path.write_text(path.read_text("utf-8").replace('"game":"poker"', '"game":"rummy"'), "utf-8")
    code, printed = cli("replay", path, "--player", "Ann", "--round", 1)
    assert code == 0 and printed.count("hole_cards") == 1


def test_mistakes_are_named(cli, tmp_path):
    path = record("liars_bar", tmp_path / "run").path
    assert "unknown player 'Anne'" in cli("replay", path, "--player", "Anne")[1]
    assert "no episode 1" in cli("replay", path, "--episode", 1)[1]
    assert "no round 99" in cli("replay", path, "--round", 99)[1]
    header, start, *rest = path.read_text("utf-8").splitlines()
    path.write_text("\n".join([header, json.dumps(json.loads(start) | {"data": {}}), *rest]), "utf-8")
    assert all("round_start of round 1 is damaged" in cli(command, path)[1] for command in ("replay", "stats"))
