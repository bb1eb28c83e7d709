"""The one loop that seats agents at a game."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from os import PathLike
from traceback import walk_tb
from typing import Any

from liarsarena.core.agent import Agent, Decision
from liarsarena.core.env import GameEnv, Outcome
from liarsarena.core.registry import make_agent
from liarsarena.core.seeds import derive_seed


def play(
    env: GameEnv, agents: Sequence[Agent | str], seed: int | None = None, options: Mapping[str, Any] | None = None
) -> Outcome:
    """Play one episode, with an agent or a registered name for each seat. `options` go to `reset`."""
    if isinstance(agents, str) or len(agents) != len(env.possible_agents):
        raise ValueError(f"the table has {len(env.possible_agents)} seats: give a list with one agent for each")
    players = [checked_agent(agent, env.game) for agent in agents]
    options = {"players": distinct_names(map(agent_name, agents)), **(options or {})}
    env.reset(seed=seed, options=options)
    seated = dict(zip(env.possible_agents, players, strict=True))
    episode_seed, turns = env.episode_seed, Counter[str]()
    has_memory = hasattr(env, "reflections")
    for agent in env.agent_iter():
        if has_memory:
            let_reflect(env, seated)
        if env.is_over:
            env.step(None)
        else:
            turns[agent] += 1
            decision = env.decision(derive_seed(episode_seed, agent, turns[agent]))
            try:
                env.step(seated[agent].act(decision))
            except Exception as error:
                error.add_note(_blame(error, options["players"][decision.view.seat], decision))
                raise
    return env.outcome()


def checked_agent(agent: Agent | str, game: str) -> Agent:
    """The agent itself, or a new one of that name."""
    player = make_agent(str(agent), game) if isinstance(agent, str | PathLike) else agent
    if isinstance(player, type) or not callable(getattr(player, "act", None)):
        raise ValueError(f"an agent is a name or an object with an act(decision) method, not {player!r}")
    return player


def _blame(error: Exception, player: str, decision: Decision) -> str:
    """Whose turn it was, and the line that failed if it is not ours."""
    frame, line = list(walk_tb(error.__traceback__))[-1]
    is_ours = frame.f_globals.get("__name__", "").startswith("liarsarena.")
    place = "" if is_ours else f", at {frame.f_code.co_filename}:{line}"
    return f"on the turn of {player} in {decision.game.round_name} {decision.view.round}{place}"


def let_reflect(env: Any, seated: Mapping[str, Any]) -> None:
    """Let the agents look back on each round that has ended. Those that only wait for a server do so together."""
    while env.is_reflecting:
        due = env.reflections([seat for seat, agent in seated.items() if hasattr(agent, "reflect")])
        waiting = [seat for seat in due if getattr(seated[seat], "is_remote", False)]
        with ThreadPoolExecutor(len(seated)) as pool:
            started = {seat: pool.submit(seated[seat].reflect, due[seat]) for seat in waiting[1:]}
            answers = {seat: seated[seat].reflect(due[seat]) for seat in due if seat not in started}
        env.remember(answers | {seat: future.result() for seat, future in started.items()})


def distinct_names(names: Iterable[str]) -> list[str]:
    """The names in order, with a number after each repeat: tight, tight-2."""
    taken: list[str] = []
    for name in names:
        candidate, copy = name, 1
        while candidate in taken:
            copy += 1
            candidate = f"{name}-{copy}"
        taken.append(candidate)
    return taken


def agent_name(agent: Agent | str) -> str:
    return str(agent) if isinstance(agent, str | PathLike) else str(getattr(agent, "name", type(agent).__name__))
