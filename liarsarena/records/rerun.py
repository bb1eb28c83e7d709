"""Playing a record again through the rules, from its cards and its decisions."""

from collections.abc import Iterator

from liarsarena.core.env import GameEnv
from liarsarena.core.events import DECISION, Event, decided
from liarsarena.core.moves import IllegalMove
from liarsarena.core.registry import make
from liarsarena.records.episode import Episode
from liarsarena.records.jsonl import as_read


class Diverged(ValueError):
    """The record and the rules part ways. The message says where."""


def rerun(episode: Episode) -> Iterator[tuple[GameEnv, Event]]:
    """Yield the env before each recorded decision, with that decision. Raises Diverged at the first difference."""
    header = episode.header
    try:
        env = make(header.game, **header.settings)
        news = env.follow()
        env.reset(seed=header.seed, options=header.options | env.script(episode.events))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise Diverged(f"the game cannot be set up: {error}") from None
    if len(env.possible_agents) != len(header.players):
        raise Diverged(f"{len(header.players)} players are named for {len(env.possible_agents)} seats")
    expected = news()[::-1]
    for event in episode.events:
        where = f"{env.round_name} {event.round}"
        if event.kind != DECISION and event.kind in env.asides:
            continue
        if not expected and event.kind == DECISION and not env.is_over:
            if event.seat != env.seat_of(env.agent_selection):
                raise Diverged(f"{where}: seat {event.seat} moves out of turn")
            yield env, event
            try:
                env.step(decided(event))
            except (IllegalMove, ValueError, KeyError, TypeError) as error:
                raise Diverged(f"{where}: illegal move by {header.players[event.seat]}: {error}") from None
            expected = news()[::-1]
        truth = expected.pop() if expected else None
        if truth != event and (truth is None or as_read(truth, len(header.players)) != event):
            raise Diverged(f"{where}: the record has {_brief(event)}, but the rules give {_brief(truth)}")
    if episode.outcome is not None:
        if expected or not env.is_over:
            raise Diverged(f"{env.round_name} {env.round}: the record has a result before the game is over")
        if episode.outcome != env.outcome():
            raise Diverged(f"the record ends in {episode.outcome}, but the rules give {env.outcome()}")


def _brief(event: Event | None) -> str:
    if event is None:
        return "nothing"
    return f"{event.kind}{'' if event.seat is None else f' for seat {event.seat}'} {event.data!s:.200}"
