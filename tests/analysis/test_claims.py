from itertools import combinations

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import liarsarena as la
from liarsarena.analysis.poker import claims, facts
from liarsarena.cards import Category, hand_category, parse_cards


@pytest.mark.parametrize(
    ("text", "category"),
    [
        ("I have top pair with a good kicker.", "pair"),
        ("Top pair and a flush draw, so I bet.", "pair"),
        ("I flopped a set of nines.", "three of a kind"),
        ("With trips I want value from worse two pair.", "three of a kind"),
        ("I have no flush, just two pair.", "two pair"),
        ("I don't have a straight but I do have a pair.", "pair"),
        ("He may hold a flush, a straight or a set, but my overpair is still good.", "pair"),
        ("If he has a full house, I have a flush and will pay.", "flush"),
        ("I have an ace-high flush.", "flush"),
        ("I only have king high.", "high card"),
        ("I hold a straight flush!", "straight flush"),
        ("Kings full is the nuts here.", "full house"),
        ("Player 3 bet, so calling with second pair is fine.", "pair"),
        ("I have two pair. A flush is possible.", "two pair"),
        ("I have a flush draw and a straight draw.", None),
        ("I have straight and flush draws.", None),
        ("I have a backdoor flush and a gutshot straight.", None),
        ("Player 2 probably has two pair.", None),
        ("If I hit my flush I can win a big pot.", None),
        ("I have nine outs to a flush.", None),
        ("I can represent a straight.", None),
        ("I am drawing to a straight.", None),
        ("There is a pair on the board.", None),
        ("This is an ace-high board.", None),
        ("I will set up a river shove, straight away.", None),
        ("I missed my flush.", None),
        ("I have a gutshot to a straight.", None),
        ("I have a gutshot for the nut straight.", None),
        ("I have four to a flush.", None),
        ("I have a four-card flush.", None),
        ("Getting 3 to 1 with top pair.", "pair"),
        ("The big blind has top pair, so I fold.", None),
        ("In the big blind with top pair.", "pair"),
    ],
)
def test_hand_claims(text, category):
    found = claims.hand_claim(text)
    assert (None if found is None else str(found)) == category


@pytest.mark.parametrize(
    ("text", "draws"),
    [
        ("I have the nut flush draw and a gutshot.", {"flush", "gutshot"}),
        ("An open-ended straight draw gives me eight outs.", {"open_ended"}),
        ("I have a backdoor flush draw and a backdoor straight draw.", {"backdoor_flush", "backdoor_straight"}),
        ("I have no flush draw.", set()),
        ("No pair, no straight draw or flush draw.", set()),
        ("He may be on a flush draw.", set()),
        ("I bet to charge any flush draw.", set()),
        ("My flush draw missed.", set()),
        ("BB's flush draw got there.", set()),
        ("I have a gutshot to a straight.", {"gutshot"}),
    ],
)
def test_draw_claims(text, draws):
    assert claims.draw_claims(text) == draws


@pytest.mark.parametrize(
    ("text", "equity", "odds"),
    [
        ("I have about 62% equity.", 0.62, None),
        ("My equity is roughly 30-40%, and the pot odds are 25%.", 0.35, 0.25),
        ("I need 28.6% equity to call.", None, 0.286),
        ("I need 25% equity and have about 40% equity.", 0.40, 0.25),
        ("Getting 3:1 with a marginal hand.", 0.50, 0.25),
        ("With 20% pot odds I call.", None, 0.20),
        ("I have a monster.", 0.85, None),
        ("My hand is very weak.", 0.30, None),
        ("I have absolutely nothing.", 0.15, None),
        ("I have nothing to lose.", None, None),
        ("He has a strong hand.", None, None),
        ("This is not a strong hand.", None, None),
        ("I have 40% fold equity.", None, None),
        ("His VPIP is 45%.", None, None),
        ("UTG raised and has a strong hand.", None, None),
        ("I need 40% fold equity.", None, None),
        ("I have 9 outs (~36% equity).", 0.36, None),
        ("Pot odds are 25 percent.", None, 0.25),
        ("I need to win 25% of the time.", None, 0.25),
        ("Pot odds are great (16.7%).", None, 0.167),
        ("The pot odds (20/80 = 25%) are good.", None, 0.25),
    ],
)
def test_claims_of_equity_and_pot_odds(text, equity, odds):
    assert claims.equity_claim(text) == pytest.approx(equity)
    assert claims.pot_odds_claim(text) == pytest.approx(odds)


