"""Liar's Bar against OpenSpiel's two-seat hold'em, since no compiled peer plays it from Python."""

import os

import pytest

import liarsarena as la
from benchmarks.loops import aec_loop, open_spiel, python, vector_loop

PEER = "OpenSpiel hold'em"


@pytest.mark.parametrize("seats", [2, 4])
def test_aec(race, seats):
    ours = aec_loop(la.liars_bar_v0(num_players=seats), 20)
    race(f"Liar's Bar, AEC loop, {seats} seats", ours, open_spiel(2), peer=PEER, target=2, unit="steps")


@pytest.mark.parametrize("seats", [2, 4])
def test_vector(race, seats):
    ours = vector_loop(la.make_vec("liars_bar", 1024, num_players=seats))
    race(f"Liar's Bar, 1,024 envs, {seats} seats", ours, open_spiel(2), peer=PEER, target=55, unit="steps")


def test_nash_is_ready(limit):
    program = "import liarsarena as la; la.play(la.liars_bar_v0(num_players=2), ['nash', 'nash'])"
    python("-c", program)  # Compiles the rules.
    limit("Import to the end of a game between two `nash` agents", lambda: python("-c", program), seconds=1)


@pytest.mark.skipif("LIARSARENA_TEST_DATA" not in os.environ, reason="needs the real games")
def test_stats_command(limit):
    games = f"{os.environ['LIARSARENA_TEST_DATA']}/liars-bar-llm"
    limit("`liarsarena stats`: 40 real games", lambda: python("-m", "liarsarena", "stats", games), seconds=5)
