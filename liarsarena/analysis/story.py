"""Any episode of any game, told from its events."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from liarsarena.core import narration
from liarsarena.core.checks import unknown
from liarsarena.core.env import GameEnv
from liarsarena.core.events import DECISION, ROUND_START, Event, decided
from liarsarena.core.registry import game_type
from liarsarena.core.text import printable
from liarsarena.records.episode import Episode, RecordError


class _UnknownGame(GameEnv):
    """Stands in for a game that is not installed here."""

    @staticmethod
    def narrate(event: Event, names: Sequence[str]) -> str:
        return f"{'' if event.seat is None else f'{names[event.seat]}: '}{event.kind} {event.data}"


def story(
    episode: Episode, player: str | None = None, thinking: bool = False, round: int | None = None
) -> Iterator[str]:
    """Lines that tell what `player` saw or, without one, everything. `thinking` adds what models thought."""
    names, game = episode.header.players, game_named(episode.header.game)
    if player is not None and player not in names:
        raise ValueError(unknown("player", player, names))
    seat = None if player is None else names.index(player)
    yield printable(f"{episode.origin}: {', '.join(names)}{'' if player is None else f', as {player} saw it'}")
    for event in episode.events:
        if round in (None, event.round) and (seat is None or event.seen_by(seat)):
            try:
                lines = list(_lines(game, event, names, thinking))
            except (LookupError, TypeError, ValueError, AttributeError) as error:
                raise RecordError(f"{episode.origin}: a {event.kind} of round {event.round} is damaged") from error
            yield from lines
    yield ""
    if seat is None:  # A fault can name hidden cards.
        yield from (printable(f"Breaks the rules: {fault}") for fault in episode.faults)
    elif episode.faults:
        yield "Part of this record breaks the rules, and may be missing here: `liarsarena verify` says where."
    yield printable(_result(episode))


def game_named(name: str) -> type[GameEnv]:
    with suppress(ValueError, ImportError):
        return game_type(name)
    return _UnknownGame


def _lines(game: type[GameEnv], event: Event, names: Sequence[str], thinking: bool) -> Iterator[str]:
    if thinking and event.kind == DECISION and (thoughts := narration.thinking(decided(event))):
        yield printable(f"  {names[event.seat or 0]} thinks it through: {narration.quoted(thoughts)}")
    if line := printable(narration.tell(game, event, names)):
        yield from ("", line) if event.kind == ROUND_START else (f"  {line}",)


def _result(episode: Episode) -> str:
    if episode.outcome is None:
        return "The record ends here, unfinished."
    rows = sorted(zip(episode.outcome.places, episode.header.players, episode.outcome.rewards, strict=True))
    standings = ", ".join(f"{place}. {name} ({round(reward, 2):+,.12g})" for place, name, reward in rows)
    return f"Result{', cut short' * episode.outcome.truncated}: {standings}"
