"""Hands that were dealt elsewhere: any forced bets, and cards that may be unknown, on the same rules."""

from typing import NamedTuple

import numpy as np

from liarsarena.core.drivers import AT_RESET, PLAY, RESUME
from liarsarena.core.events import Event
from liarsarena.core.jit import bind, kernel
from liarsarena.core.kernel_state import Array
from liarsarena.core.moves import Move
from liarsarena.envs.poker.betting import announce, clear_table, open_betting, post_ante, post_blind
from liarsarena.envs.poker.env import PokerEnv
from liarsarena.envs.poker.events import TURN_KINDS, UNKNOWN_CARD
from liarsarena.envs.poker.moves import Turn
from liarsarena.envs.poker.rules import deal
from liarsarena.envs.poker.state import CARD_PLACES, CHECK_OR_CALL, FIRST_HOLE, FOLD, NO_CARD


class Setup(NamedTuple):
    """A hand before its first decision. The lists go by seat, and the last seat has the button."""

    stacks: list[int]
    antes: list[int]
    blinds: list[int]
    """A negative blind was posted out of turn: it counts as a bet, but does not move the first turn."""
    min_bet: int
    dead_antes: bool
    holes: list[list[int]]
    """The cards that are known."""
    board: list[int]
    mucking: set[int]


@kernel
def open_hand(
    tables: Array, states: Array, logs: Array, chips: Array, cards: Array, min_bet: int, dead_antes: bool, mucking: int
) -> None:
    table, state, log = tables[0], states[0], logs[0]
    stacks, antes, blinds = chips[0], chips[1], chips[2]
    state.round = log.count = state.big_blind_seat = current_bet = small_blind = payers = 0
    state.button, state.big_blind, state.mucking = table.num_seats - 1, min_bet, mucking
    for index in range(table.num_seats):
        state.seats[index].stack, state.seats[index].won = stacks[index], 0
        if table.num_seats > 2 and blinds[index] >= blinds[state.big_blind_seat]:
            state.big_blind_seat = index
        current_bet = max(current_bet, abs(blinds[index]))
        payers += antes[index] > 0
    first_blind = blinds[1 if table.num_seats == 2 else 0]
    if first_blind < current_bet:
        small_blind = max(first_blind, 0)
    clear_table(table, state)
    for place in range(len(cards)):
        state.cards[place] = cards[place]
    deal(table, state)  # Stand-ins for the unknown cards, which are never shown.
    announce(table, state, log, small_blind)
    for index in range(table.num_seats):
        owed_first = abs(blinds[index]) if payers == 1 and dead_antes else 0  # A big-blind ante comes second.
        post_ante(state, log, index, min(antes[index], max(stacks[index] - owed_first, 0)), dead_antes)
    for index in range(table.num_seats):
        post_blind(state, log, index, abs(blinds[index]))
    open_betting(table, state, log, current_bet)


class HandReplay(PokerEnv):
    """A table for one hand after another. It also lets a seat fold with nothing to call, as people do."""

    def __init__(self, num_players: int) -> None:
        super().__init__(num_players=num_players, max_hands=1, cash=True, bet_sizes=())
        self._street, self._legal = self._state["street"], self._state["legal"]
        arrays = np.zeros((3, num_players), np.int64), np.zeros(CARD_PLACES, np.int8)
        self._open_hand = bind(open_hand, self.table, self._state, self._entries, *arrays, 0, False, 0)

    def begin(self, setup: Setup) -> None:
        cards = _padded(setup.board, FIRST_HOLE) + [card for hole in setup.holes for card in _padded(hole, 2)]
        self._known = [len(hole) for hole in setup.holes]
        mucking = sum(1 << seat for seat, known in enumerate(self._known) if known < 2 or seat in setup.mucking)
        chips = np.array([setup.stacks, setup.antes, setup.blinds], np.int64)
        self._open()
        self._open_hand(
            self.table, self._state, self._entries, chips, np.array(cards, np.int8),
            setup.min_bet, setup.dead_antes, mucking,
        )  # fmt: skip
        self._run(RESUME, 0, AT_RESET)

    @property
    def actor(self) -> int:
        return self._seats[self.agent_selection]

    @property
    def street(self) -> int:
        return self._street.item()

    def fold(self) -> None:
        self._legal[0] |= 1 << FOLD
        self._run(PLAY, FOLD, 0)

    def check_or_call(self) -> None:
        self._run(PLAY, CHECK_OR_CALL, 0)

    def raise_to(self, total: int) -> None:
        turn = Turn(self.table, self._state)
        self._apply(turn.resolve(Move(turn.verb, total)))

    def live_seats(self) -> list[int]:
        live = self._state["live"].item()
        return [seat for seat in range(len(self._known)) if live >> seat & 1]

    def sole_mover(self) -> int:
        """The one live seat that is not all-in, once the hand is over, or -1."""
        return self._state["movers"].item().bit_length() - 1

    def story(self) -> list[Event]:
        """The hand's events, with a decision before each turn, and unknown cards left unknown."""
        events = []
        for event in self._whole_log().events:
            kind, _, seat, data, _ = event
            if kind in TURN_KINDS:
                events.append(self._decision_behind([event]))
            elif kind == "hole_cards" and (known := self._known[seat]) < 2:  # type: ignore[index]
                data["cards"][known:] = [UNKNOWN_CARD] * (2 - known)
            events.append(event)
        return events


def _padded(cards: list[int], length: int) -> list[int]:
    return cards + [NO_CARD] * (length - len(cards))
