"""Every legal choice can be made, and none is made in silence."""

from itertools import combinations

import pytest

import liarsarena as la
from liarsarena.envs.magic import phase_choices
from liarsarena.envs.magic.env import magic_v0
from liarsarena.envs.magic.phase_engine import Game
from tests.magic.positions import LIBRARY, ME, OPPONENT, answers, do, names, offered, position, settle, told

# A land in hand makes the game stop in each main phase.
STOP = "Forest"


def untapped(env):
    return sorted(card.name for card in env.view(ME).me.battlefield if "Land" in card.types and not card.tapped)


def data_of(env, kind):
    return [event.data for event in env.events(ME) if event.kind == kind]


def forced(env, name):
    decisions = data_of(env, "decision")
    return [list(data["objects"]) for data in decisions if (data["move"], data["source"]) == (name, "forced")]


def name_of(label):
    return label.partition(" ")[2]


def asks(text):
    return lambda env: text in env.view(env.agent_selection).question


def test_reasoning_that_mentions_a_mulligan_while_keeping_keeps():
    env = magic_v0()
    env.reset(seed=0, options={"first_player": 0})
    hand = env.view(ME).me.hand
    env.step(la.Choice(la.Move("keep"), reasoning="Mulligan? I will not mulligan. mulligan"))
    assert env.view(ME).me.hand == hand
    assert "keeps" in told(env) and "mulligan" not in told(env)


def test_a_mulligan_puts_the_chosen_card_on_the_bottom():
    env = magic_v0()
    env.reset(seed=0, options={"first_player": 0})
    env.step(la.Move("mulligan"))
    assert env.view(ME).me.library_rest == ()
    env.step(la.Move("keep"))
    move = env.legal_moves()[-1]
    env.step(move)
    me = env.view(ME).me
    assert (me.hand_size, me.library_size) == (6, 34)
    assert names(me.library_rest) == [move.label.split(" ", 2)[2]]
    assert env.view(OPPONENT).opponent.library_rest == ()


@pytest.mark.parametrize("held", ["Island", "Swamp", "Gullwatch Cliffs"])
def test_a_land_that_is_held_back_stays_untapped(held):
    env = position(["Plains", "Island", "Swamp", "Gullwatch Cliffs"], ["Orchard Almoner", STOP])
    do(env, "cast")
    assert len(offered(env, "pay")) == 4
    do(env, "pay", "leaving", held)
    assert untapped(env) == [held]
    assert "Orchard Almoner" in names(env.view(ME).me.battlefield)


def test_a_land_is_held_back_from_an_ability_and_from_a_tax():
    env = position(["Plains", "Island", "Swamp", "Heirloom Scythe", "Kiln Rat"], [STOP])
    do(env, "activate")
    do(env, "pay", "leaving", "Plains")
    assert untapped(env) == ["Plains"]
    assert env.view(ME).me.battlefield[-1].power == 3

    env = position(["Swamp", "Plains", "Island", "Forest"], ["Kiln Rat", STOP], ["Island"] * 2, ["Hesitate"])
    do(env, "cast")
    do(env, "cast", "Hesitate")
    do(env, "yes")
    do(env, "pay", "leaving", "Island")
    assert untapped(env) == ["Island"]
    assert "Kiln Rat" in names(env.view(ME).me.battlefield)


def test_a_land_is_held_back_from_modes_from_x_and_from_an_optional_cost():
    env = position(["Mountain", "Island", "Swamp", "Plains"], ["Change of Weather", STOP], ["Kiln Rat", "Soot Runner"])
    do(env, "cast")
    do(env, "target", "Kiln Rat")
    do(env, "pay", "leaving", "Swamp")
    assert (untapped(env), names(env.view(ME).opponent.graveyard)) == (["Swamp"], ["Kiln Rat"])

    env = position(["Slow Kettle", "Island", "Swamp"], [STOP])
    do(env, "activate")
    do(env, "number", "1")
    do(env, "pay", "leaving", "Island")
    assert (untapped(env), env.view(ME).me.life) == (["Island"], 21)

    env = position(["Toll Lamp", "Swamp", "Island", "Plains"], ["Kiln Rat", STOP])
    do(env, "cast")
    unaided = env.clone()
    do(env, "mana")
    do(env, "tap", "Plains")
    do(env, "pass")
    do(env, "yes")
    assert (untapped(env), env.view(ME).me.life) == (["Island"], 22)
    do(unaided, "pass")
    do(unaided, "yes")
    assert forced(unaided, "pay")[-1] in ([card.id] for card in unaided.view(ME).me.battlefield[2:4] if card.tapped)


