"""The rules of Liar's Bar."""

import numpy as np

from liarsarena.core.bits import first, has, next_after, nth, size
from liarsarena.core.jit import inline, subroutine
from liarsarena.core.kernel_state import (
    BETWEEN_ROUNDS,
    TERMINATED,
    TRUNCATED,
    UNSCRIPTED,
    Array,
    Record,
    reward,
    write,
)
from liarsarena.core.streams import below, open_stream
from liarsarena.envs.liars_bar.cards import DECK, JOKER, count_true, draw, one, pick, total
from liarsarena.envs.liars_bar.state import (
    CHALLENGE,
    CHALLENGED,
    CHAMBERS,
    DEALT,
    FIRST_PLAY,
    GUN,
    HAND_SIZE,
    MAX_PLAY,
    NOBODY,
    PASS,
    PASSED,
    PLAYED,
    PLAYS,
    REVEALED,
    ROUND_BEGUN,
    ROUND_ENDED,
    SCRIPTED_BULLETS,
    SCRIPTED_HANDS,
    SCRIPTED_SHOTS,
    SCRIPTED_STARTER,
    SCRIPTED_TARGET,
    SHOT,
)

_PLAYS = np.array(PLAYS)
_PLAYS_OF_HAND = np.array(
    [
        [
            sum(1 << action for action, (t, f) in enumerate(PLAYS, FIRST_PLAY) if t <= true and f <= false)
            for false in range(HAND_SIZE + 1)
        ]
        for true in range(HAND_SIZE + 1)
    ]
)


@inline
def note(state: Record, log: Record, kind: int, seat: int, amount: int, detail: int, flag: bool) -> None:
    """Log an entry, with the target as its stage."""
    write(log, kind, state.round, state.target, seat, amount, detail, flag)


@inline
def scripted(script: Array, row: int, place: int, chance: int) -> int:
    return script[row, place] if row < len(script) and script[row, place] != UNSCRIPTED else chance


@inline
def load_guns(table: Record, state: Record) -> None:
    """Put each living seat's bullet in one of the chambers that it has not fired."""
    stream = open_stream(state.seed, 0)
    for index in range(table.num_seats):
        seat = state.seats[index]
        ahead, stream = below(stream, CHAMBERS - seat.shots)
        if has(state.alive, index):
            seat.bullet = seat.shots + ahead


@inline
def start(table: Record, state: Record, script: Array) -> None:
    state.round, state.actor, state.shooter = 0, BETWEEN_ROUNDS, NOBODY
    state.alive = (1 << table.num_seats) - 1
    for index in range(table.num_seats):
        state.seats[index].shots = scripted(script, 0, SCRIPTED_SHOTS + index, 0)
    load_guns(table, state)
    for index in range(table.num_seats):
        seat = state.seats[index]
        seat.bullet, seat.outlasted = scripted(script, 0, SCRIPTED_BULLETS + index, seat.bullet), 0
        state.alive ^= (seat.shots > seat.bullet) << index


@inline
def deal(table: Record, state: Record, script: Array, stream: int) -> None:
    """Seats that are out draw too, and drop their cards unseen, so that no deal depends on the play."""
    deck = DECK
    for index in range(table.num_seats):
        seat = state.seats[index]
        seat.hand = seat.turns = 0
        for turn in range(HAND_SIZE):
            seat.plays[turn] = seat.claims[turn] = seat.lies[turn] = 0
        if state.round <= len(script):
            for place in range(SCRIPTED_HANDS + index * HAND_SIZE, SCRIPTED_HANDS + (index + 1) * HAND_SIZE):
                if script[state.round - 1, place] != UNSCRIPTED:
                    seat.hand += one(script[state.round - 1, place])
            deck -= seat.hand
    for index in range(table.num_seats):
        seat = state.seats[index]
        if not seat.hand:
            seat.hand, stream = draw(deck, HAND_SIZE, stream)
            deck -= seat.hand
        seat.hand *= has(state.alive, index)


