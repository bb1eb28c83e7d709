import re
import subprocess
import sys

import numpy as np
import pytest
from scipy.stats import chisquare

import liarsarena as la
from liarsarena import IllegalMove, Move
from liarsarena.core.events import KEPT_EVENTS
from liarsarena.envs.poker.view import positions
from tests.support import future, knowledge, scaled, walk


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"stacks": -5}, r"stacks\[0\].*-5"),
        ({"stacks": [10, 2**63]}, r"stacks\[1\].*less than or equal"),
        ({"stacks": 10.5}, "stacks.*10.5"),
        ({"stacks": True}, "stacks.*True"),
        ({"stacks": [10, 10], "num_players": 3}, "2 stacks for 3 players"),
        ({"num_players": 11}, "num_players.*11"),
        ({"blinds": (2, 1)}, "unlike 2/1"),
        ({"blinds": 2}, "blinds"),
        ({"blinds": []}, "blinds"),
        ({"ante": -1}, "ante"),
        ({"max_hands": 0}, "max_hands"),
        ({"bet_sizes": [1, 0.5]}, "must ascend"),
        ({"bet_sizes": [float("nan")]}, "bet_sizes"),
        ({"num_player": 3}, "did you mean 'num_players'"),
        ({"render_mode": "rgb_array"}, "render_mode"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        la.poker_v0(**settings)


def test_settings_take_numpy_values():
    env = la.poker_v0(stacks=np.array([10, 20]), blinds=np.array([1, 2]), max_hands=np.int64(3))
    assert env.settings == la.poker_v0(stacks=[10, 20], blinds=[(1, 2)], max_hands=3).settings


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"options": {"deals": [{"hands": ["AsAh", "AsKd"]}]}}, r"deals\[0\].*As"),
        ({"options": {"deals": [{}, {"hands": ["AsAh", None], "board": "Ah"}]}}, r"deals\[1\].*Ah"),
        ({"options": {"deals": [{"hands": ["AsAh"]}]}}, "2 hands"),
        ({"options": {"deals": [{"hands": ["As", None]}]}}, "2 cards"),
        ({"options": {"deals": [{"hands": [[1, 52], None]}]}}, "52"),
        ({"options": {"deals": [{"board": "2c3c4c5c6c7c"}]}}, "at most 5"),
        ({"options": {"deals": [{"hand": []}]}}, "did you mean 'hands'"),
        ({"options": {"deals": {"board": "As"}}}, "must be a list"),
        ({"options": {"button": 2}}, "button"),
        ({"seed": -1}, "seed"),
    ],
)
def test_a_bad_reset_is_named_and_changes_nothing(arguments, message):
    env = la.poker_v0(num_players=2)
    env.reset(seed=0)
    before = future(env, 0)
    with pytest.raises(ValueError, match=message):
        env.reset(**arguments)
    assert future(env, 0) == before


@pytest.mark.parametrize(
    ("move", "message"),
    [
        (Move("check"), "5 to call"),
        (Move("bet", 40), "raise instead"),
        (Move("raise"), "needs an amount"),
        (Move("raise", 40.5), "whole number"),
        (Move("raise", 10**30), "at most 1000"),
        (Move("call", 7), "total bet on this street 10"),
        (Move("allin"), "did you mean 'all_in'"),
    ],
)
def test_an_illegal_move_says_why(move, message):
    env = la.poker_v0(num_players=2)
    env.reset(seed=0)
    with pytest.raises(IllegalMove, match=message):
        env.step(move)


def test_use_before_reset_says_so():
    env = la.poker_v0()
    for call in (env.last, lambda: env.step(1), lambda: env.observe("player_0"), lambda: next(env.agent_iter())):
        with pytest.raises(RuntimeError, match="reset"):
            call()


def test_every_card_is_as_likely_in_every_place():
    vec = la.make_vec("poker", 100_000, num_players=10)
    vec.reset(seed=0)
    cards = vec._states["cards"]
    assert (np.diff(np.sort(cards), axis=1) > 0).all()
    assert min(chisquare(np.bincount(place, minlength=52)).pvalue for place in cards.T) > 1e-4
    assert chisquare(np.bincount(vec._states["button"])).pvalue > 1e-4


