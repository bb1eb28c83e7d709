"""Rulings that hold'em libraries are known to get wrong. Seat 0 is the small blind, and blinds are 1/2."""

import pytest

import liarsarena as la
from liarsarena import IllegalMove, Move
from tests.support import walk

DRY_BOARD = "2c7d9h3sJc"


def deal(stacks, hands=None, board=None, **settings):
    env = la.poker_v0(**{"stacks": stacks, "blinds": (1, 2), "max_hands": 1} | settings)
    env.reset(seed=0, options={"button": len(stacks) - 1, "deals": [{"hands": hands, "board": board}]})
    return env


def bet(env, line):
    """Play moves such as "call raise:6 fold"."""
    for word in line.split():
        name, _, amount = word.partition(":")
        env.step(Move(name, int(amount) if amount else None))
    return env


def offered(env):
    return [move.name for move in env.legal_moves()]


def observed(env, agent="player_0"):
    return tuple(env.observe(agent)["observation"])


def events_of(env, kind):
    return [event for event in env.events("player_0") if event.kind == kind]


def test_side_pots():
    env = bet(deal([20, 100, 100], ["AsAh", "KsKh", "QsQh"], DRY_BOARD), "all_in call call")
    assert env.rewards == {"player_0": 40, "player_1": 60, "player_2": -100}


def test_an_uncalled_bet_goes_back():
    env = bet(deal([30, 100], ["AsAh", "KsKh"], DRY_BOARD), "all_in call")
    assert env.outcome().rewards == (30, -30)
    assert [(event.seat, event.data["amount"]) for event in events_of(env, "refund")] == [(1, 70)]


def test_a_stack_below_the_ante_wins_that_much_from_each_seat():
    env = deal([100, 100, 3], ["KsKh", "QsQh", "AsAh"], DRY_BOARD, ante=5)
    assert env.view("player_2").seats[2].status == "all in"
    assert bet(env, "call" + " check" * 7).outcome().rewards == (1, -7, 6)


def test_heads_up_the_button_posts_the_small_blind_and_acts_first_then_last():
    env = deal([100, 100])
    assert [(event.seat, event.data["amount"]) for event in events_of(env, "blind")] == [(1, 1), (0, 2)]
    assert env.agent_selection == "player_1"
    assert bet(env, "call check").agent_selection == "player_0"


@pytest.mark.parametrize("loser", range(3))
def test_nobody_posts_the_big_blind_twice_when_the_table_shrinks_to_two(loser):
    hands = ["AsKd", "AhKs"]
    hands.insert(loser, "4d5d")
    env = bet(deal([50, 50, 50], hands, DRY_BOARD, max_hands=2), "all_in call call")
    big_blinds = [event.seat for event in events_of(env, "blind") if event.data["amount"] == 2]
    assert len(set(big_blinds)) == 2
    assert env.view("player_0").button not in (loser, big_blinds[1])


def test_the_big_blind_may_raise_a_limped_pot():
    assert offered(bet(deal([100] * 3), "call call")) == ["check", "raise", "all_in"]


def test_pot_raises():
    env = deal([200, 200])
    pot = env.action_names.index("pot_1")
    assert (env.resolve(pot), env.view(env.agent_selection).pot_raise(1)) == (Move("raise", 6), 6)
    env.step(pot)
    assert env.resolve(pot) == Move("raise", 18)


def test_the_least_opening_raise():
    with pytest.raises(IllegalMove, match="least raise makes your bet 4, not 3"):
        bet(deal([100] * 3), "raise:3")
    for total in (4, 37):
        assert bet(deal([100] * 3), f"raise:{total}").view("player_0").current_bet == total


def test_the_least_reraise():
    sized = bet(deal([100] * 3), "raise:6").legal_moves()[2]
    assert (sized.name, sized.min_amount, sized.max_amount) == ("raise", 10, 100)


@pytest.mark.parametrize("move", ["all_in", "raise:150"])
def test_an_all_in_may_be_less_than_a_full_raise(move):
    assert bet(deal([150, 500, 500]), f"raise:100 {move}").view("player_1").current_bet == 150


def test_a_short_all_in_does_not_reopen_the_betting():
    env = bet(deal([19, 100, 16, 100]), "all_in call all_in call")
    assert (env.agent_selection, offered(env)) == ("player_3", ["fold", "call"])


