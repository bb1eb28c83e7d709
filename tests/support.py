"""What tests of several games share."""

import os
import random
from importlib import import_module
from importlib.util import find_spec

import pytest

import liarsarena as la
from liarsarena.core.kernel_env import KernelEnv
from liarsarena.core.registry import game_type

SLOW = os.environ.get("LIARSARENA_SLOW") == "1"


def scaled(quick, full):
    """The size of a check: a seeded slice as a rule, and all of it under `make slow`."""
    return full if SLOW else quick


def is_compiled(game):
    return issubclass(game_type(game), KernelEnv)


def steps(game, count):
    """How many steps or games a check takes. A step of an outside engine costs a thousand compiled ones."""
    return count if is_compiled(game) else -(-count // 8)


def _case(game, *rest):
    needs_engine = pytest.mark.skipif(game == "magic" and not find_spec("phase"), reason="install the extra `magic`")
    return pytest.param(game, *rest, marks=needs_engine)


def games():
    """Each registered game as a test parameter, which skips where the game's extra is not installed."""
    return [_case(game) for game in la.games()]


def tables(compiled_only=False):
    """(game, settings) for each registered game, at its defaults and at the settings in tests/GAME/tables.py."""
    cases = [
        (game, settings)
        for game in la.games()
        for settings in [{}] * (SLOW or is_compiled(game)) + import_module(f"tests.{game}.tables").TABLES
    ]
    return [case for case in cases if is_compiled(case[0])] if compiled_only else [_case(*case) for case in cases]


def random_action(env, rng):
    """Mostly an action index, and sometimes a listed move at any size."""
    if rng.random() < 0.7:
        return int(rng.choice(env.observe(env.agent_selection)["action_mask"].nonzero()[0]))
    move = rng.choice(env.legal_moves())
    if move.min_amount is None:
        return move
    return la.Move(move.name, rng.randint(move.min_amount, move.max_amount), move.objects)


def walk(env, seed, limit=10**9):
    """Play an episode at random, yielding before each decision and once at the end."""
    rng = random.Random(seed)
    env.reset(seed=seed)
    for _ in range(limit):
        yield env
        if env.is_over:
            return
        env.step(random_action(env, rng))


def knowledge(env, agent):
    """All that a seat is handed, in a form that compares."""
    seen = env.observe(agent)
    moves = [repr(move) for move in env.legal_moves()] if agent == env.agent_selection else None
    view = env.view(agent)
    return view, str(view), seen["observation"].tolist(), seen["action_mask"].tolist(), env.events(agent), moves


def future(env, seed, limit=300):
    """What every seat comes to see when a clone plays on at random, and the deal after that."""
    env, rng = env.clone(), random.Random(seed)
    for _ in range(limit):
        if env.is_over:
            break
        env.step(random_action(env, rng))
    seen = [knowledge(env, agent) for agent in env.possible_agents], env.outcome()
    env.reset()
    return seen, [env.events(agent) for agent in env.possible_agents]
