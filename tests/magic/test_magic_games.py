"""Whole games: real decks, records, tools and the engine's AI."""

import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

import liarsarena as la
from liarsarena.arena import ArenaConfig
from liarsarena.arena.config import read_config
from liarsarena.arena.schedule import schedule
from liarsarena.baselines.magic import EnginePlayer
from liarsarena.envs.magic import phase_choices, phase_payment
from liarsarena.envs.magic.decks import BUILT_IN
from liarsarena.envs.magic.env import magic_v0
from tests.magic import positions
from tests.magic.games import CARDS, UNPARSED, play_at_random, random_move, real_game
from tests.magic.test_deck_lists import RULES
from tests.support import scaled


@pytest.mark.parametrize("part", range(scaled(1, 5)))
def test_random_games_between_real_decks_end_with_no_move_refused(data, part):
    """In full, 500 games in parts of 100, of which 99 must reach a result. Game 372 has a reflexive trigger."""
    unfinished = {}
    for index in (games := scaled([2, 372], range(100 * part, 100 * part + 100))):
        events = play_at_random(real_game(data, index), index)
        assert not [event for event in events if event.kind == "refused"], index
        if events[-2].kind == "truncated":
            unfinished[index] = events[-2].data["reason"]
    assert len(unfinished) <= len(games) // 100, unfinished


@pytest.mark.parametrize(("deck", "card"), UNPARSED.items())
def test_a_deck_with_an_unparsed_card_is_refused_by_name(data, deck, card):
    with pytest.raises(ValueError, match=f"{card}: the engine cannot fully parse"):
        magic_v0(decks=["skies", data(f"magic/decks/{deck}.txt")], cards=data(CARDS))


def test_check_names_unknown_and_unparsed_cards(cli, tmp_path):
    (tmp_path / "deck.txt").write_text("4 Klin Rat\n4 Muddled Decree\n32 Swamp")
    code, printed = cli("magic", "check", "skies", "deck.txt", "--cards", positions.CARDS)
    assert code == 1 and "skies: 40 cards" in printed
    assert "did you mean 'Kiln Rat'" in printed and "Muddled Decree: the engine cannot fully parse" in printed
    assert cli("magic", "check", *BUILT_IN)[0] == 0
    decks = [{"Muddled Decree": 4, "Plains": 36}, "skies"]
    with pytest.raises(ValueError, match="Muddled Decree"):
        magic_v0(decks=decks, cards=positions.CARDS)
    magic_v0(decks=decks, cards=positions.CARDS, allow_unparsed=True).reset(seed=0)


@pytest.mark.parametrize("index", [None, *scaled([], range(20))])
def test_what_is_read_from_the_cards_is_what_the_engine_says(request, monkeypatch, index):
    """Each cost that is taken as printed, and each spell that is listed without being tried."""
    payment, can_be_cast, kinds = phase_payment.payment, phase_choices.can_be_cast, []

    def paying(prompt, cost, *rest):
        assert prompt.kind != "ManaPayment" or cost == prompt.game.state()["pending_cast"]["cost"]
        kinds.append(prompt.kind)
        return payment(prompt, cost, *rest)

    def casting(prompt, entry):
        verdict, game = can_be_cast(prompt, entry), prompt.game
        if prompt.card(entry["data"]["object_id"])["name"] in game.pool.listed_unchecked:
            assert verdict == game.accepts(prompt.seat, entry)
        return verdict

    monkeypatch.setattr(phase_payment, "payment", paying)
    monkeypatch.setattr(phase_choices, "can_be_cast", casting)
    if index is None:
        play_at_random(magic_v0(decks=["storms", "cinders"]), 0)
        assert kinds.count("ManaPayment") > 5
    else:
        play_at_random(real_game(request.getfixturevalue("data"), index), index)


def test_the_sizes_in_the_events_are_those_on_the_table():
    env, rng, sizes = magic_v0(decks=["orchard", "storms"], max_turns=14), random.Random(0), {}
    news = env.follow()
    env.reset(seed=0)
    while not env.is_over:
        for event in news():
            sizes.update(zip(event.data["cards"], event.data["sizes"], strict=True) if event.kind == "size" else ())
        for card in env.view("player_0").table.cards():
            assert card.power is None or sizes[f"{card.id} {card.name}"] == f"{card.power}/{card.toughness}"
        env.step(random_move(env, rng))
    assert len(sizes) > 3


def test_the_engines_ai_beats_random_and_is_asked_at_most_8_times_a_turn():
    asks = turns = wins = 0
    for seed in range(games := scaled(1, 24)):
        env = magic_v0(decks=[BUILT_IN[seed % 4], BUILT_IN[(seed + 2) % 4]])
        engine, seat = EnginePlayer(), seed % 2

        class Counted:
            def act(self, decision, engine=engine):
                nonlocal asks
                asks += 1
                return engine.act(decision)

        wins += la.play(env, [Counted(), "random"][:: 1 - 2 * seat], seed=seed).rewards[seat] > 0
        turns += env.round
    assert wins >= 0.9 * games and asks <= 8 * turns


def test_the_same_seed_plays_the_same_game_in_another_process(tmp_path):
    program = (
        "from tests.magic.games import *; env = magic_v0(decks=['orchard', 'storms'], max_turns=10);"
        "print(ascii(play_at_random(env, 3)))"
    )
    root = {"PYTHONPATH": str(Path(__file__).parents[2])}
    there = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, env=os.environ | root, text=True)
    assert there.strip() == ascii(play_at_random(magic_v0(decks=["orchard", "storms"], max_turns=10), 3))


def test_a_cut_record_resumes_to_the_same_game_and_verifies(cli, tmp_path):
    config = {"game": "magic", "episodes": 1, "seed": 0, "players": ["random", "random"], "table": {"max_turns": 8}}
    la.arena.run(config, tmp_path / "run")
    (path,) = (tmp_path / "run").glob("episode*.jsonl")
    whole, before = path.read_bytes(), la.load(tmp_path / "run").events
    path.write_bytes(whole[: len(whole) // 2])
    assert la.arena.run(config, tmp_path / "run").events.equals(before)
    assert cli("verify", "run")[0] == 0
    path.write_bytes(whole.replace(b"phase-python 0.", b"phase-python 9."))
    code, printed = cli("verify", "run")
    assert code == 1 and "phase-python 9." in printed


def test_an_agent_has_the_rules_the_cards_and_a_preview(tmp_path):
    (tmp_path / "rules.txt").write_text(RULES)
    env = la.wrappers.Memory(magic_v0(rules=tmp_path / "rules.txt"))
    env.reset(seed=0)
    decision = env.decision(1)
    tools, card = decision.tools, decision.view.me.hand[0]
    assert "spills its cups" in tools["rules"]("wobbly")
    assert tools["card"](card.id) == tools["card"](card.name) == card.text
    assert "Destroy target creature." in tools["card"]("last candle")
    assert "keeps" in tools["preview"]("keep")
    theirs = env.view(env.possible_agents[1 - decision.view.seat]).me.hand[0]
    with pytest.raises(ValueError, match="no object"):
        tools["card"](theirs.id)


def test_the_example_is_a_round_robin_with_decks_and_first_turn_swapped():
    config = ArenaConfig.parse(read_config(Path(__file__).parents[2] / "configs/magic.toml"))
    fixtures = schedule(len(config.players), 2, config.episodes, config.seed, config.duplicate)
    assert {fixture.players for fixture in fixtures} == {(a, b) for a in range(8) for b in range(8) if a != b}
    games = {(fixture.seed, fixture.players) for fixture in fixtures}
    assert all((seed, players[::-1]) in games for seed, players in games)
