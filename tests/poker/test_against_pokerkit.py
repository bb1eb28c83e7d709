"""Random hands played on both engines, which must agree on who acts, on what is legal, and on the payouts."""

import random
from collections import Counter
from fractions import Fraction
from functools import lru_cache

import pytest
from pokerkit import Automation, Mode, NoLimitTexasHoldem, StandardHighHand

import liarsarena as la
from tests.support import scaled

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

BY_HAND = (Automation.HOLE_DEALING, Automation.BOARD_DEALING, Automation.CARD_BURNING)
AUTOMATIC = tuple(automation for automation in Automation if automation not in BY_HAND)
DECK = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]

# Where PokerKit rules otherwise. A short big blind changes every later amount, so those hands are not compared.
ODD_CHIPS = "odd chips go one each, not all to the first winner"
LIMPER = "a limper may not raise a short all-in"
CHECKER = "a checker may not raise an all-in below the big blind"
SHORT_BLIND = "a short big blind still sets the price"
BLIND_FIRST = "the blind is paid before a big-blind ante"


def random_table(rng):
    count, big = rng.randint(2, 9), rng.choice([2, 2, 5, 10])
    depth = rng.choice([3, 10, 30, 100])
    stacks = [rng.randint(1, big * rng.choice([depth, depth, 4])) for _ in range(count)]
    ante, dead = rng.choice([(0, False), (rng.randint(1, big), False), (rng.randint(1, big), True)])
    return stacks, big // 2, big, ante, dead


def oracle(stacks, small, big, ante, dead, seen):
    count, blind_seat = len(stacks), int(len(stacks) > 2)
    if dead and stacks[blind_seat] < big + ante:
        seen[BLIND_FIRST] += 1
        ante = max(stacks[blind_seat] - big, 0)
    antes = [0, ante] + [0] * (count - 2) if dead else ante
    # Exact shares, so that rounding is all that can differ in a split pot.
    game = NoLimitTexasHoldem(
        AUTOMATIC, not dead, antes, (small, big), big, mode=Mode.TOURNAMENT, divmod=lambda a, b: (Fraction(a, b), 0)
    )
    return game(stacks, count)


def catch_up(state, board):
    while state.status:
        if state.can_burn_card("??"):
            state.burn_card("??")
            dealt = len(state.board_cards)
            state.deal_board("".join(board[dealt : dealt + 1 if dealt else 3]))
        elif sum(bool(stack) for stack, live in zip(state.stacks, state.statuses, strict=True) if live) == 1 and (
            state.checking_or_calling_amount == 0
        ):
            state.check_or_call()  # Its only move: nobody is left to bet against. We do not ask.
        else:
            return


def play_both(seed, seen):
    rng = random.Random(seed)
    stacks, small, big, ante, dead = random_table(rng)
    count = len(stacks)
    cards = rng.sample(DECK if rng.random() < 0.7 else DECK[-24:], 5 + 2 * count)  # A short deck makes ties.
    board, hands = cards[:5], ["".join(cards[5 + 2 * seat : 7 + 2 * seat]) for seat in range(count)]
    env = la.poker_v0(stacks=stacks, blinds=(small, big), ante=ante, big_blind_ante=dead, max_hands=1)
    env.reset(options={"button": count - 1, "deals": [{"hands": hands, "board": board}]})
    state = oracle(stacks, small, big, ante, dead, seen)
    for seat, hand in enumerate(hands):
        state.deal_hole(hand, seat)
    if not env.is_over and env.view("player_0").current_bet > max(state.bets):
        seen[SHORT_BLIND] += 1
        return finish_alone(env, rng, stacks)
    catch_up(state, board)
    while not env.is_over:
        view, moves = env.view(env.agent_selection), {move.name: move for move in env.legal_moves()}
        assert (view.seat, view.to_call) == (state.actor_index, state.checking_or_calling_amount)
        assert ("fold" in moves) == state.can_fold()
        turns = [event for event in view.history if event.data.get("street") == view.street and event.kind != "board"]
        full_raise_made = state.completion_betting_or_raising_amount >= big
        if "all_in" in moves:
            least = (moves.get("bet") or moves.get("raise") or moves["all_in"]).amount
            assert least == state.min_completion_betting_or_raising_to_amount
            assert moves["all_in"].amount == state.max_completion_betting_or_raising_to_amount
        elif state.can_complete_bet_or_raise_to():
            assert not full_raise_made
            assert any(event.seat == view.seat for event in turns)
            assert view.to_call < big
            seen[LIMPER if view.street == "preflop" else CHECKER] += 1
        weights = [{"fold": 2, "all_in": 1, "bet": 2, "raise": 2}.get(name, 6) for name in moves]
        move = rng.choices(list(moves.values()), weights)[0]
        if move.min_amount:
            most = min(move.max_amount, rng.choice([move.min_amount, 2 * move.min_amount, move.max_amount]))
            move = la.Move(move.name, rng.randint(move.min_amount, most))
        env.step(move)
        if move.name == "fold":
            state.fold()
        elif move.name in ("check", "call"):
            state.check_or_call()
        else:
            state.complete_bet_or_raise_to(move.amount)
        catch_up(state, board)
    assert not state.status
    rewards, wins = env.outcome().rewards, [event for event in env.events("player_0") if event.kind == "win"]
    assert sum(rewards) == 0
    pots = Counter(win.data["pot"] for win in wins)
    seen["side pots"] += len(pots) > 1
    seen["compared"] += 1
    if list(rewards) != state.payoffs:
        seen[ODD_CHIPS] += 1
        for seat in range(count):
            splits = sum(win.seat == seat and pots[win.data["pot"]] > 1 for win in wins)
            assert rewards[seat] == state.payoffs[seat] or abs(rewards[seat] - state.payoffs[seat]) < splits


def finish_alone(env, rng, stacks):
    while not env.is_over:
        env.step(rng.choice(env.legal_moves()))
    rewards = env.outcome().rewards
    assert sum(rewards) == 0
    assert all(reward >= -stack for reward, stack in zip(rewards, stacks, strict=True))


@pytest.mark.parametrize("quarter", range(4))
def test_random_hands_agree(quarter, monkeypatch):
    # PokerKit spends most of its time ranking the same cards again.
    best_hand = lru_cache(StandardHighHand.from_game)
    monkeypatch.setattr(StandardHighHand, "from_game", lambda hole, board=(): best_hand(tuple(hole), tuple(board)))
    seen, hands, seed = Counter(), scaled(2_000, 100_000) // 4, quarter * 10**6
    while seen["compared"] < hands:
        try:
            play_both(seed, seen)
        except Exception as error:
            error.add_note(f"in the hand with seed {seed}")
            raise
        seed += 1
    assert seen["side pots"] > hands / 4
    assert all(seen[difference] for difference in (ODD_CHIPS, LIMPER, SHORT_BLIND, BLIND_FIRST))
