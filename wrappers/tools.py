"""What a seat may look up before it moves."""

from collections.abc import Sequence

from liarsarena.core.agent import Tool
from liarsarena.core.env import GameEnv
from liarsarena.core.events import DECISION, Event
from liarsarena.core.menu import Menu
from liarsarena.core.narration import tell

PAGE_LINES = 40
REASON_CHARACTERS = 4000
"""Of a seat's own reasoning for one move, when it is shown again."""


def clipped(reasoning: str) -> str:
    return reasoning if len(reasoning) <= REASON_CHARACTERS else f"{reasoning[:REASON_CHARACTERS]}..."


def retold(game: GameEnv, event: Event, names: Sequence[str]) -> str:
    """The event in words. Only reasoning is cut: table talk is bounded already, and the game's own words stay whole."""
    if event.kind == DECISION and "reasoning" in event.data:
        event = event._replace(data=event.data | {"reasoning": clipped(event.data["reasoning"])})
    return tell(game, event, names)


class Toolbox:
    """Holds an imagined copy of the game and the seat's own events, and so nothing that the seat may not know."""

    def __init__(self, imagined: GameEnv, events: Sequence[Event], names: Sequence[str]) -> None:
        self._imagined, self._names = imagined, names
        self._events, self._count = events, len(events)

    def tools(self) -> dict[str, Tool]:
        shared: dict[str, Tool] = {"search_log": self.search_log, "rules": self.rules, "preview": self.preview}
        return shared | self._imagined.tools(self._names)

    def search_log(self, query: str = "", page: int = 1) -> str:
        """Search the whole game's log, as you saw it, for lines that hold a phrase. An empty query gives every line.
        Page 1 is the latest."""
        phrase, game = " ".join(query.casefold().split()), self._imagined
        lines = [
            f"[{game.round_name} {event.round}] {line}"
            for event in self._events[: self._count]
            if (line := retold(game, event, self._names))
        ]
        found = [line for line in lines if phrase in line.casefold()]
        found = found or [line for line in lines if all(word in line.casefold() for word in phrase.split())]
        if not found:
            return "No line matches."
        pages = -(-len(found) // PAGE_LINES)
        if not 1 <= page <= pages:
            raise ValueError(f"page must be from 1 to {pages}")
        end = len(found) - (page - 1) * PAGE_LINES
        return "\n".join([f"Page {page} of {pages}, of {len(found)} lines:", *found[max(end - PAGE_LINES, 0) : end]])

    def rules(self, query: str = "") -> str:
        """Look up the rules by keyword."""
        return self._imagined.look_up_rules(query)

    def preview(self, move: str, amount: int | None = None) -> str:
        """See what a legal move would do, without making it. All that you cannot see is made up for the preview."""
        game = self._imagined
        return game.preview(Menu(game.legal_moves()).pick(move, amount), self._names)
