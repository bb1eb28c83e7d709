"""Finding the records under a path, in every format that we read."""

import codecs
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from pkgutil import resolve_name

from liarsarena.core.files import expanded
from liarsarena.records.episode import MAX_FILE_BYTES, Episode, RecordError, Skipped
from liarsarena.records.forms import check_episode
from liarsarena.records.forms.ends import check_tags

# A reader takes a file's path and text. It loads only when such a file is met, since some compile a game.
READERS = {
    ".jsonl": "liarsarena.records.jsonl:read",
    ".phh": "liarsarena.records.phh.reader:read",
    ".phhs": "liarsarena.records.phh.reader:read",
    ".json": "liarsarena.records.liars_bar_llm.reader:read",
}


def record_files(*paths: str | os.PathLike[str]) -> list[Path]:
    """The given files, and the records anywhere under the given folders, each once and in natural order."""
    files: dict[Path, Path] = {}
    for path in map(expanded, paths):
        if path.is_dir():
            found = list(_records_under(path))
            if not found:
                raise RecordError(f"{path} holds no records ({', '.join(READERS)})")
        elif not path.exists():
            raise FileNotFoundError(f"{path} does not exist")
        elif path.suffix.lower() not in READERS:
            raise RecordError(f"{path} is not a record: the name must end in {', '.join(READERS)}")
        else:
            found = [path]
        for file in sorted(found, key=_natural_order):
            files.setdefault(file.resolve(), file)
    return list(files.values())


def read_file(path: Path) -> Iterator[Episode | Skipped]:
    """What one file holds, fit to analyse. A file that cannot be read at all gives one damaged entry."""
    return map(checked, parse_file(path))


def checked(entry: Episode | Skipped) -> Episode | Skipped:
    """The entry, or a damaged one in its place if it is out of form."""
    try:
        if isinstance(entry, Episode) and is_our_own(entry):
            check_episode(entry)
        elif isinstance(entry, Episode):
            check_tags(entry.header.tags)
    except ValueError as error:
        return Skipped(entry.origin, str(error), damaged=True)
    return entry


def is_our_own(episode: Episode) -> bool:
    """Whether its events come straight from a file. Those of other formats are made by our rules as they are read."""
    return episode.origin.lower().endswith(".jsonl")


def parse_file(path: Path) -> Iterator[Episode | Skipped]:
    """As `read_file`, with the episodes unchecked."""
    reader: Callable[[Path, str], Iterator[Episode | Skipped]] = resolve_name(READERS[path.suffix.lower()])
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise RecordError(f"{path}: larger than the limit of {MAX_FILE_BYTES >> 20:,} MiB")
        # Not the final part of a stream: a character that a kill cut in half is left out, like the rest of its line.
        yield from reader(path, codecs.getincrementaldecoder("utf-8-sig")().decode(path.read_bytes()))
    except RecordError as error:
        yield Skipped(str(path), str(error).removeprefix(str(path)).lstrip(":, "), damaged=True)
    except UnicodeDecodeError as error:
        yield Skipped(str(path), f"not UTF-8 text (byte {error.start:,}): save it as UTF-8", damaged=True)


def each_episode(*paths: str | os.PathLike[str], skipped: list[Skipped] | None = None) -> Iterator[Episode]:
    """The episodes under the paths, one at a time. Raises RecordError on damage, or if there are none."""
    skipped, found = [] if skipped is None else skipped, False
    for file in record_files(*paths):
        for entry in read_file(file):
            if isinstance(entry, Episode):
                found = True
                yield entry
            elif entry.damaged:
                raise RecordError(f"{entry.origin}: {entry.reason}")
            else:
                skipped.append(entry)
    if not found:
        reason = f" ({skipped[0].origin}: {skipped[0].reason})" if skipped else ""
        raise RecordError(f"no episodes in {', '.join(map(str, paths))}{reason}")


def read_all(*paths: str | os.PathLike[str]) -> tuple[list[Episode], list[Skipped]]:
    """Every episode under the paths, and what was passed over."""
    skipped: list[Skipped] = []
    return list(each_episode(*paths, skipped=skipped)), skipped


def _records_under(folder: Path) -> Iterator[Path]:
    """Hidden folders are passed over: `.ipynb_checkpoints` holds a copy of each file that was opened."""
    for parent, folders, names in os.walk(folder, onerror=_raise):
        folders[:] = [name for name in folders if not name.startswith(".")]
        files = (Path(parent, name) for name in names if not name.startswith("."))
        yield from (file for file in files if file.suffix.lower() in READERS and file.is_file())


def _raise(error: OSError) -> None:
    raise error


def _natural_order(path: Path) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", str(path))]
