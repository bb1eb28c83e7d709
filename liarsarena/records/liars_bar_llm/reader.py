"""Reading a game. Its events say what the file says, and each round is then checked against the rules."""

import re
from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import from_json

from liarsarena.core.env import MAX_TALK, Outcome
from liarsarena.core.events import NOTE, TALK, Event, decision_event
from liarsarena.core.moves import Choice, Move
from liarsarena.core.settings import explain
from liarsarena.envs.liars_bar import events as told
from liarsarena.envs.liars_bar.audit import faults_of
from liarsarena.envs.liars_bar.rounds import rounds_of
from liarsarena.records.episode import Episode, Header, RecordError, Skipped
from liarsarena.records.liars_bar_llm.fields import (
    AUTOMATIC_CHALLENGE,
    NO_OPINION,
    NONE,
    GameFields,
    PlayFields,
    RoundFields,
)


def read(path: Path, text: str) -> Iterator[Episode | Skipped]:
    if not re.search("player_names|play_history", text, re.IGNORECASE):  # A folder of runs may hold any JSON.
        yield Skipped(str(path), "not a liars-bar-llm game" if text.strip() else "the file is empty")
        return
    try:
        document = from_json(text)
    except ValueError as error:
        raise RecordError(f"{path}: not valid JSON: {error}") from None
    if not isinstance(document, dict):
        raise RecordError(f"{path}: expected one game, as a JSON object")
    try:
        game = GameFields.model_validate(document)
    except ValidationError as error:
        raise RecordError(f"{path}: {explain(error)}") from None
    names = game.player_names
    if len(set(names)) < len(names):
        raise RecordError(f"{path}: player_names repeats a name")
    if game.winner is not None and game.winner not in names:
        raise RecordError(f"{path}: the winner, {game.winner!r:.60}, is not among player_names")

    scribe, faults, verbatim = _Scribe(names), dict[int, str](), {}
    for number, fields in enumerate(game.rounds, 1):
        try:
            round = RoundFields.model_validate(fields)
            fault = scribe.add(number, round)
        except ValueError as error:
            fault = explain(error)
        if fault:
            faults[number] = fault
        # Events have no place for a null, a fork's own fields or a gap in the numbering, yet export must return them.
        if fault or round.round_id != number or round.model_dump() != fields:
            verbatim[str(number)] = fields
    faults = faults_of(rounds_of(scribe.events, str(path)), names, game.last_must_challenge) | faults
    kept = {"verbatim_rounds": verbatim, "other_fields": game.model_extra}
    tags = {"game_id": game.game_id} | {name: part for name, part in kept.items() if part}
    settings = {"num_players": len(names)} | ({"last_must_challenge": True} if game.last_must_challenge else {})
    header = Header(game="liars_bar", players=names, settings=settings, tags=tags)
    outcome = None if game.winner is None else scribe.outcome(names.index(game.winner))
    episode = Episode(header, scribe.events, outcome, str(path))
    episode.faults += [f"round {number}: {fault}" for number, fault in sorted(faults.items())]
    if game.winner is not None and len(game.rounds) not in faults and scribe.winner != names.index(game.winner):
        episode.faults.append(f"{game.winner} is named as the winner, but is not the last one alive")
    yield episode


