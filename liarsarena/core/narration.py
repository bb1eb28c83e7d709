"""Any event of any game as a line of text."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING

from liarsarena.core.events import DECISION, NOTE, TALK, Event, decided
from liarsarena.core.moves import Choice
from liarsarena.core.text import printable

if TYPE_CHECKING:
    from liarsarena.core.env import GameEnv


def quoted(text: str) -> str:
    """Somebody's words on one line and in quotes, so that they cannot pass for the game's own."""
    return printable(json.dumps(text, ensure_ascii=False))


def thinking(choice: Choice | None) -> str:
    """What a model thought on the way to a move."""
    return "\n\n".join(str(call["thinking"]) for call in (choice.trace if choice else ()) if call.get("thinking"))


def tell_talk(event: Event, names: Sequence[str]) -> str:
    return f"{names[event.seat or 0]} says: {quoted(event.data['text'])}"


def tell(game: "type[GameEnv] | GameEnv", event: Event, names: Sequence[str]) -> str:
    """The event in words. A decision with no story adds nothing to the move that follows it, and gives ""."""
    who, data = names[event.seat or 0], event.data
    if event.kind == TALK:
        return tell_talk(event, names)
    if event.kind == NOTE:
        subject = "" if data.get("about") is None else f" on {names[data['about']]}"
        return f"{who} notes{subject}: {quoted(data['text'])}"
    if event.kind == DECISION:
        choice = decided(event)
        if choice.source == "default":
            return f"{who} failed to choose, and is given the default move: {choice.move}."
        return f"{who} thinks: {quoted(choice.reasoning)}" if choice.reasoning else ""
    return "" if event.kind in game.asides else game.narrate(event, names)
