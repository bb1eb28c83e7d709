"""Cards and ranges, spelt every way, against sets that are built without the parser."""

from itertools import combinations, repeat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from liarsarena.cards.notation import format_cards, parse_cards
from liarsarena.cards.ranges import parse_range

RANKS = "23456789TJQKA"
HOLES = list(combinations(range(52), 2))


@given(st.randoms(use_true_random=True))
def test_a_range_holds_what_its_items_say(rng):
    items, weights = [], {}
    for _ in range(rng.randint(1, 5)):
        low, high = sorted(rng.choices(range(13), k=2))
        suits, plus = "" if low == high else rng.choice(["", "s", "o"]), rng.choice(["", "+"])
        weight, tail = rng.choice([(1, ""), (0.25, ":0.25"), (0.5, " : 50%")])
        items.append(f"{RANKS[high]}{RANKS[low]}{suits}{plus}{tail}")
        for one, other in HOLES:
            lower, higher, is_suited = one // 4, other // 4, one % 4 == other % 4
            is_kind = lower == higher if low == high else lower < higher == high
            if is_kind and (lower >= low if plus else lower == low) and suits != ("o" if is_suited else "s"):
                weights[one, other] = weight
    text = rng.choice([",", " ", ", ", "\r\n", " ,\t"]).join(items * rng.randint(1, 2))
    parsed = parse_range(rng.choice([str, str.lower, str.upper, lambda text: text.replace("T", "10")])(text))
    assert dict(zip(map(tuple, parsed.cards.tolist()), parsed.weights, strict=True)) == weights


def test_the_longest_real_range_fits():
    assert len(parse_range(", ".join(f"{format_cards(hole)}:{1 / 7:.17f}" for hole in HOLES))) == 1326


@pytest.mark.parametrize(
    ("parse", "given"),
    [(parse_range, "AA," * 20_000), (parse_cards, " " * 1001), (parse_cards, repeat("As"))],
    ids=["range", "cards", "endless"],
)
def test_past_the_limit_is_refused(parse, given):
    with pytest.raises(ValueError, match="at most"):
        parse(given)
