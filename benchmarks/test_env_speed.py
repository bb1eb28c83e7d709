"""Hold'em against OpenSpiel and others."""

import os
from random import random
from typing import Any

import numpy as np
import pytest

import liarsarena as la
from benchmarks.loops import Work, aec_loop, open_spiel, python, vector_loop
from liarsarena.core.threads import thread_count


def holdem(seats: int, hands: int = 1) -> dict[str, Any]:
    """Every hand starts at 100 big blinds."""
    return {"num_players": seats, "stacks": 200, "blinds": (1, 2), "max_hands": hands, "cash": True}


def pokers(seats: int) -> Work:
    """pokers has no observation, so this builds a small one: the cards, the pot and each seat's chips."""
    engine = pytest.importorskip("pokers")

    def work() -> int:
        steps = 0
        for seed in range(100):
            state = engine.State.from_seed(n_players=seats, button=0, sb=1, bb=2, stake=200, seed=seed)
            while not state.final_state and state.status == engine.StateStatus.Ok:
                players, tensor = state.players_state, np.zeros(105 + seats, np.float32)
                for card in players[state.current_player].hand:
                    tensor[4 * int(card.rank) + int(card.suit)] = 1
                for card in state.public_cards:
                    tensor[52 + 4 * int(card.rank) + int(card.suit)] = 1
                tensor[104:] = [state.pot, *(player.stake for player in players)]
                legal = state.legal_actions
                state = state.apply_action(engine.Action(legal[int(random() * len(legal))], 2))
                steps += 1
        return steps

    return work


@pytest.mark.parametrize("seats", [2, 6])
def test_aec_hands(race, seats):
    ours = aec_loop(la.poker_v0(**holdem(seats)))
    race(f"Hold'em, AEC loop, {seats} seats", ours, open_spiel(seats), peer="OpenSpiel", target=2, unit="steps")


@pytest.mark.parametrize("seats", [2, 6])
def test_aec_sessions(race, seats):
    ours, work = aec_loop(la.poker_v0(**holdem(seats, 20)), 5), f"Hold'em, AEC loop, {seats} seats, 20-hand sessions"
    race(work, ours, open_spiel(seats), peer="OpenSpiel", target=2.5, unit="steps")


@pytest.mark.parametrize("hands", [1, 20])
def test_recorded(race, hands, tmp_path):
    ours = aec_loop(la.wrappers.Recorder(la.poker_v0(**holdem(6, hands)), tmp_path), 100 // hands)
    work = f"Hold'em, recorded AEC loop, 6 seats, {hands}-hand episodes"
    race(work, ours, open_spiel(6), peer="OpenSpiel, unrecorded", target=1, unit="steps")


def test_aec_against_pokers(race):
    ours = aec_loop(la.poker_v0(**holdem(6)))
    race("Hold'em, AEC loop, 6 seats", ours, pokers(6), peer="pokers", target=None, unit="steps")


@pytest.mark.parametrize(("seats", "target"), [(2, 55), (6, 40)])
def test_vector(race, seats, target):
    ours, work = vector_loop(la.make_vec("poker", 1024, **holdem(seats))), f"Hold'em, 1,024 envs, {seats} seats"
    race(work, ours, open_spiel(seats), peer="OpenSpiel", target=target, unit="steps")


@pytest.mark.skipif(thread_count(None) < 2, reason="needs two cores")
@pytest.mark.parametrize("seats", [2, 6])
def test_vector_threads(race, seats):
    two, one = (vector_loop(la.make_vec("poker", 4096, threads=threads, **holdem(seats))) for threads in (2, 1))
    work = f"Hold'em, 4,096 envs, {seats} seats, two threads"
    race(work, two, one, peer="one thread", target=1.4, unit="steps", wall=True)


FIRST_STEP = "import liarsarena; env = liarsarena.poker_v0(); env.reset(); env.last(); env.step(1)"


def test_first_start(limit, tmp_path):
    work = "Import to first step, the first time"
    limit(work, lambda: python("-c", FIRST_STEP, NUMBA_CACHE_DIR=str(tmp_path)), seconds=20, rounds=1)


def test_cached_start(limit):
    limit("Import to first step, cached", lambda: python("-c", FIRST_STEP), seconds=1.5)


def test_help(limit):
    limit("`liarsarena --help`", lambda: python("-m", "liarsarena", "--help"), seconds=0.3)


def test_run_command(limit, tmp_path_factory):
    def run() -> None:
        python("-m", "liarsarena", "run", "--out", tmp_path_factory.mktemp("run"))

    limit("`liarsarena run`: 50 recorded sessions", run, seconds=5)


@pytest.mark.skipif("LIARSARENA_TEST_DATA" not in os.environ, reason="needs the real hands")
def test_verify_command(limit):
    hands = f"{os.environ['LIARSARENA_TEST_DATA']}/phh"
    limit("`liarsarena verify`: 7,986 real hands", lambda: python("-m", "liarsarena", "verify", hands), seconds=5)
