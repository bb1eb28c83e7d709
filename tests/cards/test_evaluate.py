import subprocess
import sys
from collections import Counter
from itertools import combinations
from math import comb

import numpy as np
import pytest
from hypothesis import given
from pokerkit import StandardHighHand

import liarsarena as la
from liarsarena.cards import Category, format_cards, hand_category, hand_name
from liarsarena.cards.evaluator import CATEGORY_SHIFT, cards_mask, hand_value
from tests.cards.reference import distinct_cards, strength


@pytest.fixture(scope="module")
def five_card_hands():
    """All of them, ordered so that the hands within the lowest n cards come first."""
    hands = np.fromiter(combinations(range(51, -1, -1), 5), np.dtype((np.uint8, 5)))
    return np.ascontiguousarray(hands[::-1])


def random_hands(count, size):
    decks = np.tile(np.arange(52, dtype=np.uint8), (count, 1))
    return np.random.default_rng(size).permuted(decks, axis=1)[:, :size].copy()


def test_all_seven_card_hands(five_card_hands):
    hands = np.pad(five_card_hands, [(0, 0), (0, 2)])
    counts = Counter()
    for sixth, seventh in combinations(range(5, 52), 2):
        batch = hands[: comb(sixth, 5)]
        batch[:, 5], batch[:, 6] = sixth, seventh
        values, repeats = np.unique(la.evaluate(batch), return_counts=True)
        counts.update(dict(zip(values.tolist(), repeats.tolist(), strict=True)))
    by_category = Counter()
    for value, count in counts.items():
        by_category[str(hand_category(value))] += count
    assert (len(counts), counts.total()) == (4_824, 133_784_560)
    assert by_category == {
        "straight flush": 41_584,
        "four of a kind": 224_848,
        "full house": 3_473_184,
        "flush": 4_047_644,
        "straight": 6_180_020,
        "three of a kind": 6_461_620,
        "two pair": 31_433_400,
        "pair": 58_627_800,
        "high card": 23_294_460,
    }


def test_five_card_values_are_in_pokerkits_order_and_have_their_own_names(five_card_hands):
    values, examples = np.unique(la.evaluate(five_card_hands), return_index=True)
    places = [StandardHighHand(format_cards(hand)).entry.index for hand in five_card_hands[examples]]
    assert places == list(range(7_462))
    assert len(set(map(hand_name, values))) == 7_462
    assert values[0] > 0


@given(distinct_cards(5, 7), distinct_cards(5, 7))
def test_hands_compare_as_by_brute_force(left, right):
    assert hand_category(la.evaluate(left)) == strength(left)[0]
    assert (la.evaluate(left) < la.evaluate(right)) == (strength(left) < strength(right))


@pytest.mark.parametrize("size", [6, 7])
def test_a_hand_is_worth_its_best_five_cards(size):
    hands = random_hands(200_000, size)
    fives = [la.evaluate(hands[:, list(columns)]) for columns in combinations(range(size), 5)]
    assert np.array_equal(la.evaluate(hands), np.max(fives, axis=0))


@pytest.mark.parametrize("size", [5, 6, 7])
@pytest.mark.parametrize("count", [0, 1, 63, 64, 65, 1_000])
def test_every_way_in_gives_the_same_value(count, size):
    hands = random_hands(count, size)
    values = la.evaluate(hands).tolist()
    assert values == [la.evaluate(hand) for hand in hands] == [la.evaluate(hand) for hand in hands.tolist()]
    assert values == [la.evaluate(format_cards(hand)) for hand in hands]
    assert values == [hand_value(cards_mask(hand)) for hand in hands]


