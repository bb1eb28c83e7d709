from functools import cache
from math import comb

import numpy as np
import pytest

import liarsarena as la
from liarsarena.baselines.liars_bar import solver
from liarsarena.baselines.liars_bar.exact import exploitability, tabulate, win_chance
from liarsarena.baselines.liars_bar.nash import equilibrium
from liarsarena.baselines.liars_bar.spots import Spots
from liarsarena.baselines.liars_bar.tree import OTHER, STARTER, round_tree
from liarsarena.core.registry import make_agent
from tests.support import SLOW, scaled, walk

SCRIPTED = ["random", "honest", "bluffer", "counter"]


def duel(name, rival, games, **settings):
    """Whether `name` won each game of the vector env, in alternate seats, and what its moves gave up in all."""
    vec, agents = la.make_vec("liars_bar", games, num_players=2, threads=1, **settings), (name, rival)
    (seen, info), rng, solution = vec.reset(seed=0), np.random.default_rng(0), equilibrium()
    seats, playing, won, given_up = np.arange(games) % 2, np.ones(games, bool), np.zeros(games), np.zeros(games)
    while playing.any():
        actions = vec.sample_actions()
        for side, agent in enumerate(agents):
            rows = np.flatnonzero(playing & (info["seat"] == seats ^ side))
            if len(rows):
                chances = make_agent(agent, "liars_bar").batch(seen["observation"][rows], seen["action_mask"][rows])
                actions[rows] = (chances.cumsum(1) > rng.random((len(rows), 1))).argmax(1)
                if side == 0:
                    given_up[rows] += solution.given_up[*solution.locate(seen["observation"][rows]), actions[rows]]
        seen, rewards, terminated, _, info = vec.step(actions)
        won[playing & terminated] = (rewards[np.arange(games), seats] > 0)[playing & terminated]
        playing &= ~terminated
    return won, given_up


def error(values):
    return np.std(values) / len(values) ** 0.5


def test_one_round_has_the_published_size_and_value():
    tree, payoffs = round_tree(), np.array([0, 1, 0.5])
    assert len(set(tree.keys)) == len(tree.keys) == 5722
    plan = tree.plan(solver.solve_round(tree, payoffs))
    best_start = tree.plan(tree.best_response(STARTER, plan, payoffs)[0])
    best_answer = tree.plan(tree.best_response(OTHER, plan, 1 - payoffs)[0])
    for plans in ((plan, plan), (best_start, plan), (plan, best_answer)):
        assert tree.ending_chances(*plans) @ payoffs == pytest.approx(0.473616, abs=5e-7)


@pytest.mark.parametrize("variant", [False, True])
def test_nash_is_unexploitable_and_its_tables_follow_from_its_policy(variant):
    tree, shipped = round_tree(variant), equilibrium(variant)
    assert 0 <= exploitability("nash", variant) < 1e-5
    again = solver.describe(tree, tabulate(tree, "nash"))
    np.testing.assert_allclose(again.starter_wins, shipped.starter_wins, atol=1e-6)
    np.testing.assert_allclose(again.given_up, shipped.given_up, atol=1e-5)
    assert (again.off_path == shipped.off_path).all()
    assert (np.isfinite(shipped.given_up) == tree.masks[tree.keys.argsort()]).all()


def test_the_chances_of_winning():
    wins = equilibrium().starter_wins
    assert round(wins[0, 0], 4) == 0.4929
    assert wins[5, 5] == pytest.approx(0.473616, abs=1e-6)  # The next shot kills, so the game is one round.


def test_the_whole_game_follows_from_the_published_round():
    @cache
    def starter_wins(own, other):  # Rounds with no shot are too rare to move the fourth place.
        after_own = own < 5 and (5 - own) / (6 - own) * starter_wins(own + 1, other)
        after_other = 1 - (other < 5 and (5 - other) / (6 - other) * starter_wins(other + 1, own))
        return after_own + 0.473616 * (after_other - after_own)

    by_hand = [[starter_wins(own, other) for other in range(6)] for own in range(6)]
    np.testing.assert_allclose(equilibrium().starter_wins, by_hand, atol=5e-5)


@pytest.mark.skipif(not SLOW, reason="solves the whole game")
def test_solving_afresh_gives_the_shipped_values():
    np.testing.assert_allclose(solver.solve().starter_wins, equilibrium().starter_wins, atol=1e-5)


@pytest.mark.parametrize("rival", SCRIPTED)
def test_played_games_bear_out_the_exact_figures(rival):
    won, given_up = duel(rival, "nash", scaled(10_000, 200_000))
    exact = win_chance(rival, "nash")
    assert won.mean() + 1.96 * error(won) < 0.5
    assert abs(won.mean() - exact) < 4 * error(won)
    # What a player gives up, move by move, adds up to how far it falls short of an even game.
    assert abs(given_up.mean() - (0.5 - exact)) < 4 * error(given_up)


