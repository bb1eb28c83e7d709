import pytest
from hypothesis import given
from hypothesis import strategies as st

from liarsarena.cards import format_cards, parse_range


def weights(text):
    hands = parse_range(text)
    return {format_cards(cards[::-1]): weight for cards, weight in zip(hands.cards, hands.weights, strict=True)}


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("AA", 6),
        ("AKs", 4),
        ("AKo", 12),
        ("AK", 16),
        ("22+", 78),
        ("A2s+", 48),
        ("22+,A2s+,KQo", 138),
        ("random", 1326),
    ],
)
def test_sizes(text, count):
    assert len(parse_range(text)) == count


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("AKs", "AcKc,AdKd,AhKh,AsKs"),
        ("QQ+", "QQ,KK,AA"),
        ("KTo+", "KTo,KJo,KQo"),
        ("76s+", "76s"),
        ("A2s-A5s", "A2s,A3s,A4s,A5s"),
        ("A5s - A2s", "A2s-A5s"),
        ("66-44", "44,55,66"),
        ("T8s-75s", "T8s,97s,86s,75s"),
        ("kas qq", "AKs,QQ"),
        ("22, 33,", "22,33"),
        ("1010+,A10s", "TT+,ATs"),
        ("AK,AKo:0", "AKs"),
        ("AK,AKs,AK", "AK"),
        ("AKs: 25%", "AKs:0.25"),
        ("RANDOM", "random"),
        *[(hand, "AsTd") for hand in ("As Td", "as,10d", "A♠T♦", "TdAs", ["As", "Td"], (51, 33))],
    ],
)
def test_spellings(text, same):
    assert weights(text) == weights(same)


def test_a_later_weight_overrides_an_earlier_one():
    assert weights("AKs:0.5,AhKh") == {"AcKc": 0.5, "AdKd": 0.5, "AhKh": 1, "AsKs": 0.5}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        ("AA:0", "is empty"),
        ("AA,XYZ", "cannot read 'xyz'"),
        ("AAs", "neither suited nor offsuit"),
        ("A2s-K5s", "share their top card"),
        ("AA-A5", "share their top card"),
        ("A2s-A5o", "both ends"),
        ("AsAs", "duplicate card As"),
        ("As", "2 cards, not 1"),
        ("AsKsQs", "2 cards, not 3"),
        ("As Ks Qs", "2 cards, not 3"),
        *[(f"AA:{weight}", "a weight is") for weight in ("-1", "2", "nan", "inf", "1e-300", "half", "")],
    ],
)
def test_bad_ranges_are_named(text, message):
    with pytest.raises(ValueError, match=message):
        parse_range(text)


@given(st.lists(st.sampled_from([*"AK52soh+-:, ", "0.5", "10", "random"]), max_size=8).map("".join))
def test_any_text_gives_a_range_or_a_value_error(text):
    try:
        hands = parse_range(text)
    except ValueError:
        return
    assert (hands.weights > 0).all()
    assert (hands.cards[:, 0] < hands.cards[:, 1]).all()
