"""Our own format: one append-only JSON Lines file an episode, holding a header, the events, and the result."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json, to_json

from liarsarena.core.env import Outcome
from liarsarena.core.events import Event
from liarsarena.core.settings import explain
from liarsarena.records.episode import FORMAT_VERSION, Episode, Header, RecordError, Skipped

_EVENT = TypeAdapter(Event)
_OUTCOME = TypeAdapter(Outcome)


def episode_path(folder: Path, episode: int) -> Path:
    return folder / f"episode-{episode:06}.jsonl"


class RecordWriter:
    """Appends whole lines, and hands each batch to the system at once, so a kill loses at most the line in flight."""

    def __init__(self, path: Path, header: Header) -> None:
        """Start a new file. Raises FileExistsError rather than touch an old one."""
        line = _line(header)
        self.path = path
        self._file = path.open("xb")
        self._append(line)

    def write(self, events: Iterable[Event]) -> None:
        self._append(b"".join([_line(_plain(event)) for event in events]))

    def finish(self, outcome: Outcome) -> None:
        self._append(_line({"result": asdict(outcome)}))
        self.close()

    def close(self) -> None:
        self._file.close()

    def _append(self, lines: bytes) -> None:
        self._file.write(lines)
        self._file.flush()


def read(path: Path, text: str) -> Iterator[Episode | Skipped]:
    """The episode in one file. A last line that a kill cut short is left out."""
    *lines, last = text.split("\n")
    if _is_whole(last):
        lines.append(last)
    numbered = [(number, line) for number, line in enumerate(lines, 1) if line.strip()]
    if not numbered:
        yield Skipped(str(path), "the record is empty")
        return
    number, events, outcome = 1, list[Event](), None
    try:
        header = _header(from_json(numbered[0][1]))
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


def _line(value: Any) -> bytes:
    return to_json(value, fallback=_as_json, inf_nan_mode="null") + b"\n"


def _as_json(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def _plain(event: Event) -> dict[str, Any]:
    kind, round, seat, data, visible_to = event
    fields = {"kind": kind, "round": round, "seat": seat, "data": data}
    if visible_to is not None:
        fields["visible_to"] = visible_to
    return fields


def _is_whole(line: str) -> bool:
    try:
        from_json(line)
    except ValueError:
        return False
    return True


def _header(fields: Any) -> Header | None:
    if not isinstance(fields, dict) or fields.get("format") != "liarsarena":
        return None
    if fields.get("version") != FORMAT_VERSION:
        raise ValueError(
            f"format version {fields.get('version')!r} needs a newer liarsarena: this reads {FORMAT_VERSION}"
        )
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
