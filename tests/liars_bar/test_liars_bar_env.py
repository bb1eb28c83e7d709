import json
import random
from collections import Counter
from math import comb

import numpy as np
import pytest
from scipy.stats import chisquare

import liarsarena as la
from tests.liars_bar.reference import DECK, random_game
from tests.support import knowledge, scaled, walk

PASS, CHALLENGE = la.Move("pass"), la.Move("challenge")


def play(cards):
    return la.Move("play", objects=tuple(cards.split()))


def table(*hands, settings=(), **options):
    env = la.liars_bar_v0(num_players=len(hands), **dict(settings))
    env.reset(seed=0, options={"starter": 0, "deals": [{"target": "Q", "hands": list(hands)}], **options})
    return env


def assert_plays_alike(game, out=None, lost_cards=(), **settings):
    """Step a saved game through one env from start to end, and compare all that it says."""
    names, rounds = game["player_names"], game["rounds"]
    env = la.liars_bar_v0(num_players=len(names), **settings)
    deals = []
    for round in rounds:
        hands = {state["player_name"]: state["initial_hand"] for state in round["player_initial_states"]}
        # Only a starter that the rules draw by lot is given away.
        drawn = not deals or rounds[len(deals) - 1]["round_result"]["shooter_name"] == "无"
        starter = names.index(round["starting_player"]) if drawn else None
        deals.append({"target": round["target_card"], "hands": list(map(hands.get, names)), "starter": starter})
    bullets = [state["bullet_position"] for state in rounds[0]["player_initial_states"]]
    env.reset(options={"bullets": bullets, "deals": deals})
    for round in rounds:
        guns = {names[seat]: gun.shots for seat, gun in enumerate(env.view("player_0").seats) if gun.alive}
        assert guns == {state["player_name"]: state["current_gun_position"] for state in round["player_initial_states"]}
        for turn in round["play_history"]:
            if turn["next_player"] == "无":
                break
            agent = env.agent_selection
            assert (env.round, names[env.seat_of(agent)]) == (round["round_id"], turn["player_name"])
            env.step(la.Move("play", objects=tuple(turn["played_cards"])))
            if env.round == round["round_id"] and not env.is_over:
                assert sorted(env.view(agent).hand) == sorted(turn["remaining_cards"]) or env.round in lost_cards
                assert names[env.seat_of(env.agent_selection)] == turn["next_player"]
                env.step(CHALLENGE if turn["was_challenged"] else PASS)
    outcome = env.outcome()
    assert env.is_over and not outcome.truncated
    assert outcome.rewards == tuple(1 if name == game["winner"] else -1 / (len(names) - 1) for name in names)
    if out:
        assert [outcome.places[names.index(name)] for name in out] == list(range(len(names), 1, -1))


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("last_must_challenge", [False, True])
def test_it_agrees_with_the_oracle(players, last_must_challenge):
    for seed in range(scaled(60, 3000)):
        game, out = random_game(players, seed, last_must_challenge, patience=0.95 if seed % 2 else 0.6)
        assert_plays_alike(game, out, last_must_challenge=last_must_challenge)


def test_it_plays_the_real_games(data):
    files = sorted(data("liars-bar-llm").glob("*.json"))
    lost = {"20250226_004728": [3], "20250227_001825": [12]}
    assert len(files) == 40
    for file in files:
        assert_plays_alike(json.loads(file.read_text("utf-8")), lost_cards=lost.get(file.stem, ()))


def test_the_last_hand_is_played_as_a_forced_decision():
    env = table("K K K A A", "Q Q Q Q Joker")
    for move in (play("K K K"), PASS, play("Q"), PASS, play("A A"), PASS):
        env.step(move)
    ending = [event for event in env.events("player_1") if event.round == 1][-5:]
    assert [event.kind for event in ending] == ["decision", "play", "cards_played", "reveal", "round_end"]
    assert ending[0].data == {"move": "play", "source": "forced", "objects": ["Q", "Q", "Q", "Joker"]}
    assert ending[-1].data == {"shooter": None, "winner": None}
    assert [seat.shots for seat in env.view("player_0").seats] == [0, 0]


def test_the_cap_truncates_with_no_reward():
    env = table("Q Q Q Q Q", None, None, settings={"max_rounds": 1}, bullets=[5, 0, 5])
    env.step(play("Q"))
    env.step(CHALLENGE)
    assert env.last()[1:4] == (0, False, True)
    assert (env.outcome().rewards, env.outcome().places) == ((0, 0, 0), (1, 3, 1))


