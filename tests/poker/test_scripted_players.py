from collections import Counter

import pytest

import liarsarena as la
from liarsarena.core.registry import agent_names

FIELD = ["equity", "tight", "loose", "calling", "random", "tight"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("styles")
    env = la.wrappers.Recorder(la.poker_v0(num_players=6, stacks=200, blinds=(1, 2), cash=True, max_hands=1500), folder)
    la.play(env, FIELD, seed=0)
    return la.load(folder)


def entered(run, player):
    """The hands in which the player put chips in by choice before the flop."""
    turns = run.events.query("player == @player and kind in ['call', 'raise']")
    return {row.round for row in turns.itertuples() if row.data["street"] == "preflop"}


def test_the_styles_differ(run):
    vpip = {player: len(entered(run, player)) / 1500 for player in ("tight", "loose", "calling")}
    assert vpip["tight"] < 0.2 < 0.35 < vpip["loose"] < 0.9 < vpip["calling"]
    moves = {player: Counter(rows["move"]) for player, rows in run.decisions.groupby("player")}
    assert set(moves["calling"]) == {"check", "call"}
    assert moves["loose"]["bet"] + moves["loose"]["raise"] > 3 * (moves["tight"]["bet"] + moves["tight"]["raise"])


def test_the_equity_player_minds_position():
    def plays(button, seed):
        env = la.poker_v0(num_players=6, max_hands=1)
        env.reset(seed=seed, options={"button": button})
        return la.core.registry.make_agent("equity", "poker").act(up_to_seat_0(env).decision(seed)).name != "fold"

    def up_to_seat_0(env):
        while env.agent_selection != "player_0":
            env.step(0)
        return env

    on_the_button, under_the_gun = (sum(plays(button, seed) for seed in range(400)) for button in (0, 3))
    assert on_the_button > 1.5 * under_the_gun > 0


@pytest.mark.parametrize("strong", ["equity", "tight"])
@pytest.mark.parametrize("weak", ["calling", "random"])
def test_skill_wins(strong, weak):
    env = la.poker_v0(num_players=2, stacks=200, blinds=(1, 2), cash=True, max_hands=2000)
    assert la.play(env, [strong, weak], seed=0).rewards[0] > 1000


@pytest.mark.parametrize("name", agent_names("poker"))
def test_each_plays_legally_and_repeatably_on_odd_tables(name):
    env = la.poker_v0(stacks=[1, 7, 30, 10**9], blinds=(1, 3), ante=1, bet_sizes=[])
    for seed in range(10):
        assert la.play(env, [name, "random", name, name], seed) == la.play(env, [name, "random", name, name], seed)
