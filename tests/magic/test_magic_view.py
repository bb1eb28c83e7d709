"""A seat sees all that a person would, and no more."""

import pickle
import random
import re

import pytest

import liarsarena as la
from liarsarena.envs.magic.env import magic_v0
from tests.magic.games import real_game
from tests.magic.positions import LIBRARY, ME, OPPONENT, do, find, names, position, told
from tests.support import knowledge, scaled, walk

STOP = "Forest"


def test_a_permanent_is_never_listed_as_a_card_in_hand():
    casts = 0
    for env in walk(magic_v0(decks=["orchard", "storms"]), 0, limit=150):
        view, game = env.view(env.agent_selection), env._duel._game
        spells = [card.name for card in view.table.stack if "being cast" in card.notes]
        assert sorted(names(view.me.hand) + spells) == sorted(card["name"] for card in game.zone("hand", view.seat))
        permanents = {card.id for side in view.table.sides for card in side.battlefield}
        assert len(permanents) == len(game.zone("battlefield"))
        for line in re.findall(r"Hand \(\d+\): .*", str(view)):
            assert permanents.isdisjoint(re.findall(r"@\d+", line))
        casts += bool(spells)
    assert casts


def test_the_view_shows_empty_zones_and_whole_card_text():
    env = position(["Swamp"], ["Pick the Pocket"], ["Basalt Doorkeeper"], ["Island"])
    text = str(env.view(ME))
    assert text.count("Graveyard: empty") == text.count("Exile: empty") == 2
    assert "Stack: empty" in text and "Hand (1): 1 hidden" in text and "Library: 16 cards" in text
    assert "Target opponent reveals their hand. You choose a nonland card from it. That player discards" in text
    assert "Basalt Doorkeeper (1/3, defender, indestructible)" in text
    assert "Island" not in text


def test_an_id_changes_with_the_zone_and_the_log_uses_it():
    env = position(["Swamp"], ["Kiln Rat", STOP], ["Island"] * 2, ["Hesitate"])
    in_hand = env.view(ME).me.hand[0].id
    do(env, "cast")
    on_stack = env.view(ME).table.stack[0].id
    do(env, "pass")
    in_play = env.view(ME).me.battlefield[-1].id
    assert len({in_hand, on_stack, in_play}) == 3
    assert f"{on_stack} Kiln Rat goes from the stack to the battlefield as {in_play}." in told(env)
    assert not re.search(f"{in_hand}\\b", told(env, agent=OPPONENT))


def test_a_card_shuffled_away_cannot_be_followed_by_its_id():
    env = position(["Island", "Swamp", "Tallow Ghoul"], ["Back to the Shelf", "Rummage the Vault", STOP])
    old = env.view(ME).me.battlefield[-1].id
    do(env, "cast", "Back to the Shelf")
    for side in (env.view(ME).me, env.view(OPPONENT).opponent):
        assert (side.library_size, side.library_top, side.library_rest) == (17, (), ())
    before = len(env.events(OPPONENT))
    do(env, "cast", "Rummage the Vault")
    assert old not in find(env, "choose", "Tallow Ghoul").objects
    other = env.clone()
    do(env, "choose", "Tallow Ghoul")
    do(other, "choose", "Kiln Rat")
    assert old not in [card.id for card in env.view(ME).table.cards()]
    assert knowledge(env, OPPONENT) == knowledge(other, OPPONENT)
    assert "Ghoul" not in told(env, env.events(OPPONENT)[before:])


def test_a_hand_that_was_shown_stays_known_and_stays_put():
    env = position(["Island"], ["Stray Glance", STOP], [], ["Overruled", "Last Candle"])
    do(env, "cast")
    do(env, "target", "opponent")
    assert names(env.view(ME).opponent.hand) == ["Last Candle", "Overruled"]
    assert names(env.resample(ME, seed=1).view(OPPONENT).me.hand) == ["Last Candle", "Overruled"]


@pytest.mark.parametrize(("land", "spell"), [("Island", "Stray Glance"), ("Swamp", "Pick the Pocket")])
def test_a_hand_that_is_shown_does_not_tell_the_order_of_its_draws(land, spell):
    hand, learnt = ["Overruled", "Forest", "Last Candle", "Kiln Rat"], []
    for order in (hand, hand[::-1]):
        env = position([land], [spell, STOP], [], order)
        do(env, "cast")
        if env.legal_moves()[0].name == "target":
            do(env, "target", "opponent")
        assert names(env.view(ME).opponent.hand) == sorted(hand)
        learnt.append((told(env), str(env.view(ME)), [str(move) for move in env.legal_moves()]))
    assert learnt[0] == learnt[1]