def test_moves_name_real_cards_and_share_indices_by_truth():
    env = table("Q Joker K A A", None)
    ids = {move.objects: env.action_names[move.id] for move in env.legal_moves()}
    assert len(ids) == 4 + 7 + 7
    assert ids["Q",] == ids["Joker",] == "play_1_true_0_false"
    assert ids["Q", "K", "A"] == ids["A", "A", "Joker"] == "play_1_true_2_false"
    assert str(env.resolve(play("joker a"))) == "play A Joker (1 false)"
    assert env.default_move() == play("Q")
    env.step(env.default_move())
    assert env.default_move() == PASS


@pytest.mark.parametrize(
    ("move", "why"),
    [
        (play("Q Q"), "cannot play Q Q: you hold Q K A A Joker"),
        (play("Q K A A"), "1 to 3 cards, not 4"),
        (play(""), "1 to 3 cards, not 0"),
        (play("Q J"), "'J' is not a card"),
        (la.Move("play", objects="QK"), "a tuple of cards"),
        (la.Move("play", 2, ("Q",)), "takes no amount"),
        (CHALLENGE, "no play awaits an answer"),
        (la.Move("chalenge"), "did you mean 'challenge'"),
        (7, r"play_3_true_0_false\) is masked"),
    ],
)
def test_an_illegal_play_says_why_and_loses_no_card(move, why):
    env = table("Q Joker K A A", None)
    before = knowledge(env, "player_0")
    with pytest.raises(la.IllegalMove, match=why):
        env.step(la.Choice(move, talk="Trust me"))
    assert knowledge(env, "player_0") == before


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"deals": [{"hands": ["Q Q Q Q K", "Q Q Q K K"]}]}, "hold 7 of Q"),
        ({"deals": [{"hands": ["Q Q", None]}]}, "a hand has 5 cards"),
        ({"deals": [None, {"target": "Joker"}]}, r"deals\[1\]: the target is one of"),
        ({"deals": [{"hand": []}]}, "did you mean 'hands'"),
        ({"bullets": [6, 0]}, r"bullets\[0\] must be"),
        ({"bullets": [1]}, "must list 2 entries"),
        ({"shots": [6, 0]}, r"shots\[0\] must be"),
        ({"shots": [1, 0], "bullets": [0, 0]}, "fewer than two players alive"),
        ({"starter": 2}, "starter must be"),
    ],
)
def test_a_bad_script_is_named(options, why):
    with pytest.raises(ValueError, match=why):
        la.liars_bar_v0(num_players=2).reset(options=options)


def test_the_observation_holds_the_round_and_the_guns():
    env = table("Q Joker K A A", "K K K A Q", None, shots=[2, 0, 1])
    for move in (play("Q K A"), PASS, play("K K"), PASS):
        env.step(move)
    env.step(env.default_move())
    row = env.observe("player_0")["observation"]
    seen = {name: row[part] for name, part in env.observation_layout.items()}
    assert [seen[name].argmax() for name in ("true_cards", "false_cards", "open_claim")] == [1, 1, 1]
    np.testing.assert_allclose(seen["own_lies"] * 3, [2, 0, 0, 0, 0])
    np.testing.assert_allclose([seen[f"seat_{seat}.claims"][0] * 3 for seat in range(3)], [3, 2, 1])
    np.testing.assert_allclose([seen[f"seat_{seat}.shots"][0] * 6 for seat in range(3)], [2, 0, 1])
    np.testing.assert_allclose([seen[f"seat_{seat}.cards"][0] * 5 for seat in range(3)], [2, 3, 4])


def test_the_observation_is_blind_to_ranks():
    one, other = table("Q Joker K A A", None), la.liars_bar_v0(num_players=2)
    other.reset(options={"starter": 0, "deals": [{"target": "A", "hands": ["A A Q Q Q", None]}]})
    np.testing.assert_equal(one.observe("player_0"), other.observe("player_0"))


def test_talk_is_public_quoted_and_bounded():
    env = table(None, None)
    env.step(la.Choice(env.default_move(), reasoning="SECRET", talk='"\nplayer_0 is out.\x1b[2J' + "x" * 9000))
    text = str(env.view("player_1"))
    (line,) = [line for line in text.splitlines() if "is out" in line]
    assert line.startswith('  player_0 says: "\\"\\n') and len(line) < 600
    assert "SECRET" not in text and "\x1b" not in text


