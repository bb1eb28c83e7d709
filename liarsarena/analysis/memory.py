"""What the players remembered."""

from collections.abc import Iterator, Sequence

import pandas as pd

from liarsarena.core.events import CONTEXT, LIFETIME, NOTE, Event
from liarsarena.records.episode import Episode

LAYERS = {CONTEXT: 1, NOTE: 2, LIFETIME: 3}


def memory_table(episodes: Sequence[Episode]) -> pd.DataFrame:
    """A row for each text in a player's memory. `about` names the opponent of whom it is an opinion.

    Layer 1 is the context of a decision in `round`. Layer 2 is a note as rewritten after `round`, where 0 is the
    seeding. Layer 3 is the lifetime store as the episode left it.
    """
    rows = [
        (number, event.data.get("after_round", event.round), players[event.seat], event.seat, layer, about, text)
        for number, episode in enumerate(episodes)
        for players in [episode.header.players]
        for event in episode.events
        if (layer := LAYERS.get(event.kind)) and event.seat is not None
        for about, text in _texts(event, players)
    ]
    return pd.DataFrame(rows, columns=["episode", "round", "player", "seat", "layer", "about", "text"])


def _texts(event: Event, players: Sequence[str]) -> Iterator[tuple[str | None, str]]:
    data = event.data
    if event.kind == NOTE:
        yield None if data.get("about") is None else players[data["about"]], data["text"]
    elif event.kind == CONTEXT:
        habits = (f"{alias}: {line}" for alias, line in data["habits"].items())
        yield None, "\n".join((*habits, *data["recent"], *data["reasoning"]))
    else:
        yield None, data["notebook"]
        yield from data["opinions"].items()
