"""What one seat may know of a hold'em table."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from liarsarena.cards.notation import CARD_NAMES
from liarsarena.core.events import Event
from liarsarena.core.kernel_state import Array, reader
from liarsarena.core.view import View
from liarsarena.envs.poker import betting
from liarsarena.envs.poker.events import narrate
from liarsarena.envs.poker.settings import PokerSettings
from liarsarena.envs.poker.state import BOARD_SIZES, FIRST_HOLE, STATE, STREETS

Status = Literal["in", "all in", "folded", "out"]

_read = reader(STATE, "round street button big_blind pot current_bet dealt_in live movers shown cards seats")
_BEFORE_BUTTON = ("UTG", "UTG+1", "UTG+2", "UTG+3", "UTG+4")


def positions(count: int) -> tuple[str, ...]:
    """The names of `count` dealt-in seats, starting left of the button."""
    if count == 2:
        return ("BB", "BTN")
    others = count - 3
    late = ("HJ", "CO")[max(3 - others, 0) :] if others > 1 else ()
    return ("SB", "BB", *_BEFORE_BUTTON[: others - len(late)], *late, "BTN")


class SeatView(NamedTuple):
    stack: int
    bet: int
    """On this street."""
    status: Status
    position: str | None
    cards: tuple[str, ...]
    """Empty unless they are the observer's own or were shown down."""


@dataclass(frozen=True, slots=True)
class PokerView(View):
    max_hands: int
    street: str
    board: tuple[str, ...]
    button: int
    big_blind: int
    pot: int
    """All chips put in, this street's bets included."""
    current_bet: int
    seats: tuple[SeatView, ...]

    @property
    def hole_cards(self) -> tuple[str, ...]:
        return self.seats[self.seat].cards

    @property
    def stack(self) -> int:
        return self.seats[self.seat].stack

    @property
    def position(self) -> str | None:
        return self.seats[self.seat].position

    @property
    def to_call(self) -> int:
        own = self.seats[self.seat]
        return betting.to_call.py_func(self, own) if own.status == "in" else 0  # type: ignore[attr-defined]

    def pot_raise(self, fraction: float) -> int:
        """The total bet that calls, then raises by `fraction` of the pot. It may lie outside the legal range."""
        return betting.pot_raise.py_func(self, self.seats[self.seat], fraction)  # type: ignore[attr-defined]

    @property
    def pot_odds(self) -> float:
        """The share of the time that a call must win to break even, leaving out bets that it cannot match."""
        own = self.seats[self.seat]
        beyond_reach = sum(max(seat.bet - own.bet - own.stack, 0) for seat in self.seats)
        return self.to_call / (self.pot - beyond_reach + self.to_call) if self.to_call else 0.0

    def text(self, names: Sequence[str]) -> str:
        lines = [
            f"No-limit hold'em, hand {self.round} of {self.max_hands}, {self.street}. You are {names[self.seat]}.",
            f"Your cards: {' '.join(self.hole_cards) or 'none'}",
            f"Board: {' '.join(self.board) or 'none'}",
            f"Pot: {self.pot}, counting this street's bets",
        ]
        if self.to_call:
            lines.append(f"Bet to match: {self.current_bet}. To call: {self.to_call} (pot odds {self.pot_odds:.1%})")
        lines += ["", "Seats, clockwise:"]
        for index, seat in enumerate(self.seats):
            facts: list[object] = [seat.position, f"stack {seat.stack}", seat.bet and f"bet {seat.bet}"]
            facts += [seat.status != "in" and seat.status, index == self.to_act and "to act"]
            lines.append(
                f"  {names[index]}{' (you)' * (index == self.seat)}: {', '.join(map(str, filter(None, facts)))}"
            )
        lines += [
            "",
            "This hand:",
            *(f"  {narrate(event, names)}" for event in self.history if event.kind != "hole_cards"),
        ]
        return "\n".join(lines)


def view_of(
    state: Array, settings: PokerSettings, observer: int, to_act: int | None, history: tuple[Event, ...]
) -> PokerView:
    round, street, button, big_blind, pot, current_bet, dealt_in, live, movers, shown, cards, seats = _read(state)
    count, cards = settings.num_players, tuple([CARD_NAMES[card] for card in cards.tolist()])
    stacks, bets = seats["stack"].tolist(), seats["bet"].tolist()
    seen, named = shown | dealt_in & 1 << observer, _positions_by_seat(count, dealt_in, button)
    holes = [cards[FIRST_HOLE + 2 * index :][:2] if seen >> index & 1 else () for index in range(count)]
    statuses = _statuses(count, dealt_in, live, live if to_act is None else movers)
    seat_views = tuple(map(SeatView, stacks, bets, statuses, named, holes))
    board = cards[: BOARD_SIZES[street]]
    return PokerView(
        observer, count, round, to_act, history,
        settings.max_hands, STREETS[street], board, button, big_blind, pot, current_bet, seat_views,
    )  # fmt: skip


@lru_cache(4096)
def _statuses(count: int, dealt_in: int, live: int, with_chips: int) -> tuple[Status, ...]:
    def status(seat: int) -> Status:
        if not live & seat:
            return "folded" if dealt_in & seat else "out"
        return "in" if with_chips & seat else "all in"

    return tuple(status(1 << index) for index in range(count))


@cache
def _positions_by_seat(count: int, dealt_in: int, button: int) -> tuple[str | None, ...]:
    order = [index % count for index in range(button + 1, button + 1 + count) if dealt_in >> index % count & 1]
    return tuple(map(dict(zip(order, positions(len(order)), strict=True)).get, range(count)))
