"""The event log, from which views, prompts, records and statistics all derive."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

from liarsarena.core.moves import Choice, Move

# Kinds that mean the same in every game.
ROUND_START = "round_start"
ROUND_END = "round_end"
DECISION = "decision"
TALK = "talk"
NOTE = "note"
"""A seat's rewritten notes: `text`, `about` (a seat, or None for the notebook) and `after_round`."""
CONTEXT = "context"
"""What a seat was reminded of for its next decision: `recent`, `habits` and `reasoning`."""
REFLECTION = "reflection"
"""A seat has looked back on `after_round`, with its `trace`. Its new notes, if any, come just before."""
LIFETIME = "lifetime"
"""What the lifetime store holds for a seat once the episode is over: `notebook`, and `opinions` by player."""

_MUTABLE = frozenset({list, dict})

KEPT_EVENTS = 100_000
"""An env keeps this many of an episode's latest events, so that memory stays flat. A record keeps all."""


class Event(NamedTuple):
    """One thing that happened."""

    kind: str
    round: int
    """The hand, round or turn, from 1."""
    seat: int | None
    """The seat that it is about."""
    data: dict[str, Any]
    visible_to: tuple[int, ...] | None = None
    """The seats that may know of it. None is everybody, and () is nobody."""

    def seen_by(self, seat: int) -> bool:
        return self.visible_to is None or seat in self.visible_to

    def detached(self) -> "Event":
        """A copy for an agent, which can then change nothing that other seats or clones read."""
        kind, round, seat, data, visible_to = self
        return as_event((kind, round, seat, _copied(data), visible_to))


as_event: Callable[[tuple[Any, ...]], Event] = partial(tuple.__new__, Event)
"""An Event from a tuple of all five fields, at half the cost of the constructor."""


def _copied(value: Any) -> Any:
    copy = value.copy()
    for place, item in enumerate(value) if type(value) is list else value.items():
        if type(item) in _MUTABLE:
            copy[place] = _copied(item)
    return copy


def decision_event(round: int, seat: int, move: Move, choice: Choice | None = None) -> Event:
    """The private account of a move."""
    data: dict[str, Any] = {"move": move.name, "source": choice.source if choice else "agent"}
    if move.amount is not None:
        data["amount"] = move.amount
    if move.objects:
        data["objects"] = list(move.objects)
    if choice:
        story = {"reasoning": choice.reasoning, "talk": choice.talk, "trace": list(choice.trace)}
        data |= {name: part for name, part in story.items() if part}
    return Event(DECISION, round, seat, data, (seat,))


def decided(event: Event) -> Choice:
    """The choice that a decision event tells of."""
    data = event.data
    move = Move(data["move"], data.get("amount"), tuple(data.get("objects", ())))
    return Choice(move, data.get("reasoning", ""), data.get("talk", ""), data["source"], tuple(data.get("trace", ())))


class EventLog:
    """An episode's latest events, and a feed of new ones for each wrapper that follows the game."""

    def __init__(self, events: Iterable[Event] = ()) -> None:
        self.events = deque(events, KEPT_EVENTS)
        self.feeds: list[Feed] = []

    def add(self, events: list[Event]) -> None:
        self.events += events
        for feed in self.feeds:
            feed.waiting += events

    def of_round(self, round: int) -> list[Event]:
        """The events of the latest round, whose number is `round`."""
        events = []
        for event in reversed(self.events):
            if event.round != round:
                break
            events.append(event)
        return events[::-1]

    def __reduce__(self) -> tuple[Any, ...]:
        return EventLog, (list(self.events),)  # Nobody follows a copy.

    def __deepcopy__(self, memo: dict[int, Any]) -> "EventLog":
        return EventLog(self.events)  # Logged events never change.


class Feed:
    """Call it for all events since the last call."""

    def __init__(self, whole_log: Callable[[], EventLog]) -> None:
        self.waiting: list[Event] = []
        self._whole_log, self._feeds = whole_log, whole_log().feeds
        self._feeds.append(self)

    def __call__(self) -> list[Event]:
        self._whole_log()
        events, self.waiting = self.waiting, []
        return events

    def close(self) -> None:
        self._feeds.remove(self)
