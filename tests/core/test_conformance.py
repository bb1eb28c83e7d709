"""The contract that every registered game keeps."""

import copy
import pickle
import random

import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, render_test, seed_test

import liarsarena as la
from tests.support import future, knowledge, random_action, scaled, steps, tables, walk

pytestmark = pytest.mark.parametrize(("game", "settings"), tables(), ids=str)


@pytest.mark.filterwarnings("ignore::UserWarning")  # PettingZoo warns of any dict observation that is not its own.
def test_pettingzoo_accepts_it(game, settings, capsys):
    api_test(la.make(game, **settings), num_cycles=300)
    seed_test(lambda: la.make(game, **settings), num_cycles=100)
    render_test(lambda render_mode: la.make(game, render_mode=render_mode, **settings))
    assert "You are player_" in capsys.readouterr().out


def test_pettingzoo_makes_it_by_name(game, settings):
    assert pettingzoo.make("aec", f"liarsarena/{game}-v0", **settings).settings == la.make(game, **settings).settings


def test_all_seats_end_together_and_rewards_add_up(game, settings):
    env, rng = la.make(game, **settings), random.Random(0)
    for seed in range(steps(game, scaled(5, 50))):
        env.reset(seed=seed)
        gathered = dict.fromkeys(env.agents, 0)
        for agent in env.agent_iter():
            _, reward, terminated, truncated, _ = env.last()
            gathered[agent] += reward
            assert len({env.terminations[other] or env.truncations[other] for other in env.agents}) == 1
            env.step(None if terminated or truncated else random_action(env, rng))
        assert tuple(gathered.values()) == env.outcome().rewards
        assert sum(gathered.values()) == pytest.approx(0)


def test_every_seat_can_be_observed_at_any_time(game, settings):
    for env in walk(la.make(game, **settings), 1, limit=60):
        before = knowledge(env, env.agent_selection)
        for agent in env.possible_agents:
            seen = env.observe(agent)
            assert env.observation_space(agent).contains(seen)
            assert seen["action_mask"].any() == (agent == env.agent_selection and not env.is_over)
        assert knowledge(env, env.agent_selection) == before
        np.testing.assert_equal(env.last()[0], env.observe(env.agent_selection))


def test_an_observation_is_never_overwritten(game, settings):
    kept = [(seen := env.last()[0], copy.deepcopy(seen)) for env in walk(la.make(game, **settings), 2, limit=60)]
    for seen, then in kept:
        np.testing.assert_equal(seen, then)


def test_what_is_offered_steps_and_the_rest_changes_nothing(game, settings):
    for env in walk(la.make(game, **settings), 3, limit=steps(game, 40)):
        if env.is_over:
            break
        agent, mask = env.agent_selection, env.last()[0]["action_mask"]
        before = knowledge(env, agent), env.last()[1:]
        masked = np.flatnonzero(mask == 0)[:50].tolist()
        for bad in [*masked, -1, len(mask), 2**70, 1.0, True, None, "fold", la.Move("dance"), la.Choice(-1, "why")]:
            with pytest.raises(la.IllegalMove):
                env.step(bad)
        assert (knowledge(env, agent), env.last()[1:]) == before
        meanings = [env.resolve(action) for action in mask.nonzero()[0]]
        assert len(set(meanings)) == len(meanings)
        for move in [*meanings[:12], *env.legal_moves()[:12]]:
            assert mask[move.id]
            env.clone().step(move)


def test_an_index_and_its_move_do_the_same(game, settings):
    by_index, by_move, rng = la.make(game, **settings), la.make(game, **settings), random.Random(4)
    by_index.reset(seed=4)
    by_move.reset(seed=4)
    for _ in range(200):
        if by_index.is_over:
            break
        action = rng.choice(by_index.last()[0]["action_mask"].nonzero()[0])
        by_move.step(by_move.resolve(action))
        by_index.step(action)
        np.testing.assert_equal(by_move.last(), by_index.last())
        assert by_move.rewards == by_index.rewards
    assert by_move.events("player_0") == by_index.events("player_0")


@pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env)), lambda env: env.clone()]
)
def test_a_copy_has_the_same_future_and_leaves_the_original_alone(game, settings, duplicate):
    *_, env = walk(la.make(game, **settings), 5, limit=2)
    before, twin = future(env, 0), duplicate(env)
    assert future(twin, 0) == before
    for _ in walk(twin, 6, limit=30):
        pass
    assert future(env, 0) == before


def test_a_seed_gives_the_same_game_on_a_used_env(game, settings):
    used, new, bystander = (la.make(game, **settings) for _ in range(3))
    bystander.reset(seed=9)
    undisturbed = future(bystander, 0)
    for _ in walk(used, 7, limit=30):
        pass
    used.reset(seed=1)
    new.reset(seed=1)
    assert future(used, 0) == future(new, 0) != undisturbed == future(bystander, 0)
    used.reset()
    new.reset(seed=used.episode_seed)
    assert future(used, 0) == future(new, 0)


def test_the_rules_and_every_event_can_be_read(game, settings):
    *_, env = walk(la.make(game, **settings), 8, limit=300)
    assert len(env.rules()) > 500
    for event in env.events("player_0"):
        if event.kind not in env.asides:
            assert env.narrate(event, env.possible_agents).strip()
