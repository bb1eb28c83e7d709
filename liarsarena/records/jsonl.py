"""Our own format: one append-only JSON Lines file an episode, holding a header, the events, and the result."""

from collections import deque
from collections.abc import Iterator
from itertools import starmap
from pathlib import Path
from typing import Any

import msgspec
from pydantic import TypeAdapter
from pydantic_core import from_json, to_json

from liarsarena.core.env import Outcome
from liarsarena.core.events import NOTE, Event
from liarsarena.core.settings import explain
from liarsarena.records.episode import MAX_FILE_BYTES, Episode, Header, RecordError, Skipped, checked_version
from liarsarena.records.forms import check_events
from liarsarena.records.forms.ends import check_header, check_outcome
from liarsarena.records.lines import LineFile

_EVENT = TypeAdapter(Event)
_OUTCOME = TypeAdapter(Outcome)
_RESULT_BYTES = 4096  # Enough for the most players.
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
        fields = _plain(header)
        check_header(Header.model_validate(fields) if header.tags or header.options else header)
        self.path, self._header, self._room = path, header, MAX_FILE_BYTES - _RESULT_BYTES
        self._file = LineFile(path, must_be_new=not resume)
        self._ahead = deque(self._file.lines() if resume else ())
        try:
            while self._ahead and _fields(self._ahead[-1]).get("kind") == NOTE:  # Half of a reflection.
                self._file.drop(self._ahead.pop())
            self._append(_encode([fields]))
        except BaseException:
            self.close()
            raise

    def ahead(self) -> Iterator[Event]:
        """The events that a resumed file holds beyond those written so far."""
        return (_EVENT.validate_python(fields) for fields in map(_fields, self._ahead) if "kind" in fields)

    def check(self, events: list[Event]) -> None:
        """Refuse events that would make the file unreadable."""
        try:
            check_events(self._header, [as_read(event, len(self._header.players)) for event in events])
        except ValueError as error:
            raise RecordError(f"{self.path} cannot hold the game's events: {explain(error)}") from None

    def write(self, events: list[Event]) -> None:
        lines = _lines(events)
        if self._file.size + len(lines) > self._room:
            raise RecordError(f"{self.path} is full at {MAX_FILE_BYTES >> 20:,} MiB: play shorter episodes")
        (self._append if self._ahead else self._file.append)(lines)

    def finish(self, outcome: Outcome) -> None:
        check_outcome(outcome, len(self._header.players))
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
                outcome = _OUTCOME.validate_python(fields["result"])
                check_outcome(outcome, len(header.players))
            else:
                events.append(_event(fields, len(header.players)))
    except ValueError as error:
        raise RecordError(f"{path}, line {number}: {explain(error)}") from None
    yield Episode(header, events, outcome, str(path))


def as_read(event: Event, seats: int) -> Event:
    """The event as a record gives it back, with lists for tuples and text for keys."""
    return _event(from_json(_lines([event])), seats)


def _lines(events: list[Event]) -> bytes:
    try:
        return _encode(starmap(_Line, events))
    except TypeError:  # An agent's trace can hold anything, such as arrays.
        return _encode(starmap(_Line, _plain(events)))


def _plain(value: Any) -> Any:
    return from_json(to_json(value, fallback=_as_json, inf_nan_mode="null", bytes_mode="base64"))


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
