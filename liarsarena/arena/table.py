"""Playing one fixture, from its start or from where its record ends."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from liarsarena.arena.config import ArenaConfig, CodePlayer
from liarsarena.arena.schedule import Fixture
from liarsarena.arena.tally import Result
from liarsarena.core.agent import Agent, Decision, Notes, Reflection
from liarsarena.core.events import DECISION, NOTE, REFLECTION, Event, decided
from liarsarena.core.loop import play
from liarsarena.core.moves import Action, Choice
from liarsarena.core.registry import make_agent
from liarsarena.wrappers.lifetime import Consolidation, Lifetime, written
from liarsarena.wrappers.memory import Memory
from liarsarena.wrappers.recorder import Recorder

Listener = Callable[[str, str], None]
"""Hears each decision's player and source, and may raise to stop the episode."""


@dataclass(frozen=True)
class Table:
    """What every episode of a tournament shares. It travels to other processes, so it holds no client and no key."""

    config: ArenaConfig
    start: Lifetime
    """The lifetime store before the first episode."""
    entrants: Sequence[dict[str, Any]]
    """What the records say of each player."""
    consolidate: Consolidation
    tags: Mapping[str, Any]
    """For every record's header."""

    def play_chain(
        self,
        chain: Sequence[Fixture],
        folder: Path,
        finished: Mapping[int, Result] = {},
        model: Callable[[str, Fixture], Agent] | None = None,
        listener: Listener | None = None,
    ) -> Iterator[tuple[Fixture, Result]]:
        """Play in order those fixtures that are not `finished`, each with the memory of all before it."""
        lifetime = self.start.model_copy(deep=True) if self.config.memory.seeding != "past" else self.start
        for fixture in chain:
            if result := finished.get(fixture.episode):
                lifetime.learn(self.config.game, fixture.seed, result.notes, self.consolidate)
            else:
                yield fixture, self._play(fixture, folder, lifetime, model, listener)

    def _play(
        self,
        fixture: Fixture,
        folder: Path,
        lifetime: Lifetime,
        model: Callable[[str, Fixture], Agent] | None,
        listener: Listener | None,
    ) -> Result:
        config, memory = self.config, self.config.memory
        names = [self.entrants[index]["name"] for index in fixture.players]
        # New agents for each episode, so that no result depends on which worker played what before.
        agents: list[Any] = [
            make_agent(player.agent, config.game) if isinstance(player, CodePlayer) else model and model(name, fixture)
            for name, player in zip(names, (config.players[index] for index in fixture.players), strict=True)
        ]
        remembering = [seat for seat, agent in enumerate(agents) if uses_memory(agent)]
        game: Any = config.make_env()
        if remembering:
            limits = {"notebook_limit": memory.notebook_limit, "recent_events": memory.recent_events}
            game = Memory(game, memory.seeding, lifetime, consolidate=self.consolidate, **limits)
        env = Recorder(game, folder)
        tags = {"deal": fixture.deal, "rotation": fixture.rotation, "seeding": memory.seeding, **self.tags}
        options = {"episode": fixture.episode, "resume": True, "players": names, "remembering": remembering}
        options["tags"] = tags | {"entrants": [self.entrants[index] for index in fixture.players]}
        seats = [_Seat(agent, name, env, listener) for agent, name in zip(agents, names, strict=True)]
        try:
            outcome = play(env, seats, fixture.seed, options)
        finally:
            env.stop()  # After an error the game may be in mid-step, so nothing more of it is written.
            env.close()
        return Result(outcome, {names[seat]: game.notes(seat) for seat in remembering})


def uses_memory(agent: Any) -> bool:
    """Our scripted agents do not, and play faster without. Any other agent does, unless it says not."""
    is_ours = type(agent).__module__.startswith("liarsarena.baselines.")
    return getattr(agent, "uses_memory", hasattr(agent, "reflect") or not is_ours)


class _Seat:
    """Gives the recorded answers as long as there are any, and then the agent's."""

    def __init__(self, agent: Any, name: str, recorder: Recorder, listener: Listener | None) -> None:
        self._agent, self.name, self._recorder, self._listener = agent, name, recorder, listener
        self.is_remote = getattr(agent, "is_remote", False)
        if hasattr(agent, "reflect"):
            self.reflect = self._reflect

    def act(self, decision: Decision) -> Action:
        recorded = next((event for event in self._recorder.ahead() if event.kind == DECISION), None)
        action = decided(recorded) if recorded else self._agent.act(decision)
        if self._listener:
            self._listener(self.name, action.source if isinstance(action, Choice) else "agent")
        return action

    def _reflect(self, reflection: Reflection) -> Notes | str | None:
        own: list[Event] = []
        for event in self._recorder.ahead():
            if event.kind not in (NOTE, REFLECTION):
                break
            if event.seat == reflection.seat and event.kind == NOTE:
                own.append(event)
            elif event.seat == reflection.seat:
                notes = written(own, reflection.seat, reflection.names)
                return Notes(notes.notebook, notes.opinions, tuple(event.data["trace"]))
        return self._agent.reflect(reflection)
