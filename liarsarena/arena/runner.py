"""Playing a tournament, or what is left of one."""

import hashlib
import time
from collections import deque
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from os import PathLike
from typing import Any, TypeAlias

from liarsarena.arena import pools
from liarsarena.arena.config import CodePlayer, Config, parse_config
from liarsarena.arena.folder import FINISHED, LEDGER, claimed, default_folder, seed_for
from liarsarena.arena.models import Models
from liarsarena.arena.schedule import Fixture, schedule
from liarsarena.arena.table import Table, uses_memory
from liarsarena.arena.tally import Result, Tally
from liarsarena.core.agent import Notes
from liarsarena.core.events import DECISION
from liarsarena.core.files import expanded
from liarsarena.core.loop import checked_agent
from liarsarena.core.registry import is_checkpoint
from liarsarena.core.threads import thread_count
from liarsarena.llm.client import Model
from liarsarena.llm.errors import Stopped
from liarsarena.llm.ledger import Ledger
from liarsarena.llm.settings import OPERATIONAL
from liarsarena.records.episode import Episode, RecordError
from liarsarena.records.files import read_file
from liarsarena.records.jsonl import episode_path
from liarsarena.records.whole_files import replace_file
from liarsarena.wrappers.lifetime import STORE_NAME, Life, Lifetime, written

Chain: TypeAlias = Sequence[Fixture]
"""Fixtures that must be played in order, since memory passes from each to the next."""

WORTH_A_POOL = 5.0
"""Seconds of play that make up for starting other processes."""
LARGEST_BATCH = 16


