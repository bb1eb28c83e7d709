"""The game of docs/new-game.md, as somebody else's package."""

import os
import re
import subprocess
import sys
import tomllib
from fractions import Fraction
from importlib import import_module
from itertools import count, permutations
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import liarsarena as la
from liarsarena.core import registry
from liarsarena.records.verify import verify
from tests.core import test_conformance as contract
from tests.core import test_no_leak as secrecy

pytestmark = pytest.mark.filterwarnings("ignore:.*Overriding environment")  # Each test registers the game anew.

GUIDE = (Path(__file__).parents[1] / "docs/new-game.md").read_text("utf-8")


def block(language):
    return re.search(rf"^```{language}\n(.*?)^```", GUIDE, re.M | re.S)[1]


@pytest.fixture
def site(tmp_path, monkeypatch):
    """A folder as pip would leave it."""
    folder = tmp_path / "site"
    (folder / "kuhn-1.dist-info").mkdir(parents=True)
    (folder / "kuhn.py").write_text(block("python"))
    ((group, entries),) = tomllib.loads(block("toml"))["project"]["entry-points"].items()
    (folder / "kuhn-1.dist-info/METADATA").write_text("Name: kuhn\nVersion: 1\n")
    (folder / "kuhn-1.dist-info/entry_points.txt").write_text(f"[{group}]\nkuhn = {entries['kuhn']}\n")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setattr(registry, "_games", {name: env for name, env in registry._games.items() if name != "kuhn"})
    yield folder
    sys.modules.pop("kuhn", None)


def test_an_equilibrium_is_worth_what_kuhn_found(site):
    third = Fraction(1, 3)
    # The chance of a bet or a call with the jack, queen and king.
    strategy = {(): (0, 0, 0), ("check",): (third, 0, 1), ("bet",): (0, third, 1), ("check", "bet"): (0, third, 1)}
    cards, env = import_module("kuhn").CARDS, la.make("kuhn")

    def value(env):
        if env.is_over:
            return int(env.outcome().rewards[0])
        bold, total = strategy[env.moves][env.last()[0]["observation"][:3].argmax()], 0
        for action, chance in enumerate((1 - bold, bold)):
            (twin := env.clone()).step(action)
            total += chance * value(twin)
        return total

    values, seeds = {}, count()
    while set(values) != set(permutations(cards, 2)):
        env.reset(seed=next(seeds))
        values[env.cards] = value(env)
    assert sum(values.values()) / 6 == Fraction(-1, 18)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_it_keeps_the_contract_of_the_built_in_games(site, capsys):
    contract.test_pettingzoo_accepts_it("kuhn", {}, capsys)
    for check in (
        contract.test_all_seats_end_together_and_rewards_add_up,
        contract.test_every_seat_can_be_observed_at_any_time,
        contract.test_what_is_offered_steps_and_the_rest_changes_nothing,
        contract.test_an_index_and_its_move_do_the_same,
        secrecy.test_resample_changes_nothing_that_the_seat_is_handed,
        secrecy.test_states_that_a_seat_cannot_tell_apart_resample_alike,
        secrecy.test_reasoning_reaches_its_owner_alone,
        secrecy.test_a_decision_holds_no_way_to_the_game,
    ):
        check("kuhn", {})
    check_env(gymnasium.make("liarsarena/kuhn-v0").unwrapped, skip_render_check=True)


def test_by_default_every_seat_is_filled(site):
    kuhn = import_module("kuhn")

    class Three(kuhn.GameSettings):
        num_players: int = 3

    la.register_game("kuhn", type("Kuhn", (kuhn.Kuhn,), {"settings_type": Three}))
    assert registry.default_field("kuhn") == ("random",) * 3


def changed_kuhn(folder, **methods):
    """Kuhn with other methods, played once into `folder`."""
    la.register_game("kuhn", type("Kuhn", (import_module("kuhn").Kuhn,), methods))
    la.play(la.wrappers.Recorder(la.make("kuhn"), folder), ["random"] * 2, seed=0)
    return folder / "episode-000000.jsonl"


def test_data_that_json_changes_still_verifies(site, tmp_path):
    def draw(env, seat):
        return la.Event("draw", 1, seat, {"card": (env.cards[seat],), 1: np.arange(2)}, (seat,))

    def offer(env):
        return (la.Move("call" if "bet" in env.moves else "bet", amount=0.5, id=1),)

    def observe(env, seat):
        return {"observation": np.zeros(5), "action_mask": np.array([0, 1], np.int8)}

    path = changed_kuhn(tmp_path, _draw=draw, _offer=offer, _observe=observe)
    assert next(verify(path)).status == "match"
    assert la.load(path).decisions["amount"].tolist() == [0.5, 0.5]


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({"_draw": lambda env, seat: la.Event("note", 1, seat, {})}, "a note of round 1"),
        ({"_draw": lambda env, seat: la.Event("draw", 1, -1, {})}, "no seat -1"),
        ({"_standings": lambda env: ([np.nan, 0], [0, 1])}, "rewards must be numbers"),
    ],
)
def test_what_would_not_load_is_not_written(site, tmp_path, methods, message):
    with pytest.raises(ValueError, match=message):
        changed_kuhn(tmp_path / "run", **methods)
    assert la.load(tmp_path / "run").unfinished == [0]


def test_the_command_finds_it_and_a_model_plays_it(site, server, tmp_path):
    def command(*arguments):
        variables = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.check_output([sys.executable, "-m", "liarsarena", *arguments], env=variables, cwd=tmp_path)

    command("run", "--game", "kuhn", "--players", f"random,model@{server.url}", "--episodes", "4", "--out", "run")
    assert b"4 match" in command("verify", "run")
    run = la.load(tmp_path / "run")
    assert set(run.decisions.query("player == 'model'")["source"]) == {"agent"}
    assert set(run.memory["layer"]) == {1, 2, 3}
    assert (tmp_path / "run/report.html").exists()
    prompts = [text for text in map(str, server.bodies) if "Your legal moves" in text]
    assert prompts
    assert all(len(re.findall("draws the", prompt)) == 1 for prompt in prompts)