def test_a_policy_that_always_challenges_and_always_lies_is_measured_by_hand():
    def reckless(observations, masks):
        favourite = np.array([0, 9, 1, 2, 0, 0, 0, 0, 0, 0, 0]) * masks
        return np.eye(11)[favourite.argmax(1)]

    # The best reply plays a true card and is challenged. With none it shoots if it starts, and otherwise challenges,
    # which fails only against five true cards.
    none_true, all_true = comb(12, 5) / comb(20, 5), comb(8, 5) / comb(15, 5)

    def wins(starts, own, rival):
        shoots = none_true if starts else none_true * all_true
        after_own = 0 if own == 5 else (5 - own) / (6 - own) * wins(True, own + 1, rival)
        after_rival = 1 if rival == 5 else 1 - (5 - rival) / (6 - rival) * (1 - wins(False, own, rival + 1))
        return shoots * after_own + (1 - shoots) * after_rival

    assert exploitability(reckless) == pytest.approx((wins(True, 0, 0) + wins(False, 0, 0)) / 2 - 0.5, abs=1e-9)


def test_an_agent_is_asked_one_decision_at_a_time():
    class Wary:
        def probabilities(self, decision):
            view, mask = decision.view, decision.observation["action_mask"]
            weights = mask * (1.0 + view.seats[view.seat].shots * (np.arange(11) == 0))
            return weights / weights.sum()

    def wary(observations, masks):
        weights = masks * (1.0 + Spots(observations).shots[:, :1] * (np.arange(11) == 0))
        return weights / weights.sum(1, keepdims=True)

    np.testing.assert_allclose(tabulate(round_tree(True), Wary()), tabulate(round_tree(True), wary))


@pytest.mark.parametrize(
    ("policy", "why"),
    [
        (object(), "does not state its probabilities"),
        (lambda observations, masks: masks, "add up to 1"),
        (lambda observations, masks: masks * np.nan, "add up to 1"),
        (lambda observations, masks: masks[:, :3], "expected 11 probabilities"),
        (lambda observations, masks: np.full(masks.shape, 1 / 11), "masked action"),
    ],
)
def test_a_policy_that_cannot_be_measured_is_refused(policy, why):
    with pytest.raises(ValueError, match=why):
        exploitability(policy)


@pytest.mark.parametrize(
    "settings", [{"num_players": 2}, {"num_players": 4}, {"num_players": 3, "last_must_challenge": True}]
)
def test_agents_read_any_table_rightly(settings):
    agents, duels = [make_agent(name, "liars_bar") for name in ["nash", *SCRIPTED]], 0
    solution = equilibrium("last_must_challenge" in settings)
    for seed in range(scaled(15, 300)):
        for env in walk(la.liars_bar_v0(**settings), seed):
            if env.is_over:
                break
            decision = env.decision(seed)
            view, rows = decision.view, decision.observation["observation"][None]
            for agent in agents:
                batched = agent.batch(rows, decision.observation["action_mask"][None])[0]
                assert abs(agent.probabilities(decision) - batched).max() < 1e-12
                env.resolve(agent.act(decision))
            if view.claim:
                assert (view.seat + Spots(rows).claimant[0]) % view.num_players == view.claim.seat
            if sum(seat.alive for seat in view.seats) == 2:
                starter, other, index = solution.locate(rows)
                shots = [seat.shots for at, seat in enumerate(view.seats) if seat.alive and at != view.starter]
                assert (starter[0], other[0]) == (view.seats[view.starter].shots, *shots)
                assert solution.keys[index] == Spots(rows).duel_key
                duels += 1
    assert duels > 50


def test_the_styles_are_what_they_say():
    env = la.liars_bar_v0(num_players=2)
    env.reset(options={"starter": 0, "deals": [{"target": "Q", "hands": ["Q Joker K K A", "K K A A A"]}]})

    def chances(name):
        stated = make_agent(name, "liars_bar").probabilities(env.decision())
        return {action: round(chance, 2) for action, chance in zip(env.action_names, stated, strict=True) if chance}

    assert chances("honest") == {"play_2_true_0_false": 1}
    assert chances("bluffer") == {"play_2_true_0_false": 0.2, "play_0_true_3_false": 0.8}
    assert chances("counter") == {"play_1_true_0_false": 0.85, "play_0_true_1_false": 0.15}
    assert all(win_chance("counter", rival) > 0.55 for rival in ("random", "honest", "bluffer"))


def test_the_counter_counts_cards_and_weighs_its_gun():
    def challenges(hand, claim, shots):
        env = la.liars_bar_v0(num_players=2)
        env.reset(options={"starter": 0, "shots": shots, "deals": [{"target": "Q", "hands": ["K K K K K", hand]}]})
        env.step(la.Move("play", objects=("K",) * claim))
        return make_agent("counter", "liars_bar").probabilities(env.decision())[1]

    assert challenges("Q A A A A", 1, [0, 0]) < challenges("Q A A A A", 3, [0, 0]) < challenges("Q Q Q A A", 3, [0, 0])
    assert challenges("Q A A A A", 3, [0, 5]) < challenges("Q A A A A", 3, [5, 0])