def floating(*lands, hand=(), others=()):
    env = position([*lands, *others], [*hand, STOP], full_control=True)
    for land in lands:
        do(env, "mana")
        do(env, "tap", land)
    return env


@pytest.mark.parametrize("kept", ["{W}", "{U}"])
def test_the_seat_chooses_which_unspent_mana_pays_for_a_spell(kept):
    env = floating("Plains", "Island", hand=["Tallow Ghoul"], others=["Swamp"])
    do(env, "cast")
    assert len(offered(env, "spend")) == len(env.legal_moves()) == 2
    do(env, "spend", "leaving", kept)
    assert env.view(ME).me.mana == kept and not forced(env, "spend")


def test_the_record_says_which_unspent_mana_the_engine_took_for_an_ability():
    env = floating("Plains", "Island", "Swamp", others=["Heirloom Scythe", "Kiln Rat"])
    do(env, "activate")
    (spent,) = forced(env, "spend")
    assert sorted([*spent, env.view(ME).me.mana]) == ["{B}", "{U}", "{W}"]


def test_a_land_pays_for_the_spell_that_it_is_sacrificed_to():
    env = position(["Forest"], ["Turn the Soil", STOP])
    do(env, "cast")
    assert (env.view(ME).me.life, env.view(ME).me.battlefield) == (23, ())


@pytest.mark.parametrize(("other", "can_cast"), [("Island", True), ("Plains", False)])
def test_a_land_makes_mana_only_while_its_condition_holds(other, can_cast):
    env = position(["Fen's Edge", other], ["Kiln Rat", STOP])
    assert bool(offered(env, "cast")) == can_cast
    do(env, "mana")
    assert len(offered(env, "tap")) == 1 + can_cast


def test_one_real_option_is_forced_and_the_opponent_cannot_tell():
    env = position(["Swamp"] * 4, ["Last Candle", STOP], ["Kiln Rat"])
    do(env, "cast")
    steps = [(data["move"], len(data.get("objects", ()))) for data in data_of(env, "decision")]
    assert steps == [("target", 1), ("pay", 3), ("pass", 0)]
    assert {data["source"] for data in data_of(env, "decision")} == {"forced"}
    assert names(env.view(ME).opponent.graveyard) == ["Kiln Rat"]

    def seen(their_card):
        env = position(["Swamp"], ["Kiln Rat", STOP], ["Island"] * 2, [their_card])
        do(env, "cast")
        was_asked = env.agent_selection == OPPONENT
        if was_asked:
            env.step(la.Choice(la.Move("pass")))
        return was_asked, (env.view(ME), env.events(ME))

    (chose, after_choice), (chose_too, after_force) = seen("Hesitate"), seen("Island")
    assert (chose, chose_too) == (True, False)
    assert after_choice == after_force


def test_any_set_of_creatures_can_attack():
    army = ["Kiln Rat", "Soot Runner", "Canopy Weaver"]
    env = position(army)
    attacks = {
        frozenset(name_of(card) for data in data_of(end, "attack") for card in data["cards"])
        for end in answers(env, lambda env: env.round == 1)
    }
    assert attacks == {frozenset(some) for size in range(4) for some in combinations(army, size)}


def test_a_creature_that_must_attack_cannot_stay_home():
    env = position(["Headlong Ox", "Kiln Rat", "Soot Runner"])
    do(env, "attack", "Kiln Rat")
    assert not offered(env, "done")
    do(env, "attack", "Headlong Ox")
    do(env, "done")
    assert env.view(ME).opponent.life == 16


def test_the_blocks_on_offer_are_exactly_the_legal_ones():
    env = position(["Alley Bruiser", "Harbor Kestrel"], theirs=["Tallow Ghoul", "Canopy Weaver"])
    do(env, "attack_all")
    blocks = {
        frozenset((name_of(card), name_of(data["target"])) for data in data_of(end, "block") for card in data["cards"])
        for end in answers(env, asks("Declare blockers"))
    }
    menace_by_two = {("Tallow Ghoul", "Alley Bruiser"), ("Canopy Weaver", "Alley Bruiser")}
    assert blocks == {frozenset(), frozenset(menace_by_two), frozenset({("Canopy Weaver", "Harbor Kestrel")})}