@pytest.mark.parametrize(
    ("cards", "name"),
    [
        ("As2c3d4h5s", "five-high straight"),
        ("As2c3d4h5s6c", "six-high straight"),
        ("5c6d7h8s9cTdJh", "jack-high straight"),
        ("AsAhKsKhQsQh2c", "two pair, aces and kings, queen kicker"),
        ("QsKdAh2c3c", "high card, ace-king-queen-three-two"),
        ("6s6dAh9c4c3d2d", "pair of sixes, ace-nine-four kickers"),
        ("7s7d7hKc2c", "three of a kind, sevens, king-two kickers"),
        ("2h4h6h8hThQhAs", "flush, queen-ten-eight-six-four"),
        ("5h6h7h8h9sJh", "flush, jack-eight-seven-six-five"),
        ("2c2d2h3c3d3hAs", "full house, threes full of twos"),
        ("9c9d9h9s2c2dAs", "four of a kind, nines, ace kicker"),
        ("Ah2h3h4h5h6s7s", "five-high straight flush"),
        ("AsKsQsJsTs2c2d", "ace-high straight flush"),
    ],
)
def test_names(cards, name):
    assert hand_name(la.evaluate(cards)) == name


def test_the_board_plays_for_both():
    assert la.evaluate("5c6d7h8s9c AsKd") == la.evaluate("5c6d7h8s9c 3s2d")
    assert hand_category(la.evaluate("5c6d7h8s9c")) is Category.STRAIGHT


@pytest.mark.parametrize("value", [0, -1, 1, 9 << CATEGORY_SHIFT, "AsKs", 2.5])
def test_only_hand_values_have_names(value):
    with pytest.raises(ValueError, match="value"):
        hand_name(value)


def test_any_integer_type_and_layout():
    hands = random_hands(300, 7)
    values = la.evaluate(hands)
    for other in (hands.astype(np.int8), hands.astype(">i4"), hands.astype(np.uint64), np.asfortranarray(hands)):
        assert np.array_equal(la.evaluate(other), values)
    assert np.array_equal(la.evaluate(hands[::-2, ::-1]), values[::-2])
    hands.flags.writeable = False
    assert np.array_equal(la.evaluate(hands), values)


@pytest.mark.parametrize("row", [0, 70, 199])
@pytest.mark.parametrize(
    ("dtype", "card"), [("u1", 52), ("u1", 64), ("u1", 255), ("i1", -1), ("i8", -256), ("i8", 256), ("u8", 2**63)]
)
def test_a_bad_card_in_a_batch_is_named_with_its_row(row, dtype, card):
    for column in range(7):
        hands = np.tile(np.arange(10, 17), (200, 1)).astype(dtype)
        hands[row, column] = card
        with pytest.raises(ValueError, match=f"row {row}: bad card {card}:"):
            la.evaluate(hands)


@pytest.mark.parametrize("size", [5, 6, 7])
def test_every_duplicate_in_a_batch_is_found(size):
    good = random_hands(100, size)
    for row, columns in enumerate([*combinations(range(size), 2), tuple(range(size))] * 4):
        hands = good.copy()
        hands[row, list(columns)] = hands[row, columns[0]]
        with pytest.raises(ValueError, match=f"row {row}: duplicate card {format_cards([hands[row, columns[0]]])}"):
            la.evaluate(hands)


@pytest.mark.parametrize(
    ("cards", "message"),
    [
        ("AsKsQsJs", "5 to 7 cards, not 4"),
        (list(range(8)), "5 to 7 cards, not 8"),
        ([], "5 to 7 cards, not 0"),
        ([1, 2, 3, 4, 4], "duplicate card 3c"),
        ([1, 2, 3, 4, 52], "bad card 52"),
        ([1, 2, 3, 4, -1], "bad card -1"),
        ([1, 2, 3, 4, 5.5], "bad card 5.5"),
        (np.zeros((3, 4), np.uint8), "5 to 7 cards, not 4"),
        (np.zeros((3, 7)), "integers, not of float64"),
        (np.zeros((2, 3, 7), np.uint8), r"shape \(n, 5..7\)"),
    ],
)
def test_bad_hands_are_refused(cards, message):
    with pytest.raises(ValueError, match=message):
        la.evaluate(cards)


def test_importing_compiles_nothing():
    script = (
        "import liarsarena.cards as c; assert not (c.evaluator.hand_value.signatures or c.sampling.sample.signatures)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_list_of_lists_is_a_batch():
    rows = [[0, 1, 2, 3, 4], ["As", "Ks", "Qs", "Js", "Ts", "2c"]]
    assert la.evaluate(rows).tolist() == [la.evaluate("2c2d2h2s3c"), la.evaluate("AsKsQsJsTs")]
