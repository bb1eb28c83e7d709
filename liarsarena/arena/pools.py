"""Playing fixtures in other processes, here or on a Ray cluster. Records come back as bytes, so no disk is shared."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeAlias

from liarsarena.arena.config import CodePlayer
from liarsarena.arena.schedule import Fixture
from liarsarena.arena.table import Table
from liarsarena.arena.tally import Result
from liarsarena.core import registry
from liarsarena.llm.errors import Stopped
from liarsarena.records.jsonl import episode_path

Batch: TypeAlias = Sequence[Sequence[Fixture]]
Played: TypeAlias = list[tuple[Fixture, Result, bytes]]

IDLE_SECONDS = 20
"""After which a worker leaves, as it must if the run was killed."""
RETRIES = 10


class Pool(NamedTuple):
    submit: Callable[[Batch], Future[Played]]
    size: int
    failures: tuple[type[BaseException], ...]
    """The errors that say that a worker, and not an agent, failed."""

    def play(self, batches: Iterable[Batch]) -> Iterator[tuple[Fixture, Result, bytes]]:
        waiting, under_way = iter(batches), set[Future[Played]]()
        try:
            while under_way := under_way | set(map(self.submit, islice(waiting, 2 * self.size - len(under_way)))):
                done, under_way = wait(under_way, return_when=FIRST_COMPLETED)
                for future in done:
                    yield from future.result()
        except self.failures as error:
            raise Stopped(f"a worker was lost: {' '.join(str(error).split()):.300}") from error


def _cast(table: Table) -> tuple[Any, dict[str, Any]]:
    """The game and the agents themselves, since names from a notebook or a script mean nothing elsewhere."""
    game, names = table.config.game, {player.agent for player in table.config.players if isinstance(player, CodePlayer)}
    return registry.game_type(game), {name: registry.agent_factory(name, game) for name in names}


def play_batch(table: Table, cast: tuple[Any, dict[str, Any]], batch: Batch) -> Played:
    registry.register_game(table.config.game, cast[0])
    for name, factory in cast[1].items():
        registry.register_agent(name, factory, table.config.game)
    with TemporaryDirectory() as folder:
        return [
            (fixture, result, episode_path(Path(folder), fixture.episode).read_bytes())
            for chain in batch
            for fixture, result in table.play_chain(chain, Path(folder))
        ]


@contextmanager
def processes(table: Table, count: int) -> Iterator[Pool]:
    import loky  # Unlike multiprocessing, it works from a notebook, and from a script with no `__main__` guard.

    executor = loky.ProcessPoolExecutor(count, timeout=IDLE_SECONDS)
    try:
        yield Pool(
            lambda batch: executor.submit(play_batch, table, _cast(table), batch),
            count,
            (loky.BrokenProcessPool,),
        )
    finally:
        executor.shutdown(kill_workers=True)


@contextmanager
def cluster(table: Table, address: str) -> Iterator[Pool]:
    """Join the Ray cluster at `address`, unless this process has joined one already. Ray replays a lost batch."""
    try:
        import ray
    except ImportError:
        raise ValueError("running on a cluster needs Ray: install liarsarena with the extra [ray]") from None

    is_ours = not ray.is_initialized()
    if is_ours:
        ray.init(address=address, include_dashboard=False, logging_level="ERROR")
    try:
        task, shared = ray.remote(max_retries=RETRIES)(play_batch), (ray.put(table), ray.put(_cast(table)))
        lost = (ray.exceptions.WorkerCrashedError, ray.exceptions.NodeDiedError, ray.exceptions.ObjectLostError)
        cores = max(int(ray.cluster_resources().get("CPU", 1)), 1)
        yield Pool(lambda batch: task.remote(*shared, batch).future(), cores, lost)
    finally:
        if is_ours:
            ray.shutdown()
