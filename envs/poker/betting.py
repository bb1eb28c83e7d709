"""One hand of hold'em, from the forced bets to the last decision."""

from liarsarena.core.bits import has, next_after, size
from liarsarena.core.jit import inline, subroutine
from liarsarena.core.kernel_state import Record
from liarsarena.envs.poker.entries import note
from liarsarena.envs.poker.settlement import settle, turn_street
from liarsarena.envs.poker.state import (
    ANTE,
    BET,
    BLIND,
    CALLED,
    CHECKED,
    FIRST_HOLE,
    FOLDED,
    HAND_START,
    HOLE_CARDS,
    PREFLOP,
    RAISED,
    RIVER,
    TALLY,
    TURNS_KEPT,
)

# What the seat to act faces.


@inline
def to_call(state: Record, seat: Record) -> int:
    return min(state.current_bet - seat.bet, seat.stack)


@inline
def most_raise(seat: Record) -> int:
    return seat.bet + seat.stack


@inline
def least_raise(state: Record, seat: Record) -> int:
    return min(state.current_bet + state.full_raise, most_raise(seat))


@inline
def pot_raise(state: Record, seat: Record, fraction: float) -> int:
    """The total bet that calls, then raises by `fraction` of the pot, to the nearest chip."""
    return state.current_bet + int(fraction * (state.pot + state.current_bet - seat.bet) + 0.5)


@inline
def may_raise(state: Record) -> bool:
    seat = state.seats[state.actor]
    # Short all-ins reopen the betting for a seat that has acted only once they add up to a full raise.
    if most_raise(seat) <= state.current_bet or (seat.turns and state.current_bet - seat.bet < state.full_raise):
        return False
    rivals = state.movers & ~(1 << state.actor)
    while rivals:
        rival = next_after(rivals, state.actor)
        if most_raise(state.seats[rival]) > state.current_bet:
            return True
        rivals &= ~(1 << rival)
    return False


# Before the first decision.


@inline
def clear_table(table: Record, state: Record) -> None:
    """Make ready for a new hand among the seats that have chips."""
    state.round += 1
    state.street = PREFLOP
    state.pot = state.shown = state.dealt_in = 0
    for index in range(table.num_seats):
        seat = state.seats[index]
        seat.bet = seat.stake = seat.turns = seat.strength = 0
        for turn in range(len(seat.wagers)):
            seat.wagers[turn] = 0
        if seat.stack:
            state.dealt_in |= 1 << index
            seat.opening_stack = seat.stack
            seat.last_hand = state.round
    state.live = state.movers = state.dealt_in


@inline
def announce(table: Record, state: Record, log: Record, small_blind: int) -> None:
    if log.enabled:
        for index in range(table.num_seats):
            note(state, log, TALLY, index, state.seats[index].stack, 0)
        note(state, log, HAND_START, state.button, state.big_blind, small_blind)


@inline
def pay_in(state: Record, index: int, chips: int) -> int:
    """Move `chips`, or all that the seat has, to the pot."""
    seat = state.seats[index]
    chips = min(chips, seat.stack)
    seat.stack -= chips
    seat.stake += chips
    state.pot += chips
    state.movers &= ~((seat.stack == 0) << index)
    return chips


@inline
def post_ante(state: Record, log: Record, index: int, chips: int, dead: bool) -> None:
    """A dead ante goes to the main pot, and nobody has to match it."""
    paid = pay_in(state, index, chips)
    if paid:
        state.seats[index].stake -= paid * dead
        note(state, log, ANTE, index, paid, dead)


@inline
def post_blind(state: Record, log: Record, index: int, chips: int) -> None:
    paid = pay_in(state, index, chips)
    if paid:
        state.seats[index].bet += paid
        note(state, log, BLIND, index, paid, 0)


@inline
def open_betting(table: Record, state: Record, log: Record, current_bet: int) -> None:
    """Start left of the big blind. `current_bet` is the full blind, even if its seat could pay only part."""
    if log.enabled:
        for index in range(table.num_seats):
            if has(state.dealt_in, index):
                place = FIRST_HOLE + 2 * index
                note(state, log, HOLE_CARDS, index, state.cards[place], state.cards[place + 1])
    state.current_bet = current_bet
    state.full_raise = state.big_blind
    state.waiting = state.movers
    pass_turn(table, state, log, state.big_blind_seat)


# The decisions.


@inline
def fold(state: Record, log: Record) -> None:
    state.live &= ~(1 << state.actor)
    state.movers &= ~(1 << state.actor)
    note(state, log, FOLDED, state.actor, state.seats[state.actor].bet, 0)


@inline
def wager(table: Record, state: Record, log: Record, total: int) -> None:
    """Check, call, bet or raise: bring the actor's bet on this street to `total`."""
    seat = state.seats[state.actor]
    added = pay_in(state, state.actor, total - seat.bet)
    seat.bet += added
    seat.wagers[state.street * TURNS_KEPT + min(seat.turns, TURNS_KEPT - 1)] = seat.bet * table.scale
    seat.turns += 1
    kind = CALLED if added else CHECKED
    if total > state.current_bet:
        kind = RAISED if state.current_bet else BET
        state.full_raise = max(state.full_raise, total - state.current_bet)
        state.current_bet = total
        state.waiting = state.movers
    note(state, log, kind, state.actor, seat.bet, added)


@inline
def end_turn(table: Record, state: Record, log: Record) -> None:
    state.waiting &= ~(1 << state.actor)
    pass_turn(table, state, log, state.actor)


@subroutine
def pass_turn(table: Record, state: Record, log: Record, after: int) -> None:
    """Find the next seat with a decision, on this street or the next, or else settle the hand."""
    if size(state.movers) > 1:
        if not state.waiting:
            if state.street == RIVER:
                settle(table, state, log)
                return
            turn_street(table, state, log)
            state.current_bet = 0
            state.full_raise = state.big_blind
            state.waiting = state.movers
            after = state.button
        state.actor = next_after(state.waiting, after)
        return
    if state.waiting:
        # The last seat with chips has only the bets really made to match, and nobody to bet against.
        state.actor = next_after(state.waiting, after)
        state.current_bet = 0
        for index in range(table.num_seats):
            if has(state.live, index):
                state.current_bet = max(state.current_bet, state.seats[index].bet)
        if state.current_bet > state.seats[state.actor].bet:
            return
    settle(table, state, log)
