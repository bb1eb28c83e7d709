"""What one seat may know of a game of Liar's Bar."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from liarsarena.core.events import TALK, Event
from liarsarena.core.kernel_state import Array, reader
from liarsarena.core.narration import tell_talk
from liarsarena.core.text import counted
from liarsarena.core.view import View
from liarsarena.envs.liars_bar.cards import RANKS, false_cards, names_of
from liarsarena.envs.liars_bar.events import narrate
from liarsarena.envs.liars_bar.state import CHAMBERS, MAX_PLAY, NOBODY, STATE

_read = reader(STATE, "round target starter claimant alive seats")


class SeatView(NamedTuple):
    alive: bool
    shots: int
    cards: int
    """How many it holds."""

    @property
    def risk(self) -> float:
        """The chance that its next shot hits."""
        return 1 / (CHAMBERS - self.shots) if self.alive else 0.0


class Claim(NamedTuple):
    seat: int
    cards: int


@dataclass(frozen=True, slots=True)
class LiarsBarView(View):
    target: str
    starter: int
    hand: tuple[str, ...]
    claim: Claim | None
    """The play that awaits an answer."""
    seats: tuple[SeatView, ...]

    def text(self, names: Sequence[str]) -> str:
        false = false_cards(self.hand, self.target)
        hand = f"{' '.join(self.hand)} ({len(self.hand) - false} true, {false} false)" if self.hand else "none"
        lines = [
            f"Liar's Bar, round {self.round}. You are {names[self.seat]}.",
            f"Target: {self.target}. Jokers are true as well.",
            f"Your cards: {hand}",
            "",
            "Seats, clockwise:",
        ]
        for index, seat in enumerate(self.seats):
            gun = f"{counted(seat.shots, 'shot')} taken (the next hits 1 time in {CHAMBERS - seat.shots})"
            facts = f"{counted(seat.cards, 'card')}, {gun}{', to act' * (index == self.to_act)}"
            lines.append(f"  {names[index]}{' (you)' * (index == self.seat)}: {facts if seat.alive else 'out'}")
        lines += ["", "This round:"]
        lines += [f"  {(tell_talk if event.kind == TALK else narrate)(event, names)}" for event in self.history]
        if self.to_act == self.seat:
            lines += ["", self._question(names)]
        return "\n".join(lines)

    def _question(self, names: Sequence[str]) -> str:
        if self.claim is None and len(self.hand) == 1:
            return "Your turn: put down your last card."
        if self.claim is None:
            return f"Your turn: put down 1 to {min(MAX_PLAY, len(self.hand))} cards."
        question = f"Your turn: challenge {names[self.claim.seat]}'s {counted(self.claim.cards, 'card')}, or pass."
        is_last = sum(seat.cards > 0 for seat in self.seats) == 1
        return question + " Nobody else has cards, so a pass turns over your whole hand." * is_last


def view_of(state: Array, count: int, observer: int, to_act: int | None, history: tuple[Event, ...]) -> LiarsBarView:
    round, target, starter, claimant, alive, seats = _read(state)
    hands, shots = [names_of(hand) for hand in seats["hand"].tolist()], seats["shots"].tolist()
    claim = None
    if claimant != NOBODY:
        claim = Claim(claimant, len(names_of(seats["plays"].item(claimant, seats["turns"].item(claimant) - 1))))
    seat_views = tuple(SeatView(bool(alive >> index & 1), shots[index], len(hands[index])) for index in range(count))
    return LiarsBarView(
        observer, count, round, to_act, history, RANKS[target], starter, hands[observer], claim, seat_views
    )
