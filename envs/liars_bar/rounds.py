"""A record's events as rounds: each with its snapshot, and each play joined to its answer and its outcome."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from liarsarena.core.events import DECISION, NOTE, ROUND_END, ROUND_START, Event, decided
from liarsarena.core.kernel_state import Array
from liarsarena.core.moves import Choice, IllegalMove, Move
from liarsarena.envs.liars_bar.cards import RANKS, TARGETS
from liarsarena.envs.liars_bar.env import LiarsBarEnv
from liarsarena.envs.liars_bar.script import script_of


@dataclass(slots=True)
class Play:
    seat: int
    cards: list[str]
    left: list[str]
    automatic: bool
    choice: Choice | None
    """None where the game was stepped by bare action indices."""
    answerer: int | None = None
    challenged: bool = False
    answer: Choice | None = None
    lie: bool | None = None
    """None unless the play was turned over."""


@dataclass(slots=True)
class Round:
    number: int
    target: str
    starter: int
    shots: list[int]
    """By seat, as the round begins."""
    alive: list[bool]
    bullets: list[int] = field(default_factory=list)
    hands: dict[int, list[str]] = field(default_factory=dict)
    opinions: dict[tuple[int, int], str] = field(default_factory=dict)
    """By holder and subject, as the round begins."""
    plays: list[Play] = field(default_factory=list)
    finished: bool = False
    shooter: int | None = None
    hit: bool = False
    events: list[Event] = field(default_factory=list)


class Step(NamedTuple):
    """A recorded decision, what its seat held and saw, and the legal move that it was."""

    decision: Event
    hand: tuple[str, ...]
    observation: Array
    move: Move


def rounds_of(events: Sequence[Event], origin: str) -> list[Round]:
    """The rounds of one game. `origin` names it in an error."""
    rounds: list[Round] = []
    choice = None
    # A note is logged after the next deal, so it is placed by the round that it follows.
    revisions: dict[int, dict[tuple[int, int], str]] = defaultdict(dict)
    for event in events:
        kind, number, seat, data, _ = event
        try:
            if kind == ROUND_START:
                rounds.append(Round(number, **data, events=[event]))
            elif kind != NOTE:
                choice = decided(event) if kind == DECISION else choice
                _add(rounds[-1], event, choice)
                choice = None if kind in ("cards_played", "pass", "challenge") else choice
            elif seat is not None and data.get("about") is not None:
                revisions[int(data["after_round"])][seat, data["about"]] = data["text"]
        except (LookupError, TypeError):
            raise ValueError(f"{origin}: a {kind} of round {number} is damaged or out of place") from None
    held, waiting = dict[tuple[int, int], str](), sorted(revisions, reverse=True)
    for round in rounds:
        while waiting and waiting[-1] < round.number:
            held |= revisions[waiting.pop()]
        round.opinions = held.copy()
    return rounds


def _add(round: Round, event: Event, choice: Choice | None) -> None:
    kind, seat, data = event.kind, event.seat or 0, event.data
    if kind == "guns":
        round.bullets = data["bullets"]
    elif kind == "hand":
        round.hands[seat] = data["cards"]
    elif kind == "cards_played":
        round.plays.append(Play(seat, data["cards"], data["left"], round.events[-1].data["automatic"], choice))
    elif kind in ("pass", "challenge"):
        play = round.plays[-1]
        play.answerer, play.challenged, play.answer = seat, kind == "challenge", choice
    elif kind == "reveal":
        round.plays[-1].lie = data["lie"]
    elif kind == "shot":
        round.hit = data["hit"]
    elif kind == ROUND_END:
        round.finished, round.shooter = True, data["shooter"]
    round.events.append(event)


def replay(env: LiarsBarEnv, round: Round, names: Sequence[str], following: Round | None = None) -> list[Step]:
    """Play one round from its own snapshot, as the env's first, and return the moves that its seats made.

    Raises ValueError where the round breaks the rules. `following` settles what is drawn by lot for the next.
    """
    options, steps = script_of(round.events), []
    held = {seat: sorted(hand, key=RANKS.index) for seat, hand in round.hands.items()}
    if following and following.target in TARGETS:
        options["deals"].append({"target": following.target, "starter": following.starter})
    env.reset(seed=0, options=options)
    for event in (event for event in round.events if event.kind == DECISION):
        who, actor = names[event.seat or 0], env.seat_of(env.agent_selection)
        if env.is_over or env.round > 1:
            if event.data["source"] == "forced":  # The env has made this move itself.
                continue
            raise ValueError(f"{who} moves after the round has ended")
        if event.seat != actor:
            raise ValueError(f"{who} moves when it is {names[actor]}'s turn")
        try:
            move = env.resolve(decided(event))
        except IllegalMove as error:
            raise ValueError(f"illegal move by {who}: {error}") from None
        steps.append(Step(event, tuple(held[actor]), env.observe(env.agent_selection)["observation"], move))
        for card in move.objects:
            held[actor].remove(card)
        env.step(move)
    return steps