def test_resample_forgets_the_script():
    def scripted(rival, board):
        env = la.poker_v0(num_players=2)
        env.reset(options={"button": 0, "deals": [{"hands": ["AsAh", rival], "board": board}] * 3})
        return env.resample("player_0", seed=1)

    assert future(scripted("KsKh", "2c3c4c"), 0) == future(scripted("7d2h", "9c9d9h"), 0)


def test_text_names_only_cards_that_the_seat_has_seen():
    for env in walk(la.poker_v0(render_mode="ansi"), 3):
        view = env.view(env.agent_selection)
        shown = {card for event in view.history if event.kind == "show" for card in event.data["cards"]}
        named = set(re.findall(r"\b[2-9TJQKA][cdhs]\b", env.render()))
        assert named == {*view.hole_cards, *view.board, *shown}


def test_positions():
    assert positions(6) == ("SB", "BB", "UTG", "HJ", "CO", "BTN")
    assert positions(7) == ("SB", "BB", "UTG", "UTG+1", "HJ", "CO", "BTN")
    assert all(len(set(positions(count))) == count for count in range(2, 11))


def test_a_long_log_is_the_same_whether_or_not_it_was_read_on_the_way():
    watched, unwatched = (la.poker_v0(num_players=3, cash=True, max_hands=400) for _ in range(2))
    for env in (watched, unwatched):
        env.reset(seed=0)
        while not env.is_over:
            env.step(1)
            if env is watched:
                env.view("player_0")
    assert knowledge(watched, "player_0") == knowledge(unwatched, "player_0")


def test_a_follower_misses_nothing_while_the_env_keeps_the_latest():
    followed, alone = (la.poker_v0(stacks=[1, 1], blinds=(1, 1), cash=True, max_hands=20_000) for _ in range(2))
    news = followed.follow()
    followed.reset(seed=0)
    alone.reset(seed=0)
    everything = news()
    assert sum(event.kind == "round_end" for event in everything) == 20_000
    assert alone.events("player_0") == [event for event in everything[-KEPT_EVENTS:] if event.seen_by(0)]


@pytest.mark.parametrize("hands_per_episode", [1, 10**6])
def test_memory_stays_flat(hands_per_episode):
    program = f"""
import resource, liarsarena as la
env = la.poker_v0(num_players=6, cash=True, max_hands={hands_per_episode})
env.reset(seed=0)
for hands in (20_000, {scaled(100_000, 1_000_000)}):
    for _ in range(5 * hands):
        env.last()
        env.step(0)
        if env.is_over:
            env.reset()
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
    early, late = map(int, subprocess.check_output([sys.executable, "-c", program]).split())
    assert late < early * 1.02


def test_a_big_blind_ante_is_one_big_blind_unless_given():
    antes = [
        la.poker_v0(big_blind_ante=True, **given).settings.levels[0][2] for given in ({}, {"ante": 0}, {"ante": 3})
    ]
    assert antes == [10, 0, 3]


def test_changing_what_was_handed_out_changes_nothing_for_others():
    env = la.poker_v0()
    env.reset(seed=0)
    before = repr(knowledge(env, "player_1"))
    for event in (*env.view("player_0").history, *env.clone().events("player_0")):
        event.data.get("stacks", []).clear()
        event.data["amount"] = -1
    assert repr(knowledge(env, "player_1")) == before


def test_a_slip_in_an_option_is_named():
    with pytest.raises(ValueError, match="did you mean 'deals'"):
        la.poker_v0().reset(options={"deal": []})


def test_a_failing_agent_is_named():
    class Broken:
        def act(self, decision):
            return int("x")

    with pytest.raises(ValueError, match=r"on the turn of Broken in hand 1, at .*test_poker_env.py:\d+"):
        la.play(la.poker_v0(num_players=2), ["calling", Broken()], seed=0)