@pytest.mark.parametrize(
    ("text", "cards"),
    [
        ("I hold QhJh on 4h 2h 9d.", "QhJh4h2h9d"),
        ("I have A♠ and 10♦.", "AsTd"),
        ("The board is Ks 7s 2d.", "Ks7s2d"),
        ("I have As Kd.", "AsKd"),
        ("He may hold AhKh.", ""),
        ("I lose only to Ah or Kh.", ""),
        ("As I have pocket 9s and not AKs, I check.", ""),
        ("Ah, I see.", ""),
    ],
)
def test_card_claims(text, cards):
    assert claims.card_claims(text) == set(parse_cards(cards))


def test_emphasis_does_not_hide_a_claim():
    turn = {"reasoning": "I have **35%** equity.", "equity": 0.45, "kind": "check", "board": ""}
    assert facts.checked_claims(pd.DataFrame([turn]))["equity_error"].item() == pytest.approx(0.10)


@given(
    st.text() | st.lists(st.sampled_from(["I ", "As", "♠", "10", "%", " equity", "odds ", "0:0", ".", "ſtrong hand"]))
)
def test_any_text_can_be_read(text):
    text = "".join(text)
    claims.hand_claim(text), claims.draw_claims(text), claims.card_claims(text)
    assert all(share is None or share >= 0 for share in (claims.equity_claim(text), claims.pot_odds_claim(text)))


@pytest.mark.parametrize(
    ("hole", "board", "names"),
    [
        ("QhJh", "4h2h9d6h", {"flush"}),  # The paper takes this one for a draw.
        ("AhKd", "Kc7s7d", {"two pair", "pair"}),
        ("AhKd", "2c7s7d", {"pair", "high card"}),
        ("AhKd", "AcKs7d", {"two pair"}),
    ],
)
def test_what_a_hand_may_be_called(hole, board, names):
    assert set(map(str, facts.hand_names(parse_cards(hole), parse_cards(board)))) == names


@given(st.lists(st.integers(0, 51), min_size=5, max_size=5, unique=True))
def test_draws_agree_with_dealing_out_the_deck(cards):
    def made(*more):
        return hand_category(la.evaluate([*cards, *more]))

    def makes_straight(*ranks):
        held = {card >> 2 for card in cards} | set(ranks)
        return any({(low + step) % 13 for step in range(5)} <= held for low in range(-1, 9))

    if made() < Category.STRAIGHT:
        found = facts.draws(tuple(cards[:2]), tuple(cards[2:]))
        flushes = (Category.FLUSH, Category.STRAIGHT_FLUSH)
        assert ("flush" in found) == any(made(card) in flushes for card in set(range(52)) - set(cards))
        outs = sum(map(makes_straight, range(13)))
        assert ("gutshot" in found, "open_ended" in found) == (outs == 1, outs > 1)
        if "backdoor_straight" in found:
            assert any(makes_straight(*ranks) for ranks in combinations(range(13), 2))


@pytest.mark.parametrize(
    ("board", "suits"),
    [("Qh7d2c", True), ("9h7d2c", True), ("Jh7h2h", True), ("JhJd2c", True), ("Jh7d2c", False), ("Th7d2c3h", False)],
)
def test_boards_that_suit_a_bluff(board, suits):
    assert facts.suits_a_bluff(board) == suits
