"""Writes each episode to disk as it is played."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from liarsarena.core.events import Event, Feed
from liarsarena.core.files import expanded
from liarsarena.core.moves import Action
from liarsarena.records.episode import Header
from liarsarena.records.jsonl import RecordWriter, episode_path
from liarsarena.wrappers.base import Wrapper


class _Take(NamedTuple):
    """The episode being recorded."""

    writer: RecordWriter
    news: Feed
    agents: list[str]
    """The game's own list, which each reset replaces."""


class Recorder(Wrapper):
    """Records every episode in a new file in `folder`, and never touches a file that is already there.

    `reset` takes four more options: `players` (names by seat), `episode` (its number), `tags` (kept in the header) and
    `resume`, with which an unfinished `episode` is played again from its start and carried on in the same file.
    A clone, copy or pickle is of the game alone, and records nothing.
    """

    def __init__(self, env: Any, folder: str | PathLike[str], players: Sequence[str] | None = None) -> None:
        super().__init__(env)
        self.folder = expanded(folder).absolute()
        self.path: Path | None = None
        """The latest episode's file."""
        self._game = env.unwrapped
        self._settings = self._game.settings.model_dump(mode="json")
        self._players = None if players is None else self._checked(players)
        self._has_memory = hasattr(env, "reflections")
        # Our own games are tested to log only what loads again, and a check would slow each step.
        self._is_ours = type(self._game).__module__.startswith("liarsarena.envs.")
        self._take: _Take | None = None
        self._next_episode = 0
        self.folder.mkdir(parents=True, exist_ok=True)

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        options = options or {}
        header = Header(
            game=self._game.game,
            episode=options.get("episode", self._next_episode),
            players=self._players or self._checked(options.get("players", self._game.possible_agents)),
            settings=self._settings,
            options={name: options[name] for name in self._game.option_names if name in options},
            tags=options.get("tags", {}),
        )
        resume = "episode" in options and bool(options.get("resume"))
        if "episode" in options and not resume and episode_path(self.folder, header.episode).exists():
            raise FileExistsError(f"{episode_path(self.folder, header.episode)} is already recorded")
        self._wrap_up()
        news = self._game.follow()
        try:
            self.env.reset(seed=seed, options=options)
            self.stop()
            header.seed = self._game.episode_seed
            writer = self._new_file(header, is_numbered="episode" in options, resume=resume)
        except BaseException:
            news.close()
            raise
        self._take = _Take(writer, news, self._game.agents)
        self._game.logs_every_decision = True
        self.path, self._next_episode = writer.path, header.episode + 1
        self._record()

    def step(self, action: Action | None) -> None:
        take, game = self._take, self._game
        if take and take.agents is game.agents:
            self.env.step(action)
            self._write(take)
        elif game.agents and not game.is_over:
            self.stop()
            raise RuntimeError("this episode is not being recorded: call reset() on the Recorder")
        else:
            self.env.step(action)

    def remember(self, answers: Mapping[str, Any]) -> None:
        self.env.remember(answers)
        self._record()

    def ahead(self) -> Iterator[Event]:
        """The events of a resumed episode that are on record, and that play has not yet reached."""
        return self._take.writer.ahead() if self._take else iter(())

    def close(self) -> None:
        self._wrap_up()
        self.stop()
        self.env.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return copy.copy, (self._game.clone(),)

    def stop(self) -> None:
        """Record no more of this episode."""
        if self._take:
            self._take.writer.close()
            self._take.news.close()
            self._take, self._game.logs_every_decision = None, False

    def _new_file(self, header: Header, is_numbered: bool, resume: bool) -> RecordWriter:
        while True:
            try:
                return RecordWriter(episode_path(self.folder, header.episode), header, resume)
            except FileExistsError:
                if is_numbered:
                    raise
                header.episode += 1

    def _wrap_up(self) -> None:
        """Record what is left. A game that was played out keeps its result, though nobody looked back on it."""
        self._record()
        while self._take and self._game.is_over:
            self.remember({})

    def _record(self) -> None:
        if self._take and self._take.agents is self._game.agents:
            self._write(self._take)
        else:
            self.stop()  # The game may have been reset behind our back.

    def _write(self, take: _Take) -> None:
        try:
            events = take.news()
            if not self._is_ours:
                take.writer.check(events)
            take.writer.write(events)
            if self._game.is_over and not (self._has_memory and self.env.is_reflecting):
                take.writer.finish(self._game.outcome())
                self.stop()
        except BaseException:
            self.stop()  # Later events must not follow a gap.
            raise

    def _checked(self, players: Sequence[str]) -> list[str]:
        seats = len(self._game.possible_agents)
        if isinstance(players, str) or len(players) != seats or len(set(players)) != seats:
            raise ValueError(f"players must be {seats} different names, one for each seat, not {players!r}")
        return list(players)