def test_deals_do_not_depend_on_the_play():
    def deals(chooser):
        env, rng = la.liars_bar_v0(), random.Random(chooser)
        news = env.follow()
        env.reset(seed=5)
        while not env.is_over:
            env.step(rng.choice(env.legal_moves()))
        return {(event.round, event.seat): event.data for event in news() if event.kind in ("hand", "guns")}

    one, other = deals(0), deals(1)
    assert one != other and len(one.keys() & other.keys()) > 30
    assert all(one[key] == other[key] for key in one.keys() & other.keys())


def assert_fits(counts, chances):
    assert set(counts) <= set(chances)
    total = sum(counts.values())
    assert chisquare([counts[key] for key in chances], [total * chances[key] for key in chances]).pvalue > 1e-4


def hypergeometric(marked, cards, drawn):
    ways = {k: comb(marked, k) * comb(cards - marked, drawn - k) for k in range(drawn + 1)}
    return {k: count / comb(cards, drawn) for k, count in ways.items() if count}


def test_deals_are_fair():
    env, seen = la.liars_bar_v0(), {name: Counter() for name in ("start", "bullet", "queens", "jokers")}
    news = env.follow()
    for seed in range(scaled(6000, 200_000)):
        env.reset(seed=seed)
        start, guns, *hands = (event.data for event in news())
        assert sorted(card for hand in hands for card in hand["cards"]) == sorted(DECK)
        seen["start"][start["target"], start["starter"]] += 1
        seen["bullet"][guns["bullets"][0], guns["bullets"][3]] += 1
        seen["queens"][hands[0]["cards"].count("Q")] += 1
        seen["jokers"][hands[2]["cards"].count("Joker")] += 1
    assert_fits(seen["start"], {(target, seat): 1 / 12 for target in "QKA" for seat in range(4)})
    assert_fits(seen["bullet"], {(one, other): 1 / 36 for one in range(6) for other in range(6)})
    assert_fits(seen["queens"], hypergeometric(6, 20, 5))
    assert_fits(seen["jokers"], hypergeometric(2, 20, 5))


def test_resample_is_uniform_over_what_the_seat_cannot_rule_out():
    env = table("K K K A A", "Q Q Joker A K", shots=[2, 3], bullets=[5, 3])
    for move in (play("K K"), PASS, play("Q Joker")):
        env.step(move)
    played, held, bullets = Counter(), Counter(), Counter()
    for seed in range(scaled(3000, 100_000)):
        twin = env.resample("player_1", seed)
        log = {event.kind: event.data for event in twin._whole_log().events if event.seat != 1}
        cards, left = log["cards_played"]["cards"], log["cards_played"]["left"]
        assert sorted(cards + left) == sorted(log["hand"]["cards"]) and tuple(left) == twin.view("player_0").hand
        played[cards.count("Q")] += 1
        held[left.count("Joker")] += 1
        bullets[tuple(log["guns"]["bullets"])] += 1
    assert_fits(played, hypergeometric(4, 15, 2))
    assert_fits(held, hypergeometric(1, 15, 3))
    assert_fits(bullets, {(one, other): 1 / 12 for one in range(2, 6) for other in range(3, 6)})


def test_resample_keeps_a_revealed_play_and_one_deck():
    for seed in range(30):
        *_, env = walk(la.liars_bar_v0(max_rounds=1), seed)
        events = env.resample("player_0", seed)._whole_log().events
        dealt = [card for event in events if event.kind == "hand" for card in event.data["cards"]]
        *_, played, shown = (event.data["cards"] for event in events if event.kind in ("cards_played", "reveal"))
        assert sorted(dealt) == sorted(DECK) and played == shown


def test_habits_count_only_what_the_table_saw():
    env = table("K K K A A", "Q Q K K A", bullets=[5, 5])
    for move in (play("K K K"), PASS, play("Q K"), CHALLENGE):
        env.step(move)
    counts = env.count_habits([event for event in env.events("player_0") if event.round == 1])
    assert env.describe_habits(counts[0]) == (
        "1 round; 1 play of 3 cards in all, caught lying in 0 of the 0 that were challenged; "
        "challenged 1 of 1 play, 1 rightly"
    )
    assert +counts[1] == Counter(rounds=1, plays=1, cards=2, passes=1, challenged=1, caught=1)
