"""The kernels that step one state, or many, through any compiled game.

A game is a module of compiled functions over a `table` of settings, a `state` and a `log`:

    start(table, state, script)                 set up an episode from `state.seed`, before its first round
    start_round(table, state, log, script)      deal, and play on to the first decision
    play(table, state, log, action, detail)     make a legal move; `detail` is 0, or refines the action
    legal_actions(table, state)                 the set of action indices open to `state.actor`
    observe(table, state, seat, observation)    write every feature

Each leaves `state.actor` as a seat, BETWEEN_ROUNDS, TERMINATED or TRUNCATED.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from liarsarena.core.bits import has, nth, size
from liarsarena.core.jit import inline, kernel, threaded_kernel
from liarsarena.core.kernel_state import (
    BETWEEN_ROUNDS,
    LOG_ENTRIES,
    LOG_HEADROOM,
    TERMINATED,
    TRUNCATED,
    Array,
    Record,
)
from liarsarena.core.streams import below, next_seed, open_stream

# Commands.
PLAY, START, START_NEXT, RESUME = range(4)
AT_RESET = -1
"""The `detail` of a START or START_NEXT, and of each RESUME that continues one."""
# Answers, beside the values of `state.actor`.
REFUSED = -4
LOG_FULL = -5

MAX_EMPTY_EPISODES = 1000


@inline
def write_mask(legal: int, mask: Array) -> None:
    for action in range(len(mask)):
        mask[action] = has(legal, action)


@inline
def _collect(state: Record, rewards: Array) -> None:
    for seat in range(len(rewards)):
        rewards[seat] = state.unpaid[seat]
        state.unpaid[seat] = 0
    state.owing = False


@cache
def single_driver(game: Any) -> Callable[..., tuple[int, bool]]:
    """A kernel that runs one command, and returns who acts next and whether it wrote `rewards`."""

    def drive(
        tables: Array,
        states: Array,
        logs: Array,
        script: Array,
        observation: Array,
        mask: Array,
        rewards: Array,
        command: int,
        argument: int,
        detail: int,
    ) -> tuple[int, bool]:
        table, state, log = tables[0], states[0], logs[0]
        if command == PLAY:
            if not (0 <= argument < len(mask) and has(state.legal, argument)):
                return REFUSED, False
            game.play(table, state, log, argument, detail)
        elif command != RESUME:
            state.seed = argument if command == START else next_seed(state.seed)
            state.owing = False
            for seat in range(len(rewards)):
                state.unpaid[seat] = 0
            log.count = 0
            game.start(table, state, script)
        while True:
            if log.count > LOG_ENTRIES - LOG_HEADROOM:
                return LOG_FULL, False
            if state.actor != BETWEEN_ROUNDS:
                break
            game.start_round(table, state, log, script)
        state.legal = 0
        if state.actor >= 0:
            state.legal = game.legal_actions(table, state)
            game.observe(table, state, state.actor, observation)
        write_mask(state.legal, mask)
        # What was won before the first decision waits for the first step, where trainers look for rewards.
        pays = state.owing and (state.actor < 0 or detail != AT_RESET)
        if pays:
            _collect(state, rewards)
        return state.actor, pays

    return kernel(drive, uses=game.__name__)


@cache
def observer(game: Any) -> Callable[..., None]:
    """A kernel that observes for any seat."""

    def observe(tables: Array, states: Array, seat: int, observation: Array) -> None:
        game.observe(tables[0], states[0], seat, observation)

    return kernel(observe, uses=game.__name__)


@cache
def batch_driver(game: Any) -> Callable[..., bool]:
    """A kernel that starts or steps the states from `begin` to `end`, and says whether all reached a decision.

    `rewards`, `terminated` and `truncated` come in as zeros.
    """

    def drive_batch(
        tables: Array,
        states: Array,
        logs: Array,
        script: Array,
        legal: Array,
        actions: Array,
        observations: Array,
        masks: Array,
        seats: Array,
        rewards: Array,
        terminated: Array,
        truncated: Array,
        command: int,
        begin: int,
        end: int,
    ) -> bool:
        table, log = tables[0], logs[0]
        for index in range(begin, end):
            state = states[index]
            if command == PLAY:
                game.play(table, state, log, actions[index], 0)
            else:
                game.start(table, state, script)
            ended = 0
            while state.actor < 0:
                if state.actor != BETWEEN_ROUNDS:
                    if command == PLAY and not ended:
                        terminated[index] = state.actor == TERMINATED
                        truncated[index] = state.actor == TRUNCATED
                        _collect(state, rewards[index])
                    # An episode with no decision in it is passed over, and its rewards wait for the next step.
                    ended += 1
                    if ended > MAX_EMPTY_EPISODES:
                        return False
                    state.seed = next_seed(state.seed)
                    game.start(table, state, script)
                game.start_round(table, state, log, script)
            if command == PLAY and not ended and state.owing:
                _collect(state, rewards[index])
            seats[index] = state.actor
            legal[index] = game.legal_actions(table, state)
            write_mask(legal[index], masks[index])
            game.observe(table, state, state.actor, observations[index])
        return True

    return threaded_kernel(drive_batch, uses=game.__name__)


@kernel
def first_illegal(legal: Array, actions: Array) -> int:
    """The first index whose action is not on offer, or -1."""
    for index in range(len(actions)):
        if not (0 <= actions[index] < 63 and has(legal[index], actions[index])):
            return index
    return -1


@kernel
def sample_legal(legal: Array, seed: int, draw: int, actions: Array) -> None:
    """Choose uniformly among each state's legal actions."""
    stream = open_stream(seed, draw)
    for index in range(len(legal)):
        passed, stream = below(stream, size(legal[index]))
        actions[index] = nth(legal[index], passed)
