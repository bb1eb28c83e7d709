"""The form of an episode: what tables and replays take for granted. Whether it keeps the rules is for `verify`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from importlib import import_module
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

from liarsarena.core.checks import unknown
from liarsarena.core.events import CONTEXT, LIFETIME, NOTE, REFLECTION, Event
from liarsarena.core.forms import MOST_ROUNDS, shared_forms
from liarsarena.core.settings import explain
from liarsarena.records.episode import Episode, Header
from liarsarena.records.forms.ends import check_header

ANYWHERE = frozenset({NOTE, CONTEXT, REFLECTION, LIFETIME})
"""Kinds that may come between rounds too."""

# Each module has `forms(seats)`, the kinds that are `SEATLESS`, and `check_order(events, seats)`.
_GAMES = {"poker": f"{__name__}.poker", "liars_bar": f"{__name__}.liars_bar"}


def check_episode(episode: Episode) -> None:
    """Raise a ValueError that names the first thing that is out of shape or out of place."""
    header = episode.header
    check_header(header)
    check_events(header, episode.events)
    if header.game in _GAMES:
        played = [event for event in episode.events if event.kind not in ANYWHERE]
        import_module(_GAMES[header.game]).check_order(played, len(header.players))


def check_events(header: Header, given: Sequence[Event]) -> None:
    """Each event by itself, whatever their order."""
    name, seats = header.game, len(header.players)
    game, checkers = import_module(_GAMES[name]) if name in _GAMES else None, _checkers(name, seats)
    by_kind = defaultdict[str, list[Event]](list)
    for event in given:
        by_kind[event.kind].append(event)
    for kind, events in by_kind.items():
        _, rounds, whose, data, _ = zip(*events, strict=True)
        if not 0 <= min(rounds) <= max(rounds) <= MOST_ROUNDS:
            raise ValueError(f"a {kind:.40} has a round outside 0 to {MOST_ROUNDS:,}")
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


@cache
def _checkers(game: str, seats: int) -> Mapping[str, TypeAdapter[Any]]:
    own = import_module(_GAMES[game]).forms(seats) if game in _GAMES else {}
    return {
        kind: TypeAdapter(list[form], config=ConfigDict(defer_build=True))  # type: ignore[valid-type]
        for kind, form in {**shared_forms(seats), **own}.items()
    }
