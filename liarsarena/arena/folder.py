"""A run's folder: one writer, and one configuration."""

import json
import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from liarsarena.core.files import expanded
from liarsarena.records.whole_files import replace_file

MANIFEST, LOCK, LEDGER, FINISHED = "arena.manifest", ".lock", ".replies", ".finished"


@contextmanager
def claimed(folder: Path, manifest: dict[str, Any]) -> Iterator[None]:
    """Hold the folder for a new run, or for the one that this manifest began."""
    if folder.exists() and not (folder / MANIFEST).exists() and any(folder.glob("[!.]*")):
        raise FileExistsError(f"{folder} is not empty, and holds no run to resume: choose a new folder")
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / LOCK, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise FileExistsError(f"another run is writing to {folder}") from None
    try:
        # Until the first episode nothing depends on the configuration, so a failed trial call can be put right.
        if not any(folder.glob("episode-*")):
            replace_file(folder / MANIFEST, json.dumps(manifest, indent=1).encode())
        elif change := next(_changes(_read(folder), manifest), None):
            raise FileExistsError(
                f"{folder} was begun with another configuration ({change}): undo the change, or choose a new folder"
            )
        yield
    finally:
        lock.release()


def default_folder(manifest: dict[str, Any], home: Path = Path("runs")) -> Path:
    """The latest unfinished run of this very configuration, or else a new folder. No seed matches any."""
    for folder in sorted(home.glob(f"{manifest['game']}-*"), reverse=True):
        with suppress(OSError, ValueError):
            recorded = _read(folder) | ({"seed": None} if manifest["seed"] is None else {})
            if not (folder / FINISHED).exists() and not any(_changes(recorded, manifest)):
                return folder
    stem = f"{manifest['game']}-{datetime.now():%Y%m%d-%H%M%S}"
    folders = (home / (stem + f"-{copy}" * (copy > 1)) for copy in count(1))
    return next(folder for folder in folders if not os.path.lexists(folder))


def recorded_seed(folder: Path) -> int | None:
    """The seed of the run in this folder, if it holds one."""
    folder = expanded(folder)
    return _read(folder)["seed"] if (folder / MANIFEST).exists() else None


def seed_for(folders: Iterable[Path]) -> int:
    """The seed of the run in any of these folders, or else a secret one: an agent can search the small ones."""
    return next((seed for seed in map(recorded_seed, folders) if seed is not None), secrets.randbelow(2**62))


def _read(folder: Path) -> Any:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if not (isinstance(manifest, dict) and isinstance(manifest.get("seed"), int)):
            raise ValueError("it has no seed")
    except ValueError as error:
        raise ValueError(f"{folder / MANIFEST} is damaged: {error}") from None
    return manifest


def _changes(old: Any, new: Any, where: str = "") -> Iterator[str]:
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from _changes(*pair, f"{where}[{index}]")
    elif isinstance(old, dict) and isinstance(new, dict):
        for name in {**old, **new}:
            yield from _changes(old.get(name), new.get(name), f"{where}.{name}")
    elif old != new:
        yield f"{where.lstrip('.')} was {old!r:.60} and is now {new!r:.60}"