@subroutine
def start_round(table: Record, state: Record, log: Record, script: Array) -> None:
    state.round += 1
    target, stream = below(open_stream(state.seed, state.round), JOKER)
    lot, stream = below(stream, size(state.alive))
    state.target = scripted(script, state.round - 1, SCRIPTED_TARGET, target)
    opener = state.shooter
    if opener == NOBODY:
        opener = scripted(script, state.round - 1, SCRIPTED_STARTER, nth(state.alive, lot))
    state.actor = state.starter = opener if has(state.alive, opener) else next_after(state.alive, opener)
    state.holding, state.claimant, state.revealed = state.alive, NOBODY, NOBODY
    deal(table, state, script, stream)
    if log.enabled:
        for index in range(table.num_seats):
            note(state, log, GUN, index, state.seats[index].shots, state.seats[index].bullet, False)
        note(state, log, ROUND_BEGUN, state.starter, 0, 0, False)
        for index in range(table.num_seats):
            if has(state.alive, index):
                note(state, log, DEALT, index, state.seats[index].hand, 0, False)


@inline
def legal_actions(table: Record, state: Record) -> int:
    hand = state.seats[state.actor].hand
    true = count_true(hand, state.target)
    plays = _PLAYS_OF_HAND[true, total(hand) - true]
    return plays if state.claimant == NOBODY else 1 << PASS | 1 << CHALLENGE


@inline
def record_play(state: Record, seat: Record, turn: int, cards: int) -> None:
    seat.plays[turn] = cards
    seat.claims[turn] = min(total(cards), MAX_PLAY) * (1 / MAX_PLAY)
    seat.lies[turn] = min(total(cards) - count_true(cards, state.target), MAX_PLAY) * (1 / MAX_PLAY)


@inline
def put_down(state: Record, log: Record, cards: int, automatic: bool) -> None:
    seat = state.seats[state.actor]
    record_play(state, seat, seat.turns, cards)
    seat.turns += 1
    seat.hand -= cards
    state.holding ^= (seat.hand == 0) << state.actor
    state.claimant = state.actor
    note(state, log, PLAYED, state.actor, cards, seat.hand, automatic)


@inline
def shoot(table: Record, state: Record, log: Record) -> None:
    seat = state.seats[state.shooter]
    hit = seat.shots == seat.bullet
    seat.shots += 1
    seat.outlasted = hit * (table.num_seats - size(state.alive))
    state.alive ^= hit << state.shooter
    note(state, log, SHOT, state.shooter, seat.shots, 0, hit)


@inline
def reveal(table: Record, state: Record, log: Record, challenger: int) -> None:
    """Turn the last play over, and end the round."""
    seat = state.seats[state.claimant]
    cards = seat.plays[seat.turns - 1]
    lie = count_true(cards, state.target) < total(cards)
    note(state, log, REVEALED, state.claimant, cards, 0, lie)
    state.shooter = state.claimant if lie else challenger
    state.revealed, state.claimant = state.claimant, NOBODY
    if state.shooter != NOBODY:
        shoot(table, state, log)
    winner = NOBODY
    if size(state.alive) == 1:
        state.actor, winner = TERMINATED, first(state.alive)
        for index in range(table.num_seats):
            reward(state, index, 1.0 if index == winner else -1 / (table.num_seats - 1))
    else:
        state.actor = TRUNCATED if state.round == table.max_rounds else BETWEEN_ROUNDS
    note(state, log, ROUND_ENDED, state.shooter, winner, 0, False)


@inline
def play(table: Record, state: Record, log: Record, action: int, cards: int) -> None:
    """Make a legal move. A pile of `cards` other than 0 says which true and false cards a play puts down."""
    hand, forced = state.seats[state.actor].hand, action >= FIRST_PLAY
    if action >= FIRST_PLAY:
        true, false = _PLAYS[action - FIRST_PLAY, 0], _PLAYS[action - FIRST_PLAY, 1]
        put_down(state, log, cards if cards else pick(hand, state.target, true, false), False)
        state.actor = next_after(state.holding, state.actor)
        if not (table.last_must_challenge and size(state.holding) == 1):
            return
    challenger = state.actor
    if action == PASS:
        note(state, log, PASSED, state.actor, state.claimant, 0, False)
        state.claimant = NOBODY
        if size(state.holding) > 1:
            return
        put_down(state, log, hand, True)
        challenger = NOBODY
    else:
        note(state, log, CHALLENGED, state.actor, state.claimant, 0, forced)
    reveal(table, state, log, challenger)
