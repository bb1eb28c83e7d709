"""`LIARSARENA_SLOW=1 pytest -s` on this file prints the figures in docs/training.md."""

from pathlib import Path

import numpy as np
import pytest

import liarsarena as la
from liarsarena.baselines import rl
from liarsarena.baselines.matches import measure
from liarsarena.baselines.rl.liars_bar_stakes import OUT, shot_table
from liarsarena.core.registry import make_agent
from tests.support import SLOW, scaled, walk

POKER = ("random", "calling", "tight", "loose", "equity")
CASH = {"cash": True, "blinds": (5, 10), "max_hands": 20}


@pytest.mark.parametrize("rival", POKER)
@pytest.mark.parametrize(("name", "seats"), [("ppo_heads_up", 2), ("ppo", 7)])
def test_the_holdem_agents_beat_every_scripted_one(name, seats, rival):
    result = measure(name, "poker", rival, scaled(1000, 50_000), seed=2027, num_players=seats, **CASH)
    print(f"\n{name} against {rival}: {result.mean * 5:+.0f} ± {result.margin * 5:.0f} milli-big-blinds a hand")
    assert (result.low if SLOW else result.high) > 0


@pytest.mark.parametrize("rival", ["random", "honest", "bluffer", "counter", "nash"])
def test_the_liars_bar_agent_beats_every_scripted_one(rival):
    result = measure("ppo", "liars_bar", rival, scaled(200, 200_000), seed=2027)
    print(f"\nppo against {rival}: wins {0.25 + 0.75 * result.mean:.2%} ± {0.75 * result.margin:.2%}")
    assert (result.low if SLOW else result.high) > 0


def test_each_is_under_two_megabytes():
    sizes = [path.stat().st_size for path in Path(rl.__file__).parent.glob("*.npz")]
    assert len(sizes) == 3
    assert max(sizes) < 2_000_000


def test_naming_its_bets_makes_the_moves_that_its_action_indices_would():
    agent, env = make_agent("ppo", "poker"), la.poker_v0(stacks=[45, 300, 1000])
    for seed in range(20):
        for turn, _ in enumerate(walk(env, seed)):
            if not env.is_over:
                decision = env.decision(turn)
                assert env.resolve(agent.act(decision)) == env.resolve(super(type(agent), agent).act(decision))


def test_a_table_with_other_bet_sizes_is_not_measured_by_index():
    first, second = (
        measure("ppo", "poker", ["tight"], 10, max_hands=3, bet_sizes=sizes) for sizes in ([1, 2, 3, 4, 5, 6], [])
    )
    assert first == second
    assert first.margin > 0


def test_the_cost_of_a_shot():
    # On its last chamber each seat dies for certain, from an even chance.
    assert shot_table(2)[5, 5].tolist() == [[-0.5, 0.5], [0.5, -0.5]]
    # With one chamber against two, the first seat wins 1/2 * (1/2 + 1/2 * 1/2) = 3/8 of the time.
    assert shot_table(2)[5, 4, 0].tolist() == [-3 / 8, 3 / 8]
    np.testing.assert_allclose(shot_table(4)[1, OUT, 3, OUT, ::2, ::2], shot_table(2)[1, 3], atol=1e-6)
    np.testing.assert_allclose(shot_table(4).sum(-1), 0, atol=1e-6)


def test_a_checkpoint_may_be_given_as_a_path():
    path, table = Path(rl.__file__).with_name("liars_bar.npz"), {"num_players": 2}
    assert measure(path, "liars_bar", path, 50, **table) == measure("ppo", "liars_bar", "ppo", 50, **table)
    assert la.play(la.liars_bar_v0(**table), [path, path], 0) == la.play(la.liars_bar_v0(**table), ["ppo"] * 2, 0)
