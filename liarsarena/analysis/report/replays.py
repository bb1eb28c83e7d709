"""Episodes as the viewer reads them: told in words, compressed, and unpacked only when they are opened."""

import base64
import gzip
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import pairwise
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from liarsarena.analysis.story import game_named
from liarsarena.core.env import GameEnv
from liarsarena.core.events import CONTEXT, DECISION, LIFETIME, NOTE, REFLECTION, Event
from liarsarena.core.forms import as_call
from liarsarena.core.narration import tell
from liarsarena.core.text import printable
from liarsarena.llm.replies import content, tool_calls
from liarsarena.records.episode import Episode, RecordError

MAX_EVENTS = 400_000
MAX_BYTES = 30 * 2**20
"""Replays stop at whichever comes first, so that a report of any run is quick to write and to open."""
PACK_EVENTS = 4_000
PACK_BYTES = 2**20

_FIGURES = ("model", "input_tokens", "output_tokens", "cost", "latency", "thinking", "rejected")


@dataclass
class Replays:
    packs: list[str] = field(default_factory=list)
    """Each is gzipped JSON Lines in base 64, with a line for each episode."""
    index: list[tuple[int, int, int, str]] = field(default_factory=list)
    """Each episode's number, pack and line, and the file that it was imported from."""
    games: set[str] = field(default_factory=set)

    def drawings(self, suffix: str) -> list[str]:
        """A game draws its table with the `drawing.js` and `drawing.css` beside its env's module, if it has them."""
        texts = []
        for game in sorted(self.games):
            with suppress(OSError, ValueError, TypeError):
                package = game_named(game).__module__.rpartition(".")[0]
                texts.append(files(package).joinpath(f"drawing{suffix}").read_text("utf-8"))
        return list(dict.fromkeys(texts))


def pack(episodes: Mapping[int, Episode]) -> Replays:
    """As many of the episodes as fit, in order. The first is cut short if it alone is too long."""
    replays, lines = Replays(), list[bytes]()
    events = unpacked_events = unpacked_bytes = packed_bytes = 0
    for number, episode in episodes.items():
        events += len(episode.events)
        if replays.index and (events > MAX_EVENTS or packed_bytes > MAX_BYTES):
            break
        replays.index.append((number, len(replays.packs), len(lines), _source(episode)))
        replays.games.add(episode.header.game)
        lines.append(to_json(_replay(episode), inf_nan_mode="null", serialize_unknown=True))
        unpacked_events, unpacked_bytes = unpacked_events + len(episode.events), unpacked_bytes + len(lines[-1])
        if unpacked_events > PACK_EVENTS or unpacked_bytes > PACK_BYTES:
            replays.packs.append(_packed(lines))
            packed_bytes += len(replays.packs[-1])
            lines, unpacked_events, unpacked_bytes = [], 0, 0
    if lines:
        replays.packs.append(_packed(lines))
    return replays


def _source(episode: Episode) -> str:
    return "" if episode.origin.endswith(".jsonl") else printable(Path(episode.origin).name)


def _packed(lines: list[bytes]) -> str:
    return base64.b64encode(gzip.compress(b"\n".join(lines), compresslevel=4, mtime=0)).decode()


def _replay(episode: Episode) -> dict[str, Any]:
    game, names = game_named(episode.header.game), [printable(name) for name in episode.header.players]
    rows = sorted(_rows(game, episode, names), key=lambda row: row[1])
    is_cut = len(episode.events) > MAX_EVENTS
    return {
        "game": episode.header.game,
        "roundName": game.round_name,
        "names": names,
        "events": rows,
        "outcome": None if is_cut else episode.outcome,
        "isCut": is_cut,
        "faults": episode.faults,
    }


def _rows(game: type[GameEnv], episode: Episode, names: Sequence[str]) -> Iterator[tuple[Any, ...]]:
    """Each event that has something to show, with its words."""
    for event in episode.events[:MAX_EVENTS]:
        try:
            if event.kind not in game.asides:
                yield *event, tell(game, event, names)
            elif event.kind not in (CONTEXT, LIFETIME) and (row := _aside(event, names)):
                yield row
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise RecordError(f"{episode.origin}: a {event.kind} of round {event.round} is damaged") from error


def _aside(event: Event, names: Sequence[str]) -> tuple[Any, ...] | None:
    kind, round, seat, data, visible_to = event
    who, trace, objects = names[seat or 0], data.get("trace"), data.get("objects", ())
    if kind == DECISION and (trace or data.get("reasoning") or data["source"] == "default"):
        verb = "failed to choose, and is given the default move" if data["source"] == "default" else "chooses"
        text = f"{who} {verb}: {' '.join((data['move'], *objects))}."
        data = {"objects": objects, "reasoning": data.get("reasoning"), "calls": _calls(trace or ())}
    elif kind == DECISION and objects:  # No step of its own, but a drawing may need to know what was picked.
        text, data = "", {"objects": objects}
    elif kind == REFLECTION and trace:
        text, data = f"{who} looks back.", {"calls": _calls(trace)}
    elif kind == NOTE:
        page = "the notebook" if data.get("about") is None else f"the note on {names[data['about']]}"
        text = f"{who} rewrites {page}."
    else:
        return None
    # The next deal is on record before the notes on the last one.
    return kind, max(event.data.get("after_round", round), 1), seat, data, visible_to, text


def _calls(trace: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Each call with its reply, and the answer that the reply got. An agent's own kind of entry is kept as it is."""
    calls: list[dict[str, Any]] = []
    for entry, (call, following) in zip(trace, pairwise([*map(as_call, trace), {}]), strict=True):
        shown = {name: call[name] for name in _FIGURES if name in call}
        if "messages" in call and "reply" in call:
            reply = call["reply"] or {}
            shown |= {
                "prompt": [] if calls else call["messages"],
                "text": content(reply),
                "tools": [tool["function"] for tool in tool_calls(reply)],
                "results": [message["content"] for message in following.get("messages", ()) if "rejected" not in call],
            }
        elif rest := {name: part for name, part in entry.items() if name not in shown}:
            shown["text"] = to_json(rest, indent=2, inf_nan_mode="null", serialize_unknown=True).decode()
        calls.append(shown)
    return calls