def test_resample_keeps_scried_cards_for_the_scrier_alone():
    env = position(["Island"], ["Sift the Silt", STOP])
    do(env, "cast")
    do(env, "choose", "Swamp")
    do(env, "done")
    do(env, "done")

    def library(env):
        game = env._duel._game
        return [game.object(number)["name"] for number in game.player(0)["library"]]

    own = [library(env.resample(ME, seed=seed)) for seed in range(4)]
    assert {(cards[0], *cards[-2:]) for cards in own} == {("Swamp", "Plains", "Island")}
    assert len(set(map(tuple, own))) == 4 and sorted(own[0]) == sorted(LIBRARY)
    assert len({library(env.resample(OPPONENT, seed=seed))[0] for seed in range(4)}) > 1


def test_two_games_that_differ_only_in_hidden_cards_resample_alike():
    one = position([], [STOP], library=LIBRARY)
    other = position([], [STOP], library=LIBRARY[::-1])
    ends = [env.resample(OPPONENT, seed=2) for env in (one, other)]
    for env in ends:
        while env.round < 12:
            env.step(0)
    assert knowledge(ends[0], ME) == knowledge(ends[1], ME)


def test_a_resampled_state_keeps_no_note_of_the_cards_that_were_drawn():
    env = position(["Island"] * 3, ["Read the Clouds", STOP], library=["Tarn Leviathan"] * 9)
    do(env, "cast")
    twin = env.resample(OPPONENT, seed=0)
    assert [field for field, value in twin._duel._game.state().items() if "Tarn" in str(value)] == [
        "deck_pools",
        "objects",
    ]


def test_a_preview_shows_an_indestructible_creature_surviving():
    env = position(["Swamp"] * 3, ["Last Candle", STOP], ["Basalt Doorkeeper", "Kiln Rat"])
    before = knowledge(env, ME)
    _, at_golem, at_rat = env.preview(find(env, "cast")).split("If your next move is")
    assert "target @6 Basalt Doorkeeper" in at_golem and "destroyed" not in at_golem
    assert re.search("player_1 is left with .*Basalt Doorkeeper.*Kiln Rat", at_golem)
    assert "Kiln Rat goes from the battlefield to player_1's graveyard" in at_rat
    assert knowledge(env, ME) == before


def test_a_preview_of_a_block_runs_through_damage():
    env = position(["Mossback Plowbeast"], theirs=["Kiln Rat"])
    do(env, "attack")
    story = env.preview(find(env, "block"))
    assert "Mossback Plowbeast goes from the battlefield to player_0's graveyard" in story


def test_a_preview_of_drawing_does_not_tell_the_real_card():
    stories = set()
    for library in (LIBRARY, LIBRARY[::-1]):
        env = position(["Island"] * 3, ["Read the Clouds", STOP], library=library)
        stories.add(env.preview(find(env, "cast")))
    (story,) = stories
    assert "draws 2 cards" in story and "Plains" not in story and "Weaver" not in story


def test_the_engines_ai_sees_no_hidden_card(monkeypatch):
    hands = set()

    def spy(game, seat, difficulty):
        hands.add(tuple(card["name"] for card in game.zone("hand", 1 - seat)))

    monkeypatch.setattr("liarsarena.envs.magic.phase_engine.Game.suggestion", spy)
    env = magic_v0()
    env.reset(seed=0, options={"first_player": 0})
    for game in (env, env.resample(ME, seed=1)):
        game.resolve(la.Move("ask_engine"))
    assert len(hands) == 1 and tuple(names(env.view(OPPONENT).me.hand)) not in hands


def check_resample(env, seed, chance):
    """Both properties, for both seats, through a whole game."""
    rng = random.Random(seed)
    for _ in walk(env, seed, limit=scaled(80, 400)):
        for agent in env.possible_agents if rng.random() < chance else ():
            one = env.resample(agent, seed=seed)
            assert knowledge(one, agent) == knowledge(env, agent)
            other = one.resample(agent, seed=seed)  # `env` and `one` look alike, so they must resample alike.
            assert [knowledge(one, seat) for seat in env.possible_agents] == [
                knowledge(other, seat) for seat in env.possible_agents
            ]
            assert one._duel._game.state() == other._duel._game.state()


@pytest.mark.parametrize("seed", range(scaled(2, 8)))
def test_resample_holds_through_games_of_the_built_in_decks(seed):
    check_resample(magic_v0(decks=[["skies", "cinders"], ["orchard", "storms"]][seed % 2]), seed, scaled(0.04, 1))


@pytest.mark.parametrize("seed", range(scaled(1, 8)))
def test_resample_holds_through_games_of_real_decks(data, seed):
    check_resample(real_game(data, seed), seed, scaled(0.04, 1))


def test_the_losers_hidden_cards_stay_hidden():
    env = position(["Mountain"] * 21, ["Open the Furnace"], ["Kiln Rat"], ["Overruled"])
    do(env, "cast")
    do(env, "target", "target your opponent")
    do(env, "number", "20")
    assert env.outcome().rewards == (1, -1)
    view = pickle.loads(pickle.dumps(env)).view(ME)
    assert (names(view.opponent.battlefield), view.opponent.hand_size, view.opponent.exile) == (["Kiln Rat"], 1, ())
    assert "Overruled" not in str(view) + told(env)
