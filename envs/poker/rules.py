"""A session of hold'em: the button, the blinds, the deal, and the menu of actions."""

from liarsarena.core.bits import has, next_after, size
from liarsarena.core.jit import inline, subroutine
from liarsarena.core.kernel_state import BETWEEN_ROUNDS, UNSCRIPTED, Array, Record
from liarsarena.core.streams import below, open_stream
from liarsarena.envs.poker.betting import (
    announce,
    clear_table,
    end_turn,
    fold,
    least_raise,
    may_raise,
    most_raise,
    open_betting,
    post_ante,
    post_blind,
    pot_raise,
    to_call,
    wager,
)
from liarsarena.envs.poker.state import (
    CHECK_OR_CALL,
    FIRST_BET_SIZE,
    FIRST_HOLE,
    FOLD,
    LEAST_RAISE,
    NO_CARD,
    SCRIPTED_BUTTON,
)


@inline
def start(table: Record, state: Record, script: Array) -> None:
    state.round = 0
    state.actor = BETWEEN_ROUNDS
    state.button, _ = below(open_stream(state.seed, 0), table.num_seats)
    if len(script) and script[0, SCRIPTED_BUTTON] != UNSCRIPTED:
        state.button = script[0, SCRIPTED_BUTTON]
    for index in range(table.num_seats):
        state.seats[index].stack = table.stacks[index]
        state.seats[index].won = 0


@inline
def deal(table: Record, state: Record) -> None:
    """Fill each empty place in `state.cards`. Busted seats get cards too, so that no deal depends on the play."""
    places, taken = FIRST_HOLE + 2 * table.num_seats, 0
    for place in range(places):
        if state.cards[place] != NO_CARD:
            taken |= 1 << state.cards[place]
    stream = open_stream(state.seed, state.round)
    for place in range(places):
        while state.cards[place] == NO_CARD:
            card, stream = below(stream, 52)
            if not has(taken, card):
                state.cards[place] = card
                taken |= 1 << card


@inline
def move_button(state: Record) -> int:
    """Place the button and the big blind, and return the small blind's seat."""
    seats, first_hand = state.dealt_in, state.round == 1
    if size(seats) == 2:
        # Going by the big blind keeps anybody from posting it twice running when a table shrinks to two.
        state.big_blind_seat = next_after(seats, state.button if first_hand else state.big_blind_seat)
        state.button = next_after(seats, state.big_blind_seat)
        return state.button
    if not first_hand:
        state.button = next_after(seats, state.button)
    small_blind_seat = next_after(seats, state.button)
    state.big_blind_seat = next_after(seats, small_blind_seat)
    return small_blind_seat


@subroutine
def start_round(table: Record, state: Record, log: Record, script: Array) -> None:
    if table.cash:
        for index in range(table.num_seats):
            state.seats[index].stack = table.stacks[index]
    clear_table(table, state)
    for place in range(FIRST_HOLE + 2 * table.num_seats):
        state.cards[place] = script[state.round - 1, place] if state.round <= len(script) else NO_CARD
    deal(table, state)
    small_blind_seat = move_button(state)
    level = table.levels[min((state.round - 1) // table.hands_per_level, table.num_levels - 1)]
    state.big_blind = level.big_blind
    announce(table, state, log, level.small_blind)
    if table.big_blind_ante:
        after_blind = max(state.seats[state.big_blind_seat].stack - level.big_blind, 0)  # The blind is paid first.
        post_ante(state, log, state.big_blind_seat, min(level.ante, after_blind), table.big_blind_ante)
    elif level.ante:
        for index in range(table.num_seats):
            post_ante(state, log, index, level.ante, table.big_blind_ante)
    post_blind(state, log, small_blind_seat, level.small_blind)
    post_blind(state, log, state.big_blind_seat, level.big_blind)
    open_betting(table, state, log, level.big_blind)


@inline
def action_total(table: Record, state: Record, action: int) -> int:
    """The actor's bet on this street after an action other than a fold."""
    seat = state.seats[state.actor]
    if action == CHECK_OR_CALL:
        return seat.bet + to_call(state, seat)
    if action == LEAST_RAISE:
        return least_raise(state, seat)
    if action == FIRST_BET_SIZE + table.num_bet_sizes:
        return most_raise(seat)
    return pot_raise(state, seat, table.bet_sizes[action - FIRST_BET_SIZE])


@inline
def legal_actions(table: Record, state: Record) -> int:
    seat = state.seats[state.actor]
    legal = (1 << CHECK_OR_CALL) | ((state.current_bet > seat.bet) << FOLD)
    if may_raise(state):
        # The sizes ascend, so one that does not top the last on offer is too small or a repeat.
        last, most = least_raise(state, seat), most_raise(seat)
        legal |= ((last < most) << LEAST_RAISE) | (1 << (FIRST_BET_SIZE + table.num_bet_sizes))
        for number in range(table.num_bet_sizes):
            total = pot_raise(state, seat, table.bet_sizes[number])
            legal |= ((last < total) & (total < most)) << (FIRST_BET_SIZE + number)
            last = max(last, total)
    return legal


@inline
def play(table: Record, state: Record, log: Record, action: int, total: int) -> None:
    """Make a legal move. A `total` other than 0 replaces the action's own size."""
    if action == FOLD:
        fold(state, log)
    else:
        wager(table, state, log, total if total else action_total(table, state, action))
    end_turn(table, state, log)
