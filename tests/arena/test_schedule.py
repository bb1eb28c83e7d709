from collections import Counter
from itertools import combinations, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import liarsarena as la
from liarsarena.arena.schedule import schedule


def test_everybody_sits_everywhere_and_neighbours_change():
    orders = [fixture.players for fixture in schedule(5, 5, 40, 0)]
    assert all(sorted(seat) == [0, 1, 2, 3, 4] for seat in zip(*orders[5:10], strict=True))
    assert {order[(order.index(0) + 1) % 5] for order in orders} == {1, 2, 3, 4}


@given(st.integers(2, 7), st.integers(1, 6), st.integers(1, 200), st.integers(0, 99), st.booleans())
def test_a_round_robin_gives_everybody_every_seat_equally_often(seats, spare, episodes, seed, duplicate):
    fixtures = schedule(seats + spare, seats, episodes, seed, duplicate)
    assert [fixture.episode for fixture in fixtures] == list(range(max(episodes, len(fixtures))))
    assert all(len(set(fixture.players)) == seats for fixture in fixtures)
    taken = Counter(place for fixture in fixtures for place in enumerate(fixture.players))
    assert len(taken) == seats * (seats + spare)
    assert len(set(taken.values())) == 1


@pytest.mark.parametrize("players", [3, 7, 8, 12])
def test_heads_up_every_pair_meets_once_each_way(players):
    fixtures = schedule(players, 2, players * (players - 1), 0)
    assert sorted(fixture.players for fixture in fixtures) == list(permutations(range(players), 2))


@pytest.mark.parametrize(("players", "seats"), [(5, 4), (7, 3), (8, 4), (12, 7), (20, 4)])
def test_pairs_meet_about_equally_often(players, seats):
    fixtures = schedule(players, seats, 10 * players, 0)
    met = Counter(pair for fixture in fixtures for pair in combinations(sorted(fixture.players), 2))
    assert len(met) == players * (players - 1) // 2
    assert max(met.values()) - min(met.values()) <= 2


def test_more_players_than_the_game_seats(tmp_path):
    run = la.arena.run({"game": "liars_bar", "episodes": 5, "players": ["random"] * 6}, tmp_path)
    assert run.results.groupby("player").size().tolist() == [4] * 6


def test_duplicate_cancels_the_luck_of_equal_players(tmp_path):
    run = la.arena.run({"episodes": 5, "duplicate": True, "players": ["tight"] * 3}, tmp_path)
    assert [episode.header.tags["deal"] for episode in run.episodes] == [0, 0, 0, 1, 1, 1]
    assert run.results["reward"].abs().sum() > 0
    assert run.results.groupby("player")["reward"].sum().tolist() == [0, 0, 0]
