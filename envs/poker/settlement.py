"""The board, the showdown and the pots."""

from liarsarena.cards.evaluator import card_bit, hand_value
from liarsarena.core.bits import first, has, next_after, size
from liarsarena.core.jit import inline, subroutine
from liarsarena.core.kernel_state import BETWEEN_ROUNDS, TERMINATED, Record, reward
from liarsarena.envs.poker.entries import note
from liarsarena.envs.poker.state import (
    BOARD,
    BUST,
    FIRST_HOLE,
    FLOP,
    HAND_END,
    REFUND,
    RIVER,
    SHOW,
    TALLY,
    WIN,
)


@inline
def deal_board(state: Record, log: Record) -> None:
    state.street += 1
    if log.enabled:
        for place in range(0 if state.street == FLOP else state.street + 1, state.street + 2):
            note(state, log, BOARD, state.button, state.cards[place], place)


@inline
def turn_street(table: Record, state: Record, log: Record) -> None:
    for index in range(table.num_seats):
        state.seats[index].bet = state.seats[index].turns = 0
    deal_board(state, log)


@inline
def return_uncalled(table: Record, state: Record, log: Record) -> None:
    """Give back the part of the largest stake that nobody matched."""
    leader = largest = second = 0
    for index in range(table.num_seats):
        stake = state.seats[index].stake
        leader = index if stake > largest else leader
        second = max(second, min(stake, largest))
        largest = max(largest, stake)
    if largest > second:
        state.seats[leader].stake = second
        state.seats[leader].stack += largest - second
        state.pot -= largest - second
        note(state, log, REFUND, leader, largest - second, 0)


@inline
def show_down(table: Record, state: Record, log: Record) -> None:
    """Run out the board and turn the live hands face up."""
    while state.street < RIVER:
        deal_board(state, log)
    board = 0
    for place in range(FIRST_HOLE):
        board |= card_bit(state.cards[place])
    state.shown = state.live & ~state.mucking
    index = state.button
    for _ in range(size(state.shown)):
        index = next_after(state.shown, index)
        one, other = state.cards[FIRST_HOLE + 2 * index], state.cards[FIRST_HOLE + 2 * index + 1]
        state.seats[index].strength = hand_value(board | card_bit(one) | card_bit(other))
        note(state, log, SHOW, index, state.seats[index].strength, one * 52 + other)


@inline
def award(state: Record, log: Record, contenders: int, chips: int, pot_number: int) -> None:
    """Share one pot among its best hands. Odd chips go one each, starting left of the button."""
    best, winners = -1, 0
    while contenders:
        index = first(contenders)
        contenders &= contenders - 1
        strength = state.seats[index].strength
        winners = (winners if strength <= best else 0) | ((strength >= best) << index)
        best = max(best, strength)
    share, odd_chips = (chips, 0) if size(winners) == 1 else divmod(chips, size(winners))
    index = state.button
    for position in range(size(winners)):
        index = next_after(winners, index)
        state.seats[index].stack += share + (position < odd_chips)
        note(state, log, WIN, index, share + (position < odd_chips), pot_number)


@inline
def award_pots(table: Record, state: Record, log: Record) -> None:
    """Pay the main pot, then each side pot. A pot closes at the smallest stake among its contenders."""
    contenders, pot_number = state.live, 0
    while contenders:
        level = state.seats[first(contenders)].stake
        for index in range(table.num_seats):
            level = min(level, state.seats[index].stake if has(contenders, index) else level)
        above, deeper = 0, 0
        for index in range(table.num_seats):
            excess = max(state.seats[index].stake - level, 0)
            above += excess
            deeper |= (excess > 0) << index
        deeper &= contenders
        chips = state.pot - (above if deeper else 0)
        state.pot -= chips
        award(state, log, contenders, chips, pot_number)
        contenders, pot_number = deeper, pot_number + 1


@subroutine
def settle(table: Record, state: Record, log: Record) -> None:
    """Finish the hand, and the episode if it was the last."""
    return_uncalled(table, state, log)
    if size(state.live) > 1:
        show_down(table, state, log)
    award_pots(table, state, log)
    with_chips = 0
    for index in range(table.num_seats):
        seat = state.seats[index]
        net = seat.stack - seat.opening_stack if has(state.dealt_in, index) else 0
        seat.bet = 0
        seat.won += net
        reward(state, index, net)
        with_chips += seat.stack > 0
        if net and not seat.stack and not table.cash:
            note(state, log, BUST, index, 0, 0)
        note(state, log, TALLY, index, net, 0)
    note(state, log, HAND_END, state.button, 0, 0)
    state.current_bet = state.waiting = 0
    goes_on = state.round < table.max_hands and (table.cash or with_chips > 1)
    state.actor = BETWEEN_ROUNDS if goes_on else TERMINATED