def test_every_split_of_trampling_damage_can_be_chosen():
    env = position(["Mossback Plowbeast"], theirs=["Lamplight Page", "Soot Runner"])
    do(env, "attack")
    do(env, "block")
    do(env, "block")
    splits = set()
    for end in answers(env, asks("Assign")):
        dealt = {str(d["target"]).split()[-1]: d["amount"] for d in data_of(end, "damage") if "Plow" in d["source"]}
        splits.add((dealt.get("Page", 0), dealt.get("Runner", 0), dealt.get("1", 0)))
    shares = [(a, b, 5 - a - b) for a in range(6) for b in range(6 - a)]
    assert splits == {(a, b, over) for a, b, over in shares if not over or (a and b)}


def test_x_and_divided_damage_and_modes():
    env = position(["Mountain"] * 4, ["Open the Furnace", STOP])
    do(env, "cast")
    do(env, "target", "opponent")
    assert [move.objects for move in env.legal_moves()] == [("0",), ("1",), ("2",), ("3",)]
    do(env, "number", "2")
    assert (env.view(ME).opponent.life, untapped(env)) == (18, ["Mountain"])

    env = position(["Mountain"] * 2, ["Split Bolt", STOP], ["Kiln Rat"])
    do(env, "cast")
    do(env, "target", "Kiln Rat")
    do(env, "target", "opponent")
    assert len(offered(env, "assign")) == 2
    do(env, "assign", "1 to")
    assert (env.view(ME).opponent.life, names(env.view(ME).opponent.graveyard)) == (18, ["Kiln Rat"])

    env = position(["Mountain", "Island", "Island"], ["Change of Weather", STOP])
    assert not offered(env, "cast"), "neither mode has a target"


def test_an_x_that_leaves_no_target_is_not_offered():
    env = position(["Plains"] * 4, ["Weigh and Banish", STOP], ["Soot Runner"])
    do(env, "cast")
    assert [move.objects for move in env.legal_moves()] == [("2",), ("3",)]


def test_a_spell_is_offered_only_if_its_additional_cost_can_be_paid():
    assert offered(position(["Mountain"], ["Burn the Notes", STOP]), "cast")
    assert not offered(position(["Mountain"], ["Burn the Notes"], full_control=True), "cast")


def test_of_two_costs_only_one_that_can_be_paid_is_offered():
    env = position(["Plains"], ["Borrowed Breath", STOP])
    do(env, "cast")
    assert (env.view(ME).me.life, untapped(env)) == (17, ["Plains"])
    env = position(["Plains"] * 4, ["Borrowed Breath", STOP])
    do(env, "cast")
    assert len(env.legal_moves()) == 2


def test_a_search_offers_every_card_however_many():
    from liarsarena.envs.magic.cards import built_in

    library = sorted(built_in().cards)
    env = position(["Swamp"], ["Rummage the Vault", STOP], library=library)
    do(env, "cast")
    assert [move.label.split(" ", 2)[2] for move in offered(env, "choose")] == library
    assert env.view(ME).me.library_top == ()
    do(env, "choose", library[-1])
    assert names(env.view(ME).me.hand) == [STOP, library[-1]]
    assert library[-1] not in told(env, agent=OPPONENT)


def test_a_cost_with_too_many_answers_for_the_engine_to_list():
    env = position(["Grave Sifter's Toad"], [STOP], graveyard=LIBRARY)
    do(env, "activate")
    for name in ("Kiln Rat", "Swamp", "Plains"):
        do(env, "choose", name)
    settle(env)
    assert sorted(names(env.view(ME).me.exile)) == ["Kiln Rat", "Plains", "Swamp"]


def test_cards_go_on_top_in_the_order_chosen():
    env = position(["Island"], ["Sift the Silt", STOP])
    do(env, "cast")
    do(env, "choose", "Swamp")
    do(env, "choose", "Plains")
    do(env, "done")
    me = env.view(ME).me
    assert (names(me.library_top), names(me.library_rest)) == (["Swamp", "Plains"], ["Island"])

    env = position(["Island"], ["Second Thoughts Aside", STOP])
    do(env, "cast")
    do(env, "choose", "Swamp")
    do(env, "choose", "Plains")
    assert names(env.view(ME).me.library_top) == ["Swamp", "Plains"]


