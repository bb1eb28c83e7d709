"""What a seat is told is true, and cannot be taken for something else."""

import liarsarena as la
from liarsarena.envs.magic.env import magic_v0
from liarsarena.envs.magic.observation import MOVE_FEATURES
from liarsarena.envs.magic.observation import OPPONENT as OPPONENT_ROW
from tests.magic.positions import ME, OPPONENT, do, find, offered, position, settle, told

STOP = "Forest"


def test_a_move_names_the_players_from_the_movers_side():
    env = position([], [STOP], ["Mountain"], ["Flung Coal"])
    do(env, "pass")
    do(env, "cast")
    assert env.agent_selection == OPPONENT
    assert {move.objects for move in offered(env, "target")} == {("me",), ("opponent",)}
    moves = env.observe(OPPONENT)["observation"][env.observation_layout["moves"]].reshape(-1, len(MOVE_FEATURES))
    assert moves[find(env, "target", "your opponent").id, MOVE_FEATURES.index("first_object")] == OPPONENT_ROW
    env.step(la.Move("target", objects=("opponent",)))
    assert env.view(ME).me.life == 18
    assert "deals 2 damage to player_0.\nplayer_0 goes to 18 life (-2)." in told(env)


def test_a_mulligan_is_told_in_two_lines():
    env = magic_v0()
    env.reset(seed=0, options={"first_player": 1})
    assert str(env.view(ME)).startswith("Magic: The Gathering, opening hands.")
    before = len(env.events(ME))
    do(env, "mulligan")
    assert told(env, env.events(ME)[before:]) == "player_1 takes a mulligan.\nplayer_1 draws 7 cards."
    do(env, "keep")
    do(env, "choose")
    assert told(env).endswith("A card goes from player_1's hand to player_1's library.")


def test_a_scry_says_where_cards_go_and_the_opponent_learns_how_many():
    env = position(["Island"], ["Sift the Silt", STOP])
    do(env, "cast")
    assert env.view(ME).question.endswith("for Sift the Silt. Choose 0 to 3, one at a time.")
    assert find(env, "done").label == "put them all on the bottom"
    do(env, "choose", "keep on top", "Swamp")
    do(env, "done", "put the others on the bottom")
    do(env, "done")
    story = told(env, agent=OPPONENT)
    assert "scry 1 to the top and 2 to the bottom" in story and "Swamp" not in story


def test_a_choice_names_the_spell_that_asks_for_it():
    env = position(["Swamp"], ["Pick the Pocket", STOP], [], ["Overruled", "Kiln Rat"])
    do(env, "cast")
    assert env.view(ME).question == "Choose among the revealed cards, for Pick the Pocket. Choose 1."
    env = position(["Swamp"] * 3, ["Kiln Rat", STOP], ["Island"] * 2, ["Hesitate"])
    do(env, "cast")
    do(env, "cast")
    assert env.view(ME).question.endswith("(cost: {2}), for Hesitate.")


def test_the_legend_that_is_chosen_is_the_one_kept():
    env = position(["Mountain", "Old Warden Brack"], ["Old Warden Brack", STOP])
    do(env, "cast")
    (kept,) = (move := offered(env, "choose_legend")[0]).objects
    assert move.label == f"keep {kept} Old Warden Brack"
    env.step(move)
    assert [card.id for card in env.view(ME).me.battlefield if card.power] == [kept]


def test_a_card_that_is_found_is_not_told_as_drawn():
    env = position(["Swamp"], ["Rummage the Vault", STOP])
    do(env, "cast")
    do(env, "choose", "Kiln Rat")
    story = told(env, agent=OPPONENT)
    assert "A card goes from player_0's library to player_0's hand." in story and "draws" not in story


def test_an_attacker_stays_blocked_when_its_blocker_has_gone():
    env = position(["Soot Runner", "Mountain", "Mountain"], ["Flung Coal", "Flung Coal"], ["Kiln Rat"])
    while not offered(env, "attack"):
        do(env, "pass")
    do(env, "attack")
    do(env, "pass")
    do(env, "block")
    do(env, "cast")
    do(env, "target", "Kiln Rat")
    settle(env)
    view = env.view(ME)
    assert view.opponent.battlefield == () and "attacking player_1, blocked)" in str(view)


def test_a_land_with_a_choice_is_played_once():
    env = position([], ["Toll Bridge", STOP, "Flung Coal"])
    do(env, "play", "Toll Bridge")
    do(env, "option", "Pay 2 life")
    (land,) = env.view(ME).me.battlefield
    assert [event.data["card"] for event in env.events(ME) if event.kind == "play_land"] == [f"{land.id} Toll Bridge"]


def test_a_tokens_abilities_are_spelled_out_with_their_costs():
    env = position(["Island"] * 4, ["Empty the Pockets", STOP])
    do(env, "cast")
    settle(env)
    text = str(env.view(ME))
    assert "{T}, Sacrifice Treasure: Add {W} or {U} or {B} or {R} or {G}." in text
    assert "{2}, {T}, Sacrifice Food: Gain 3 life." in text
    assert find(env, "activate", "Clue").label.endswith("{2}, Sacrifice Clue: Draw 1.")


def test_two_decks_of_one_name_are_told_apart():
    env = magic_v0(decks=[{"Plains": 9}, {"Island": 9}])
    env.reset(seed=0, options={"swap_decks": True})
    assert env.view(ME).me.deck == "custom B" and "Deck custom B: 9 Island." in env.rules()
