import numpy as np
import pandas as pd
import pytest
from scipy import stats

from liarsarena.analysis.intervals import mean_intervals
from liarsarena.analysis.ratings import ranks, rate
from tests.analysis.playing import DEMO, sessions
from tests.support import scaled


def results(rewards):
    """From an array or a table of [episode, player]."""
    rows = pd.DataFrame(rewards).rename_axis("episode").reset_index().melt("episode", None, "player", "reward")
    return rows.dropna().assign(unit=rows["episode"])


def coverage(population, count, trials):
    """For each player, how often the interval from `count` sessions of the population holds its mean."""
    random, truth = np.random.default_rng(count), population.mean(axis=0)
    samples = (population[random.integers(len(population), size=count)] for _ in range(trials))
    found = (mean_intervals(results(sample), "reward") for sample in samples)
    return np.mean([(interval["low"] <= truth) & (truth <= interval["high"]) for interval in found], axis=0)


def played(field, count):
    rows = [dict(zip(one.header.players, one.outcome.rewards, strict=True)) for one in sessions(field, count)]
    return pd.DataFrame(rows)[list(field)].to_numpy()


POPULATIONS = {
    "normal, with the paper's spreads": lambda: np.random.default_rng(0).normal(
        [315, 74, -21, -19, -56, -42, -251], [715, 455, 505, 389, 393, 375, 420], (10**5, 7)
    ),
    "the demo's field": lambda: played(DEMO, scaled(280, 2100)),
    "a sound field": lambda: played(
        {f"{agent} {seat}": agent for seat, agent in enumerate(["equity", "tight", "loose"] * 2 + ["equity"])},
        scaled(140, 2100),
    ),
}


@pytest.mark.parametrize("name", POPULATIONS)
def test_intervals_cover_the_truth_at_ten_sessions_and_at_fifty(name):
    population, slack = POPULATIONS[name](), scaled(0.02, 0)
    for count in (10, 50):
        covered = coverage(population, count, scaled(100, 1000))
        print(name, count, covered.mean().round(4), covered.round(3))
        assert 0.93 - slack <= covered.mean() <= 0.97 + slack


def test_a_player_who_busts_every_time_still_has_room_to_win():
    rewards = np.full((10, 3), -1000.0)
    rewards[range(10), [1, 2] * 5] = 2000
    busted = mean_intervals(results(rewards), "reward").loc[0]
    assert busted["low"] < -1000 == busted["mean"] < -600 < busted["high"]


def test_with_many_sessions_it_is_the_t_interval():
    rewards = np.random.default_rng(0).normal(size=(2000, 2))
    expected = stats.ttest_1samp(rewards, 0).confidence_interval()
    found = mean_intervals(results(rewards), "reward")
    assert pytest.approx(np.array(expected), abs=2e-4) == found[["low", "high"]].to_numpy().T


def test_replays_of_one_deal_add_no_certainty():
    once = results(np.random.default_rng(0).normal(size=(8, 3)))
    thrice = pd.concat([once.assign(episode=once["episode"] * 3 + copy) for copy in range(3)])
    pd.testing.assert_frame_equal(mean_intervals(thrice, "reward"), mean_intervals(once, "reward"))
    pd.testing.assert_frame_equal(rate(thrice).chances, rate(once).chances)


def test_one_session_gives_no_interval_and_no_chance():
    rows = results([[1.0, -1.0]])
    assert mean_intervals(rows, "reward")[["low", "high"]].isna().all(axis=None)
    assert rate(rows).chances.isna().all(axis=None)
    assert ranks(rate(rows).chances)["tied_with"].tolist() == [(1,), (0,)]


def test_at_one_table_a_chance_is_that_of_the_paired_t_test():
    rewards = np.random.default_rng(1).normal([3, 0.2, 0, -3], size=(12, 4))
    rewards -= rewards.mean(axis=1, keepdims=True)
    table, chances = rate(results(rewards))
    assert table["rating"].tolist() == pytest.approx(rewards.mean(axis=0))
    expected = stats.ttest_rel(rewards[:, 1], rewards[:, 2], alternative="less").pvalue
    assert (chances.loc[1, 2], chances.loc[2, 1]) == pytest.approx((expected, 1 - expected))
    assert ranks(chances).to_numpy().tolist() == [[1, 1, ()], [2, 3, (2,)], [2, 3, (1,)], [4, 4, ()]]


@pytest.mark.parametrize(("wins", "chance"), [(2, 7 / 8), (9, 1023 / 1024)])
def test_an_unbroken_run_of_wins_is_not_certainty(wins, chance):
    assert rate(results([[1.0, -1.0]] * wins)).chances.loc[0, 1] == pytest.approx(chance)


def test_a_rating_sees_through_easy_company():
    skill, random, covered = np.array([3.0, 2, 0, -2, -3]), np.random.default_rng(0), []
    tables = np.array([[0, 1, 2]] * 30 + [[2, 3, 4]] * 30)
    for _ in range(100):
        strength = skill[tables] + random.normal(size=tables.shape)
        rewards = np.full((len(tables), 5), np.nan)
        np.put_along_axis(rewards, tables, strength - strength.mean(axis=1, keepdims=True), axis=1)
        table = rate(results(rewards)).table
        covered.append((table["rating_low"] <= skill) & (skill <= table["rating_high"]))
    assert np.nanmean(rewards[:, 1]) < 1
    assert table["rating"].tolist() == pytest.approx(skill, abs=0.6)
    assert 0.92 < np.mean(covered) < 0.98


def test_players_whom_nothing_links_are_not_compared():
    rewards = np.kron(np.eye(2), [[2.0, -2], [1, -1], [3, -3]])
    chances = rate(results(np.where(rewards, rewards, np.nan))).chances
    assert chances.notna().to_numpy().nonzero()[1].tolist() == [1, 0, 3, 2]
