import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from liarsarena.cards import CARD_NAMES, format_cards, parse_cards
from tests.cards.reference import distinct_cards


def test_cards_are_numbered_by_rank_then_suit():
    assert parse_cards("2c 2d 2h 2s 3c As") == (0, 1, 2, 3, 4, 51)
    assert len(set(CARD_NAMES)) == 52


@pytest.mark.parametrize(
    "written",
    [
        "As Td",
        "AsTd",
        "as,td",
        " AS,  10D ",
        "As10d",
        "A♠ 10♦",
        "A♤T♢",
        "A♠\ufe0f T♦\ufe0f",
        ["As", "10d"],
        ["AsTd"],
        [51, "Td"],
        np.array([51, 33], np.uint8),
    ],
)
def test_ordinary_ways_to_write_cards(written):
    assert parse_cards(written) == (51, 33)


@given(distinct_cards(0, 52))
def test_text_round_trips(cards):
    assert parse_cards(format_cards(cards)) == tuple(cards)


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("AsKx", "bad card 'Kx'"),
        ("As K", "bad card 'K'"),
        ("1s", "bad card '1s'"),
        ("As as", "duplicate card As"),
        (["As", 51], "duplicate card As"),
        ([52], "bad card 52"),
        ([-1], "bad card -1"),
        ([1.0], "bad card 1.0"),
        ([True], "bad card True"),
        (None, "not None"),
        (7, "not 7"),
    ],
)
def test_bad_cards_are_named(written, message):
    with pytest.raises(ValueError, match=message):
        parse_cards(written)


def test_a_negative_number_is_not_formatted_as_a_card():
    with pytest.raises(ValueError, match="bad card -1"):
        format_cards([-1])


@given(st.text("AKT1029shdx♠, ", max_size=8) | st.text(max_size=4))
def test_any_text_gives_cards_or_a_value_error(text):
    try:
        cards = parse_cards(text)
    except ValueError:
        return
    assert all(0 <= card < 52 for card in cards)
