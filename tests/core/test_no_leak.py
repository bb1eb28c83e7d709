"""What a seat is handed depends only on what it may know, and `resample` keeps nothing else."""

import gc
import pickle
import random
import types

import pytest

import liarsarena as la
from liarsarena.core.env import GameEnv
from tests.support import future, knowledge, random_action, scaled, steps, tables, walk

pytestmark = pytest.mark.parametrize(("game", "settings"), tables(), ids=str)


def test_resample_changes_nothing_that_the_seat_is_handed(game, settings):
    for seed in range(steps(game, scaled(2, 40))):
        for env in walk(la.make(game, **settings), seed, limit=steps(game, 50)):
            for agent in env.possible_agents:
                twin = env.resample(agent, seed=seed)
                assert knowledge(twin, agent) == knowledge(env, agent)
                assert (twin.agent_selection, twin.last()[1:]) == (env.agent_selection, env.last()[1:])


def test_states_that_a_seat_cannot_tell_apart_resample_alike(game, settings):
    rng, hidden_things_moved = random.Random(0), False
    for seed in range(steps(game, scaled(2, 40))):
        for env in walk(la.make(game, **settings), seed, limit=steps(game, 30)):
            agent = rng.choice(env.possible_agents)
            lookalike = env.resample(agent, seed=rng.randrange(10**9))
            hidden_things_moved = hidden_things_moved or future(lookalike, 0) != future(env, 0)
            one, other = env.resample(agent, seed=1), lookalike.resample(agent, seed=1)
            assert [knowledge(one, seat) for seat in env.possible_agents] == [
                knowledge(other, seat) for seat in env.possible_agents
            ]
            assert future(one, 0, limit=20) == future(other, 0, limit=20)
            if hasattr(one, "_state"):
                assert one._state.tobytes() == other._state.tobytes()
                assert one._observation.tobytes() == other._observation.tobytes()
    assert hidden_things_moved


def test_the_episodes_own_seed_does_not_bring_the_truth_back(game, settings):
    env = la.make(game, **settings)
    env.reset(seed=3)
    assert future(env.resample("player_0", seed=3), 0) != future(env, 0)


def test_reasoning_reaches_its_owner_alone(game, settings):
    env = la.make(game, **settings)
    env.reset(seed=0)
    owner = env.agent_selection
    env.step(la.Choice(random_action(env, random.Random(0)), reasoning="SECRET", trace=({"prompt": "SECRET"},)))
    for agent in env.possible_agents:
        assert ("SECRET" in repr(knowledge(env, agent))) == (agent == owner)
        assert (b"SECRET" in pickle.dumps(env.resample(agent, seed=0))) == (agent == owner)


def test_a_decision_holds_no_way_to_the_game(game, settings):
    env = la.make(game, **settings)
    env.reset(seed=0)
    waiting, seen = [env.decision()], set()
    while waiting:
        thing = waiting.pop()
        if id(thing) not in seen and not isinstance(thing, type | types.ModuleType):
            seen.add(id(thing))
            assert not isinstance(thing, GameEnv)
            assert getattr(thing, "base", None) is None, "an array that is a window on something larger"
            waiting += gc.get_referents(thing)
