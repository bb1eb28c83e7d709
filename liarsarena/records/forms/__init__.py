"""The form of an episode: what tables and replays take for granted. Whether it keeps the rules is for `verify`."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

from liarsarena.core.checks import unknown
from liarsarena.core.events import Event
from liarsarena.core.settings import explain
from liarsarena.records.episode import Episode
from liarsarena.records.forms import shared

# Each module has `forms(seats)`, the kinds that are `SEATLESS`, and `check_order(events, seats)`.
_GAMES = {"poker": f"{__name__}.poker", "liars_bar": f"{__name__}.liars_bar"}


def check_events(episode: Episode) -> None:
    """Raise a ValueError that names the first event, or the result, that is out of shape or out of place."""
    name, seats = episode.header.game, len(episode.header.players)
    shared.check_header(episode.header)
    if episode.outcome:
        shared.check_outcome(episode.outcome)
    game, checkers = import_module(_GAMES[name]) if name in _GAMES else None, _checkers(name, seats)
    by_kind = defaultdict[str, list[Event]](list)
    for event in episode.events:
        by_kind[event.kind].append(event)
    for kind, events in by_kind.items():
        _, rounds, whose, data, _ = zip(*events, strict=True)
        if not 0 <= min(rounds) <= max(rounds) <= shared.MOST_ROUNDS:
            raise ValueError(f"a {kind:.40} has a round outside 0 to {shared.MOST_ROUNDS:,}")
        if kind not in checkers:
            if game:
                raise ValueError(f"round {rounds[0]}: {unknown('kind of event', kind, checkers)}")
            continue
        if None in whose and not (game and kind in game.SEATLESS):
            raise ValueError(f"a {kind} of round {rounds[whose.index(None)]} has no seat")
        try:
            checkers[kind].validate_python(list(data), strict=True)
        except ValidationError as error:
            place = int(error.errors()[0]["loc"][0])
            cause = explain(error).split("; ")[0].removeprefix(f"[{place}].")
            raise ValueError(f"a {kind} of round {rounds[place]} is damaged: {cause}") from None
    if game:
        game.check_order([event for event in episode.events if event.kind not in shared.ANYWHERE], seats)


@cache
def _checkers(game: str, seats: int) -> Mapping[str, TypeAdapter[Any]]:
    own = import_module(_GAMES[game]).forms(seats) if game in _GAMES else {}
    return {
        kind: TypeAdapter(list[form], config=ConfigDict(defer_build=True))  # type: ignore[valid-type]
        for kind, form in (shared.forms(seats) | own).items()
    }
