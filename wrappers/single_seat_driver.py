"""The kernel that steps one seat at many tables, and plays the scripted opponents itself.

A module of scripted players has one compiled function, which returns an action and its detail:

    choose(table, state, style, observation, seed)

An agent opts in with the class attributes `style`, and `players`, which is that module's name, or with
`is_uniform`.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from liarsarena.core.bits import nth, size
from liarsarena.core.drivers import MAX_EMPTY_EPISODES, PLAY, RESUME, START, write_mask
from liarsarena.core.jit import inline, source_digest, threaded_kernel
from liarsarena.core.kernel_state import BETWEEN_ROUNDS, TERMINATED, TRUNCATED, Array, Record
from liarsarena.core.streams import GOLDEN, next_seed, open_stream, scramble

# Styles that every game has. The kernel stops at an ASKED seat, for Python to answer.
UNIFORM, ASKED = -1, -2
WAIT = -1
"""In place of the learner's action: look at the table again, and change nothing."""

PROGRESS = np.dtype([("stream", "i8"), ("episodes_ended", "i8"), ("pays", "?")], align=True)
"""The opponents' randomness, how many episodes ended since the learner acted, and whether its step is still unpaid."""
_OPPONENTS_STREAM = -2


def style_of(agent: Any) -> int | None:
    """How the kernel plays this agent, or None if it needs a Decision for each move."""
    for kind in type(agent).__mro__:
        if vars(kind).get("is_uniform"):
            return UNIFORM
        if "style" in vars(kind) and isinstance(getattr(agent, "players", None), str):
            return agent.style
        if "weights" in vars(kind) or "batch" in vars(kind):
            return ASKED if hasattr(agent, "batch") else None
        if {"act", "weigh"} & vars(kind).keys():
            break
    return None


@inline
def choose(table: Record, state: Record, style: int, observation: Array, seed: int) -> tuple[int, int]:
    """The UNIFORM style."""
    return nth(state.legal, seed % size(state.legal)), 0


@cache
def seat_driver(game: Any, players: Any) -> Callable[..., bool]:
    """A kernel that plays each state on to an ASKED seat, and says whether all reached one.

    PLAY makes the learner's `actions`, and RESUME those of the opponents that were asked. `seeds` come back for them.
    """

    def drive_seat(
        tables: Array,
        states: Array,
        logs: Array,
        script: Array,
        styles: Array,
        progresses: Array,
        legal: Array,
        observations: Array,
        masks: Array,
        seats: Array,
        seeds: Array,
        rewards: Array,
        terminated: Array,
        truncated: Array,
        finals: Array,
        learner: int,
        actions: Array,
        command: int,
        begin: int,
        end: int,
    ) -> bool:
        table, log = tables[0], logs[0]
        for index in range(begin, end):
            state, progress, seen = states[index], progresses[index], observations[index]
            if command == PLAY and actions[index] == WAIT:
                game.observe(table, state, learner, seen)
                seats[index] = learner
                continue
            if command != RESUME:
                progress.episodes_ended, progress.pays = 0, command != START
            elif state.actor == learner:
                continue
            if command == START:
                progress.stream = open_stream(state.seed, _OPPONENTS_STREAM)
                game.start(table, state, script)
            action, detail = actions[index], 0
            while True:
                if state.actor >= 0:
                    game.play(table, state, log, action, detail)
                while state.actor < 0:
                    if state.actor != BETWEEN_ROUNDS:
                        if progress.pays:
                            terminated[index], truncated[index] = state.actor == TERMINATED, state.actor == TRUNCATED
                            game.observe(table, state, learner, finals[index])
                            rewards[index], state.unpaid[learner], progress.pays = state.unpaid[learner], 0, False
                        progress.episodes_ended += 1
                        if progress.episodes_ended > MAX_EMPTY_EPISODES:
                            return False
                        state.seed = next_seed(state.seed)
                        game.start(table, state, script)
                    game.start_round(table, state, log, script)
                state.legal, style = game.legal_actions(table, state), styles[state.actor]
                progress.stream += GOLDEN
                seed = scramble(progress.stream) & (2**63 - 1)
                if style == UNIFORM:
                    action, detail = choose(table, state, style, seen, seed)
                    continue
                game.observe(table, state, state.actor, seen)
                if style == ASKED:
                    break
                action, detail = players.choose(table, state, style, seen, seed)
            seats[index], seeds[index], legal[index] = state.actor, seed, state.legal
            write_mask(state.legal, masks[index])
            if state.actor == learner and progress.pays:
                rewards[index], state.unpaid[learner] = state.unpaid[learner], 0
        return True

    drive_seat.__qualname__ += source_digest(players.__name__)
    return threaded_kernel(drive_seat, uses=game.__name__)