class Tournament:
    """Making one checks the whole configuration, and neither writes nor sends anything. `play` does the rest.

    Another thread may watch `tally` and `ledger`, and call `stop`.
    """

    def __init__(
        self,
        config: Config,
        out: str | PathLike[str] | None = None,
        *,
        ray: str | None = None,
        tags: Mapping[str, Any] = {},
    ) -> None:
        config = parse_config(config)
        if config.conditions:
            raise ValueError("a configuration with conditions is an ablation, which only `run` plays")
        if ray is not None and ray != "auto" and ":" not in ray:
            raise ValueError(f"ray: give the address of a running cluster, such as 10.0.0.1:6379 or auto, not {ray!r}")
        self.config, self._ray, names = config, ray, config.names
        self._remembering = {
            name
            for name, player in zip(names, config.players, strict=True)
            if not isinstance(player, CodePlayer) or uses_memory(checked_agent(player.agent, config.game))
        }
        self._models, env = Models(config), config.make_env()
        start = Lifetime.load(config.memory.past) if config.memory.past else Lifetime.blank()
        if start.players and not start.briefing and start.players.keys().isdisjoint(names):
            raise ValueError(f"memory.past has the notes of {', '.join(start.players)}, and none of them is playing")
        if config.memory.past_for is not None:
            start = _only_for(config.memory.past_for, start)
        for judge in config.judges:
            Model(judge, f"judge {judge.model}")  # Checks its key.
        entrants = [
            player.model_dump(mode="json", exclude={*OPERATIONAL}, exclude_none=True)
            | {"name": name, "alias": start.alias(name)}
            | ({"prompts": self._models.prompts[name].label} if name in self._models.prompts else {})
            | _weights(player)
            for name, player in zip(names, config.players, strict=True)
        ]
        self.aliases = {name: start.aliases[name] for name in names}
        notes = config.memory.past and hashlib.blake2b(start.model_dump_json().encode(), digest_size=8).hexdigest()
        self.manifest = config.model_dump(mode="json", include={"game", "episodes", "seed", "duplicate"}) | {
            "table": env.settings.model_dump(mode="json"),
            "memory": config.memory.model_dump(mode="json") | {"past": notes},
            "players": entrants,
            "prompts": {prompts.label: prompts.sources for prompts in self._models.prompts.values()},
        }
        self.manifest |= tags
        self.spent_elsewhere = 0.0
        """What the other conditions of an ablation have taken of the budget."""
        self.folder = default_folder(self.manifest) if out is None else expanded(out)
        self.seed = self.manifest["seed"] = seed_for([self.folder]) if config.seed is None else config.seed
        self.fixtures = schedule(len(names), len(env.possible_agents), config.episodes, self.seed, config.duplicate)
        start.refuse_known(config.game, (fixture.seed for fixture in self.fixtures))
        tags = {"planned": len(self.fixtures), **tags}
        self._table = Table(config, start, entrants, config.memory.consolidation(), tags)
        self.tally, self.ledger = Tally(names, self.fixtures), Ledger()
        self._errors: list[BaseException] = []

    def play(self) -> None:
        """Play every fixture that is not finished. Raises Stopped if some are left."""
        has_models = bool(self._models.prompts or self.config.judges)
        self.tally, self._errors = Tally(self.tally.names, self.fixtures), []
        with claimed(self.folder, self.manifest), ExitStack() as stack:
            begun = self._read_records()
            chains = [chain for chain in self._chains() if chain[-1].episode not in self.tally.finished]
            ledger = Ledger(self.folder / LEDGER if has_models else None, self.config.budget)
            if self.spent_elsewhere:
                ledger.costs["other conditions"] += self.spent_elsewhere
            self.ledger = stack.enter_context(closing(ledger))
            stack.enter_context(closing(self._models)).connect(ledger)
            if not begun:
                self._models.try_each()
            self._play(chains, begun)
            try:
                self._save_lifetime()
            except OSError as error:
                self._fail(error)
            if self._errors:
                raise min(self._errors, key=lambda error: isinstance(error, Stopped))  # A fault before a mere stop.
            if self.config.judges:
                from liarsarena.analysis.run import load

                load(self.folder).poker.judge(self.config.judges, ledger)
            (self.folder / FINISHED).touch()

    def stop(self) -> None:
        """Let the requests under way finish, and start no others."""
        self.ledger.stop(Stopped("interrupted"))

    def _chains(self) -> list[Chain]:
        if self.config.memory.seeding != "normal" or not self._remembering:
            return [[fixture] for fixture in self.fixtures]
        rotations = self.fixtures[-1].rotation + 1
        return [self.fixtures[rotation::rotations] for rotation in range(rotations)]

    def _play(self, chains: list[Chain], begun: set[int]) -> None:
        models = {index for index, name in enumerate(self.tally.names) if name in self._models.prompts}
        waiting, working = list[Chain](), list[Chain]()
        for chain in chains:
            has_model = not all(models.isdisjoint(fixture.players) for fixture in chain)
            (waiting if has_model else working).append(chain)
        with ThreadPoolExecutor(self.config.concurrency, "liarsarena-episode") as pool:
            try:
                # With one at a time this thread plays, so that a person at the table can interrupt it.
                for chain in waiting if self.config.concurrency == 1 else ():
                    self._play_here(chain)
                started = [pool.submit(self._play_here, chain) for chain in waiting if self.config.concurrency > 1]
                self._play_scripted(working, begun)
                wait(started)
            except Exception as error:
                self._fail(error)
            except BaseException:
                self.stop()
                raise

    def _play_scripted(self, chains: list[Chain], begun: set[int]) -> None:
        queue = deque[Chain]()
        for chain in chains:
            (self._play_here if chain[0].episode in begun else queue.append)(chain)
        workers, times = thread_count(None) if self.config.workers is None else self.config.workers, list[float]()
        while queue and not self._ray and (workers == 1 or len(queue) == 1 or self._is_short(queue, times)):
            start = time.perf_counter()
            self._play_here(queue.popleft())
            times.append(time.perf_counter() - start)
            self.ledger.check()
        if not queue:
            return
        elsewhere = (
            pools.cluster(self._table, self._ray)
            if self._ray
            else pools.processes(self._table, min(workers, len(queue)))
        )
        with elsewhere as pool:
            left, size = list(queue), max(min(len(queue) // (4 * pool.size), LARGEST_BATCH), 1)
            for fixture, result, record in pool.play(left[at : at + size] for at in range(0, len(left), size)):
                replace_file(episode_path(self.folder, fixture.episode), record)
                self.tally.finish(fixture.episode, result)
                self.ledger.check()

    def _is_short(self, queue: Sequence[Chain], times: list[float]) -> bool:
        """Whether the rest is best played here. The first episode says nothing, since it may compile the game."""
        if self.config.workers is not None or len(queue[0]) > 1:
            return False
        return len(times) < 4 or sum(times[1:]) / (len(times) - 1) * len(queue) < WORTH_A_POOL

    def _play_here(self, chain: Chain) -> None:
        try:
            self.ledger.check()
            played = self._table.play_chain(chain, self.folder, self.tally.finished, self._models.agent, self._hear)
            for fixture, result in played:
                self.tally.finish(fixture.episode, result)
                if fixture is not chain[-1]:
                    self.ledger.check()
        except Exception as error:
            self._fail(error)

    def _hear(self, name: str, source: str) -> None:
        if name in self._models.prompts:
            self.tally.decided(name, source)

    def _fail(self, error: Exception) -> None:
        if isinstance(error, OSError) and error.strerror:
            error, cause = Stopped(f"{error.strerror}: {error.filename or self.folder}"), error
            error.__cause__ = cause
        self._errors.append(error)
        if not isinstance(error, Stopped) or error.stops_all:
            self.ledger.stop(error if isinstance(error, Stopped) else Stopped(f"an episode failed: {error}"))

    def _read_records(self) -> set[int]:
        """Tally the finished episodes, and return the numbers of all that have a file."""
        files = {file.name for file in self.folder.glob("episode-*")}
        begun = [
            fixture for fixture in self.fixtures if files and episode_path(self.folder, fixture.episode).name in files
        ]
        for fixture in begun:
            path = episode_path(self.folder, fixture.episode)
            for entry in read_file(path):
                if isinstance(entry, Episode) and entry.outcome and path.read_bytes().endswith(b"\n"):
                    self._recount(fixture, entry)
                elif not isinstance(entry, Episode) and entry.damaged:
                    raise RecordError(f"{entry.origin}: {entry.reason}")
        return {fixture.episode for fixture in begun}

    def _recount(self, fixture: Fixture, episode: Episode) -> None:
        names = episode.header.players
        aliases = [self.aliases[name] for name in names]
        notes = {
            name: written(episode.events, at, aliases) for at, name in enumerate(names) if name in self._remembering
        }
        for kind, _, seat, data, _ in episode.events:
            if kind == DECISION:
                self._hear(names[seat or 0], data["source"])
        assert episode.outcome
        self.tally.finish(fixture.episode, Result(episode.outcome, notes))

    def _save_lifetime(self) -> None:
        """One store over all finished episodes in order. No episode of this run reads it."""
        if not self._remembering:
            return
        lifetime = self._table.start.model_copy(deep=True)
        for episode, result in sorted(self.tally.finished.items()):
            lifetime.learn(self.config.game, self.fixtures[episode].seed, result.notes, self._table.consolidate)
        lifetime.save(self.folder / STORE_NAME)


def _only_for(names: Sequence[str], lifetime: Lifetime) -> Lifetime:
    briefed = Life(consolidated=Notes(lifetime.briefing)) if lifetime.briefing else None
    lives = {name: lifetime.players.get(name, briefed) for name in names}
    if empty := [name for name, life in lives.items() if life is None]:
        raise ValueError(f"memory.past has no notes for {empty[0]}")
    return lifetime.model_copy(update={"players": lives, "briefing": ""})


def _weights(player: object) -> dict[str, str]:
    """A checkpoint's digest, so that a run does not resume with a file that has been trained on since."""
    if not (isinstance(player, CodePlayer) and is_checkpoint(player.agent)):
        return {}
    return {"weights": hashlib.blake2b(expanded(player.agent).read_bytes(), digest_size=8).hexdigest()}