class _Scribe:
    """Turns rounds into events, and remembers what a round's snapshot leaves out."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        self.events: list[Event] = []
        self.winner: int | None = None
        self._bullets = [0] * len(names)
        self._last_rounds = [0] * len(names)
        self._opinions: dict[tuple[int, int], str] = {}
        self._ids_ahead = 0

    def add(self, number: int, round: RoundFields) -> str:
        """Return a fault that the events cannot show, if any. Raises ValueError if the round makes no events."""
        states = {self._seat(state.player_name): state for state in round.player_initial_states}
        bullets = [states[seat].bullet_position if seat in states else old for seat, old in enumerate(self._bullets)]
        shots = [states[seat].current_gun_position if seat in states else at + 1 for seat, at in enumerate(bullets)]
        opinions = {
            (self._seat(holder), self._seat(subject)): text
            for holder, held in round.player_opinions.items()
            for subject, text in held.items()
        }
        events = told.round_start(number, round.target_card, self._seat(round.starting_player), shots, bullets)
        events += [told.hand(number, seat, state.initial_hand) for seat, state in sorted(states.items())]
        events += [
            Event(NOTE, number, holder, {"text": text, "about": subject, "after_round": number - 1}, (holder,))
            for (holder, subject), text in sorted(opinions.items())
            if text != self._opinions.get((holder, subject), NO_OPINION)
        ]
        for play in round.play_history:
            is_open = play is round.play_history[-1] and play.challenge_reason is None and not play.was_challenged
            events += self._play(number, round.target_card, play, is_open)
        winner = None
        if result := round.round_result:
            shooter = None if self._is_nobody(result.shooter_name) else self._seat(result.shooter_name)
            if shooter is not None:
                events.append(told.shot(number, shooter, shots[shooter] + 1, result.bullet_hit))
            if result.bullet_hit and len(survivors := states.keys() - {shooter}) == 1:
                winner = survivors.pop()
            events.append(told.round_end(number, shooter, winner))

        self.events += events
        self.winner, self._bullets, self._opinions = winner, bullets, self._opinions | opinions
        self._last_rounds = [number if seat in states else last for seat, last in enumerate(self._last_rounds)]
        due, self._ids_ahead = number + self._ids_ahead, round.round_id - number
        if round.round_id not in (due, number):  # One missing round is one fault, not one for each that follows.
            return f"its round_id is {round.round_id}, where {due} is due"
        if sorted(round.round_players) != sorted(state.player_name for state in round.player_initial_states):
            return "round_players and player_initial_states name different players"
        return ""

    def outcome(self, winner: int) -> Outcome:
        lasted = [(seat == winner, last) for seat, last in enumerate(self._last_rounds)]
        rewards = tuple(1.0 if won else -1 / (len(lasted) - 1) for won, _ in lasted)
        return Outcome(rewards, tuple(1 + sum(other > own for other in lasted) for own in lasted))

    def _play(self, number: int, target: str, play: PlayFields, is_open: bool) -> list[Event]:
        seat, automatic = self._seat(play.player_name), self._is_nobody(play.next_player)
        events = told.play(number, seat, target, play.played_cards, play.remaining_cards, automatic)
        if not automatic:
            move = Move("play", objects=tuple(play.played_cards))
            story = [_decision(number, seat, move, play.play_reason, play.play_thinking, play.behavior)]
            story += [Event(TALK, number, seat, {"text": play.behavior[:MAX_TALK]})] if play.behavior else []
            events = story + events
        if not automatic and not is_open:
            answerer, kind = self._seat(play.next_player), "challenge" if play.was_challenged else "pass"
            reason = play.challenge_reason or ""
            if play.was_challenged and reason == AUTOMATIC_CHALLENGE:
                events.append(told.forced(number, answerer, Move(kind)))
            else:
                events.append(_decision(number, answerer, Move(kind), reason, play.challenge_thinking))
            events.append(told.answer(number, answerer, kind, seat))
        if play.challenge_result is not None:
            events.append(told.reveal(number, seat, play.played_cards, play.challenge_result))
        return events

    def _is_nobody(self, name: str) -> bool:
        return name == NONE and name not in self.names

    def _seat(self, name: str) -> int:
        if name not in self.names:
            raise ValueError(f"{name!r:.60} is not among player_names")
        return self.names.index(name)


def _decision(number: int, seat: int, move: Move, reason: str, thinking: str, talk: str = "") -> Event:
    trace = ({"thinking": thinking},) if thinking else ()
    return decision_event(number, seat, move, Choice(move, reason, talk, trace=trace))