def test_short_all_ins_that_add_up_reopen_it_for_a_seat_that_faces_a_full_raise():
    env = bet(deal([18, 200, 200, 14, 200]), "raise:10 all_in call all_in call")
    assert (env.agent_selection, offered(env)) == ("player_2", ["fold", "call", "raise", "all_in"])
    assert env.legal_moves()[2].min_amount == 26
    assert (bet(env, "call").agent_selection, offered(env)) == ("player_4", ["fold", "call"])


def test_a_limper_may_not_raise_an_all_in_to_three():
    env = bet(deal([3, 100, 100]), "call all_in call")
    assert (env.agent_selection, offered(env)) == ("player_2", ["fold", "call"])


def test_a_checker_may_not_raise_an_all_in_below_the_big_blind():
    env = bet(deal([100, 3, 100]), "call call check check all_in call")
    assert (env.agent_selection, offered(env)) == ("player_0", ["fold", "call"])


def test_a_short_big_blind_still_sets_the_price():
    assert deal([100, 1, 100]).view("player_2").to_call == 2


def test_the_blind_is_paid_before_the_big_blind_ante():
    env = deal([100, 3, 100], big_blind_ante=True)
    assert [event.data["amount"] for event in events_of(env, "ante")] == [1]
    assert env.view("player_1").seats[1].bet == 2


def test_a_big_blind_ante_is_dead_money_in_the_main_pot():
    env = deal([100, 100, 1], ["KsKh", "QsQh", "AsAh"], DRY_BOARD, big_blind_ante=True)
    assert bet(env, "call fold").outcome().rewards == (-1, -3, 4)


def test_fold_is_not_offered_with_nothing_to_call():
    env = bet(deal([100, 100]), "call")
    assert "fold" not in offered(env)
    with pytest.raises(IllegalMove, match="nothing to call"):
        env.step(0)


def test_the_blinds_can_end_an_episode_at_reset():
    env = deal([2, 1], ["AsAh", "KsKh"], DRY_BOARD)
    gathered = {}
    for agent in env.agent_iter():
        _, gathered[agent], terminated, _, _ = env.last()
        assert terminated
        env.step(None)
    assert gathered == {"player_0": 1, "player_1": -1}


def test_odd_chips_start_left_of_the_button():
    env = deal([100] * 4, ["2c3d", "4c5d", "2d3c", "2h3s"], "AsKsQsJsTs")
    bet(env, "raise:4 call call fold" + " check" * 9)
    assert [(event.seat, event.data["amount"]) for event in events_of(env, "win")] == [(0, 5), (2, 5), (3, 4)]


@pytest.mark.parametrize(("stacks", "places"), [([30, 20, 100], (2, 3, 1)), ([20, 20, 100], (2, 2, 1))])
def test_places_when_two_bust_in_one_hand(stacks, places):
    env = bet(deal(stacks, ["QsQh", "KsKh", "AsAh"], DRY_BOARD, max_hands=9), "all_in call call")
    assert env.is_over
    assert env.outcome().places == places


def test_a_later_bust_places_higher_whatever_the_stack():
    env = la.poker_v0(stacks=[50, 10, 100], blinds=(1, 2))
    deals = [{"hands": ["KsKh", "QsQh", "AsAh"], "board": DRY_BOARD}] * 2
    env.reset(options={"button": 2, "deals": deals})
    assert bet(env, "all_in call fold all_in call").outcome().places == (3, 2, 1)


def test_sizes_out_of_reach_or_below_the_least_raise_are_masked():
    env = deal([100, 100, 8])  # The sizes come to 4, 5, 6, 7, 10 and 12.
    assert env.last()[0]["action_mask"].tolist() == [1, 1, 1, 0, 1, 1, 1, 0, 0, 1]
    with pytest.raises(IllegalMove, match="at most 8, not 10"):
        env.step(7)
    with pytest.raises(IllegalMove, match="already makes it 4"):
        env.step(3)


def test_a_board_that_plays_splits_the_pot():
    assert bet(deal([50, 50], ["AhKd", "3h2d"], "5c6d7h8s9c"), "all_in call").outcome().rewards == (0, 0)


