"""Hands as arrays, read from the events a batch at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from liarsarena.cards import CARD_NAMES, NO_CARD
from liarsarena.core.events import DECISION, ROUND_END, ROUND_START, Event
from liarsarena.envs.poker.events import TURN_KINDS, UNKNOWN_CARD
from liarsarena.records.episode import Episode, Header

HANDS_PER_BATCH = 2_000

_CARDS = {name: card for card, name in enumerate(CARD_NAMES)} | {UNKNOWN_CARD: NO_CARD}


class Turn(NamedTuple):
    """A decision, and the table just before it."""

    seat: int
    street: int
    kind: str
    """An all-in is the call, bet or raise that it amounts to."""
    all_in: bool
    added: float
    pot: float
    to_call: float
    beyond_reach: float
    """The part of the pot that this seat's stack cannot match."""
    live: int
    """A bit for each seat that has not folded."""
    raises: int
    """Bets and raises so far on this street."""
    was_preflop_raiser: bool
    source: str
    reasoning: str


class Deal(NamedTuple):
    """The table as the flop, turn or river falls."""

    live: int
    stakes: list[float]
    behind: list[float]


class Hand:
    """One hand, built up event by event. The lists go by seat."""

    def __init__(self, episode: int, header: Header, start: Event) -> None:
        self.episode, self.players, self.round = episode, header.players, start.round
        self.is_scripted = start.round <= len(header.options.get("deals") or ())
        self.button, self.big_blind, self.stacks = (start.data[name] for name in ("button", "big_blind", "stacks"))
        seats = len(self.stacks)
        self.holes = [NO_CARD] * 2 * seats
        self.board: list[int] = []
        self.stakes, self.winnings, self.rewards = [0.0] * seats, [0.0] * seats, [0.0] * seats
        self.dead, self.is_over = 0.0, False
        self.live = sum(1 << seat for seat, stack in enumerate(self.stacks) if stack)
        self.turns: list[Turn] = []
        self.deals: list[Deal] = []
        self.preflop_raiser = -1
        self._behind = list(self.stacks)
        self._bets, self._raises = [0.0] * seats, 0
        self._decision: dict[str, Any] = {}

    def follow(self, kind: str, seat: Any, data: dict[str, Any]) -> None:
        if kind == DECISION:
            self._decision = data
        elif kind in TURN_KINDS:
            self._take_turn(kind, seat, data)
        elif kind == "hole_cards":
            self.holes[2 * seat : 2 * seat + 2] = map(_CARDS.__getitem__, data["cards"])
        elif kind == "blind":
            self._bet(seat, data["amount"])
        elif kind == "board":
            self.deals.append(Deal(self.live, self.stakes.copy(), self._behind.copy()))
            self.board += map(_CARDS.__getitem__, data["cards"])
            self._bets, self._raises = [0.0] * len(self.stacks), 0
        elif kind == "win":
            self.winnings[seat] += data["amount"]
        elif kind == "refund":
            self.stakes[seat] -= data["amount"]
        elif kind == "ante":
            self._behind[seat] -= data["amount"]
            if data["dead"]:
                self.dead += data["amount"]
            else:
                self.stakes[seat] += data["amount"]
        elif kind == ROUND_END:
            self.rewards, self.is_over = data["rewards"], True

    def _take_turn(self, kind: str, seat: int, data: dict[str, Any]) -> None:
        street, bets, story = len(self.deals), self._bets, self._decision
        highest, reach = max(bets), bets[seat] + self._behind[seat]
        owed = min(max(highest, 0 if street else self.big_blind), reach) - bets[seat]
        to_call = data["added"] if kind in ("check", "call") else owed
        beyond_reach = sum(bet - reach for bet in bets if bet > reach) if highest > reach else 0
        self.turns.append(
            Turn(
                seat, street, kind, data["all_in"], data["added"], sum(self.stakes) + self.dead, to_call, beyond_reach,
                self.live, self._raises, seat == self.preflop_raiser,
                story.get("source", "agent"), story.get("reasoning", ""),
            )
        )  # fmt: skip
        self._decision = {}
        if kind == "fold":
            self.live &= ~(1 << seat)
        elif kind != "check":
            self._bet(seat, data["added"])
            if kind != "call":
                self._raises += 1
                self.preflop_raiser = self.preflop_raiser if street else seat

    def _bet(self, seat: int, chips: float) -> None:
        self._bets[seat] += chips
        self.stakes[seat] += chips
        self._behind[seat] -= chips


def read_hands(episodes: Iterable[tuple[int, Episode]]) -> Iterator[Hand]:
    """Each hand of numbered episodes. The last of an unfinished episode may not be over."""
    for number, episode in episodes:
        hand = None
        for event in episode.events:
            kind, _, seat, data, _ = event
            if kind == ROUND_START:
                hand = Hand(number, episode.header, event)
            elif hand:
                hand.follow(kind, seat, data)
                if kind == ROUND_END:
                    yield hand
                    hand = None
        if hand:
            yield hand


class Batch:
    """Some hands, and their cards and chips as arrays of [hand, seat], padded to the widest table."""

    def __init__(self, hands: list[Hand]) -> None:
        self.hands = hands
        self.width = max((len(hand.stacks) for hand in hands), default=2)
        self.stacks = self.by_seat([hand.stacks for hand in hands])
        self.dealt_in = (self.stacks > 0) & self.each("is_over", bool)[:, None]
        """In a hand that is over."""
        self.holes = _padded([hand.holes for hand in hands], 2 * self.width, NO_CARD).reshape(-1, self.width, 2)
        self.boards = _padded([hand.board for hand in hands], 5, NO_CARD)

    def by_seat(self, rows: list[list[float]]) -> NDArray[np.float64]:
        return _padded(rows, self.width, 0.0)

    def each(self, name: str, dtype: type = int) -> NDArray[Any]:
        """One attribute of every hand."""
        return np.array([getattr(hand, name) for hand in self.hands], dtype)


def batches(episodes: Iterable[tuple[int, Episode]]) -> Iterator[Batch]:
    hands = read_hands(episodes)
    while some := list(islice(hands, HANDS_PER_BATCH)):
        yield Batch(some)


def seat_flags(masks: Any, width: int) -> NDArray[np.bool_]:
    """Masks with a bit for each seat, as [row, seat]."""
    return np.asarray(masks, int)[:, None] >> np.arange(width) & 1 == 1


def _padded(rows: list[Any], width: int, filler: float) -> NDArray[Any]:
    padded = [row if len(row) == width else [*row, *[filler] * (width - len(row))] for row in rows]
    return np.array(padded, type(filler)).reshape(-1, width)