@pytest.mark.parametrize("spell", ["Sift the Silt", "Leaf Through"])
def test_cards_go_on_the_bottom_in_any_order(spell):
    env = position(["Island"], [spell, STOP])
    do(env, "cast")
    do(env, "choose", "Swamp")
    if not asks("Order")(env):
        do(env, "done")
    games = [end._duel._game for end in answers(env, asks("Order"))]
    bottoms = {tuple(game.object(number)["name"] for number in game.player(0)["library"][-2:]) for game in games}
    assert bottoms == {("Plains", "Island"), ("Island", "Plains")}


def test_events_tell_each_change_of_size():
    env = position(["Forest", "Kiln Rat"], ["Sudden Thicket", STOP])
    do(env, "cast")
    while env.round == 1:
        env.step(0)
    assert [data["sizes"] for data in data_of(env, "size")] == [["1/1"], ["3/3"], ["1/1"]]


@pytest.mark.parametrize(("first", "resolves_first"), [("Dawn Bell", "draws"), ("Dusk Bell", "goes to 21")])
def test_triggers_go_on_the_stack_in_the_order_chosen(first, resolves_first):
    env = position(["Swamp", "Dawn Bell", "Dusk Bell"], ["Kiln Rat", STOP])
    do(env, "cast")
    do(env, "order", first)
    assert min(["draws", "goes to 21"], key=told(env).index) == resolves_first


def test_mana_abilities_can_be_activated_at_will():
    env = position(["Glass Seed"], ["Kiln Rat", STOP])
    do(env, "mana")
    do(env, "tap", "Glass Seed")
    do(env, "choose_mana_color", "{B}")
    assert env.view(OPPONENT).opponent.mana == "{B}"
    do(env, "cast")
    assert names(env.view(ME).me.battlefield) == ["Kiln Rat"]

    env = position(["Swamp"], full_control=True)
    assert env.view(ME).table.step == "first main" and offered(env, "mana")


def test_a_standing_order_passes_until_its_step_or_until_something_happens():
    def start():
        return position(["Mountain"], ["Flung Coal"], ["Swamp"], ["Kiln Rat"])

    env = start()
    env.step(la.Move("pass_until", amount=10))
    assert (env.agent_selection, env.round, env.view(ME).table.step) == (ME, 1, "end")
    with pytest.raises(la.IllegalMove, match="1 to 10"):
        env.step(la.Move("pass_until", amount=11))
    env.step(la.Move("wait"))
    assert (env.agent_selection, env.round) == (OPPONENT, 2)
    quiet = env.clone()
    do(env, "cast")
    assert (env.agent_selection, names(env.view(ME).table.stack)) == (ME, ["Kiln Rat"])
    while quiet.agent_selection == OPPONENT:
        do(quiet, "pass")
    assert (quiet.round, quiet.view(ME).table.step) == (3, "first main")


def test_a_list_longer_than_the_action_space_is_paged():
    env = position(["Mountain"] * 140, ["Open the Furnace", STOP])
    do(env, "cast")
    do(env, "target", "opponent")
    first = offered(env, "number")
    env.step(env.num_actions - 1)
    assert [int(move.objects[0]) for move in [*first, *offered(env, "number")]] == list(range(140))
    env.step(first[5])
    assert "X = 5" in told(env)


def test_an_unknown_prompt_is_offered_as_the_engine_lists_it(monkeypatch):
    monkeypatch.delitem(phase_choices._ASKERS, "ChooseXValue")
    env = position(["Mountain"] * 3, ["Open the Furnace", STOP])
    do(env, "cast")
    do(env, "target", "opponent")
    assert [move.name for move in env.legal_moves()] == ["choose_x"] * 3
    do(env, "choose_x", "2")
    assert env.view(ME).opponent.life == 18


class PanicException(BaseException):
    pass


@pytest.mark.parametrize("reason", ["offers no answer", "failed: index out of range"])
def test_a_stuck_engine_truncates_the_game_and_says_why(monkeypatch, reason):
    env = position(["Mountain"] * 3, ["Flung Coal", STOP])
    if reason == "offers no answer":
        monkeypatch.setattr(Game, "listed", lambda game: [])
    else:

        def panic(*arguments):
            raise PanicException("index out of range")

        monkeypatch.setattr(type(env._duel._game.live), "apply", panic)
    do(env, "cast")
    _, reward, terminated, truncated, info = env.last()
    assert (reward, terminated, truncated, env.outcome().places) == (0, False, True, (1, 1))
    assert reason in info["reason"] and reason in told(env)