def test_hole_cards_and_board_look_different():
    one, other = (deal([100, 100], [hand, None], flop) for hand, flop in [("AsAh", "7c2d9h"), ("7c2d", "AsAh9h")])
    assert observed(bet(one, "call check")) != observed(bet(other, "call check"))


@pytest.mark.parametrize(
    "lines",
    [
        ["call check bet:400", "call check bet:500", "call check bet:1200"],
        [
            "raise:10 call check check",
            "call raise:10 call check check",
            "call check bet:8 call",
            "call check check bet:8 call",
        ],
        ["raise:4 raise:20 call", "raise:6 raise:20 call", "raise:20 call"],
    ],
)
def test_different_lines_look_different(lines):
    assert len({observed(bet(deal([5000, 5000]), line)) for line in lines}) == len(lines)


def test_the_observation_reads_by_name():
    env = bet(deal([100, 200, 300], ["AsAh", "KsKh", "QsQh"], DRY_BOARD, max_hands=4), "raise:6 call fold bet:10")
    seen = env.observe("player_2")["observation"]
    read = {name: seen[part] for name, part in env.observation_layout.items()}
    assert read["hole_cards"].nonzero()[0].tolist() == [42, 43]
    assert read["board"].nonzero()[0].tolist() == [0, 21, 30]
    assert read["street"].tolist() == [0, 1, 0, 0]
    chips = {"pot": 24, "to_call": 10, "least_raise": 20, "big_blind": 2, "seat_0.stack": 294, "seat_1.bet": 10}
    assert {name: round(read[name].item() * 200) for name in chips} == chips
    assert (read["seat_1.wagers"] * 200).round().tolist() == [6, 0, 0, 0, 10] + [0] * 11
    flags = {"seat_0.button": 1, "seat_0.to_act": 1, "seat_1.button": 0, "seat_2.in_hand": 0, "hands_left": 0.75}
    assert {name: read[name].item() for name in flags} == flags


def test_a_busted_seat_sees_no_cards_of_its_own():
    env = bet(deal([10, 100, 100], ["QsQh", "KsKh", "AsAh"], DRY_BOARD, max_hands=2), "raise:10 call fold")
    assert env.view("player_0").seats[0].status == "out"
    assert not any(seat.cards for seat in env.view("player_0").seats)
    assert not env.observe("player_0")["observation"][env.observation_layout["hole_cards"]].any()


def test_the_default_session_is_the_poker_arena_protocol():
    env = la.poker_v0()
    env.reset(seed=0)
    while not env.is_over:
        env.step(env.default_move())
    starts = [event.data for event in events_of(env, "round_start")]
    assert starts[0]["stacks"] == [1000] * 7
    blinds = [(5, 10)] * 5 + [(10, 20)] * 5 + [(25, 50)] * 5 + [(50, 100)] * 5
    assert [(start["small_blind"], start["big_blind"]) for start in starts] == blinds
    assert [start["button"] for start in starts] == [(starts[0]["button"] + hand) % 7 for hand in range(20)]


def test_cash_hands_reset_the_stacks():
    *_, env = walk(la.poker_v0(stacks=[30, 50], blinds=(1, 2), cash=True), 0)
    assert [event.data["stacks"] for event in events_of(env, "round_start")] == [[30, 50]] * 20


def test_deals_do_not_depend_on_the_play():
    def hole_cards(agent):
        env = la.poker_v0(num_players=4, cash=True)
        la.play(env, [agent] * 4, seed=5)
        return events_of(env, "hole_cards")

    assert hole_cards("random") == hole_cards("calling")


def test_habits():
    env = bet(
        deal([100] * 3, ["AsAh", "KsKh", "QsQh"], DRY_BOARD), "call raise:6 fold call bet:10 raise:30 call bet:9 fold"
    )
    counts = env.count_habits(env.events("player_0"))
    assert [env.describe_habits(counts[seat] + counts[1]) for seat in range(3)] == [
        "2 hands, VPIP 50%, PFR 50%, AF 3.0",
        "2 hands, VPIP 0%, PFR 0%, AF undefined (no calls)",
        "2 hands, VPIP 50%, PFR 0%, AF 0.5",
    ]
