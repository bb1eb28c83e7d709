"""Our own format: one append-only JSON Lines file an episode, holding a header, the events, and the result."""

from collections import deque
from collections.abc import Iterator
from itertools import starmap
from pathlib import Path
from typing import Any

import msgspec
from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json, to_json

from liarsarena.core.env import Outcome
from liarsarena.core.events import NOTE, Event
from liarsarena.core.settings import explain
from liarsarena.records.episode import Episode, Header, RecordError, Skipped, checked_version
from liarsarena.records.lines import LineFile

_EVENT = TypeAdapter(Event)
_OUTCOME = TypeAdapter(Outcome)
_encode = msgspec.json.Encoder().encode_lines


class _Line(msgspec.Struct, omit_defaults=True, gc=False):
    """An event as it is written."""

    kind: str
    round: int
    seat: int | None
    data: dict[str, Any]
    visible_to: tuple[int, ...] | None = None


def episode_path(folder: Path, episode: int) -> Path:
    return folder / f"episode-{episode:06}.jsonl"


class RecordWriter:
    """Appends whole lines, and hands each batch to the system at once, so a kill loses at most the line in flight."""

    def __init__(self, path: Path, header: Header, resume: bool = False) -> None:
        """Start a new file. Raises FileExistsError rather than touch an old one, unless asked to `resume` it.

        A resumed episode is written again from its start: what the file holds is checked, and only the rest is added.
        """
        first = _encode([_plain(header)])
        self.path = path
        self._file = LineFile(path, must_be_new=not resume)
        self._ahead = deque(self._file.lines() if resume else ())
        try:
            while self._ahead and _fields(self._ahead[-1]).get("kind") == NOTE:  # Half of a reflection.
                self._file.drop(self._ahead.pop())
            self._append(first)
        except BaseException:
            self.close()
            raise

    def ahead(self) -> Iterator[Event]:
        """The events that a resumed file holds beyond those written so far."""
        return (_EVENT.validate_python(fields) for fields in map(_fields, self._ahead) if "kind" in fields)

    def write(self, events: list[Event]) -> None:
        try:
            lines = _encode(starmap(_Line, events))
        except TypeError:  # An agent's trace can hold anything, such as arrays.
            lines = _encode(starmap(_Line, _plain(events)))
        (self._append if self._ahead else self._file.append)(lines)

    def finish(self, outcome: Outcome) -> None:
        self._append(_encode([{"result": outcome}]))
        self.close()

    def close(self) -> None:
        self._file.close()

    def _append(self, lines: bytes) -> None:
        while lines and self._ahead:
            line, _, lines = lines.partition(b"\n")
            if _fields(line) != _fields(recorded := self._ahead.popleft()):
                found, made = (text.decode(errors="replace")[:200].strip() for text in (recorded, line))
                raise RecordError(f"{self.path} cannot be resumed: it has {found}, where the game now gives {made}")
        self._file.append(lines)


def read(path: Path, text: str) -> Iterator[Episode | Skipped]:
    """The episode in one file. A last line that a kill cut short is left out."""
    *lines, last = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    if _is_whole(last):
        lines.append(last)
    numbered = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    if not numbered:
        yield Skipped(str(path), "the record is empty")
        return
    number, events, outcome = 1, list[Event](), None
    try:
        header = _header(from_json(numbered[0][1]))
        if header is None and path.name.startswith("episode-"):
            raise ValueError("the header is missing")
        if header is None:
            yield Skipped(str(path), "not a liarsarena record")
            return
        for number, line in numbered[1:]:  # noqa: B007
            fields = from_json(line)
            if outcome is not None:
                raise ValueError("a line follows the result")
            if isinstance(fields, dict) and "result" in fields:
                outcome = _outcome(fields["result"], len(header.players))
            else:
                events.append(_event(fields, len(header.players)))
    except ValueError as error:
        cause = explain(error) if isinstance(error, ValidationError) else error
        raise RecordError(f"{path}, line {number}: {cause}") from None
    yield Episode(header, events, outcome, str(path))


def _plain(value: Any) -> Any:
    return from_json(to_json(value, fallback=_as_json, inf_nan_mode="null"))


def _as_json(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _fields(line: bytes) -> dict[str, Any]:
    return from_json(line)


def _is_whole(line: str) -> bool:
    try:
        from_json(line)
    except ValueError:
        return False
    return True


def _header(fields: Any) -> Header | None:
    if not isinstance(fields, dict) or fields.get("format") != "liarsarena":
        return None
    checked_version(fields.get("version"))
    return Header.model_validate(fields)


def _event(fields: Any, seats: int) -> Event:
    event = _EVENT.validate_python(fields)
    if event.seat is not None and not 0 <= event.seat < seats:
        raise ValueError(f"there is no seat {event.seat}")
    return event


def _outcome(fields: Any, seats: int) -> Outcome:
    outcome = _OUTCOME.validate_python(fields)
    if not len(outcome.rewards) == len(outcome.places) == seats:
        raise ValueError(f"the result must have a reward and a place for each of {seats} players")
    return outcome
