import numpy as np
import pytest

import liarsarena as la
from liarsarena.cards import NO_CARD, equity_batch

SPOTS = 120


@pytest.fixture(scope="module")
def spots():
    """Hands at ten seats of which 2 to 10 are taken, boards of every length, and 0 to 3 dead cards."""
    rng = np.random.default_rng(0)
    decks = rng.permuted(np.tile(np.arange(52), (SPOTS, 1)), axis=1)
    hands, boards, dead = decks[:, :20].reshape(SPOTS, 10, 2), decks[:, 20:25], decks[:, 25:28]
    for spot in range(SPOTS):
        hands[spot, rng.permutation(10)[2 + spot % 9 :]] = NO_CARD
        boards[spot, spot % 6 :] = dead[spot, spot % 4 :] = NO_CARD
    return hands, boards, dead


def present(cards):
    return cards[cards != NO_CARD]


def test_an_exact_batch_equals_single_calls(spots):
    shares, errors = equity_batch(*spots, trials=None)
    for row, hands, board, dead in zip(shares, *spots, strict=True):
        seated = hands[:, 0] != NO_CARD
        assert tuple(row[seated]) == la.equity(hands[seated], present(board), present(dead), trials=None)
        assert not row[~seated].any()
    assert not errors.any()


def test_a_sampled_batch_is_within_its_errors_of_the_exact_one(spots):
    shares, errors = equity_batch(*spots, trials=100_000)
    exact = equity_batch(*spots, trials=None).shares
    assert np.all(np.abs(shares - exact) <= 5 * errors + 1e-4)
    assert np.std((shares - exact)[errors > 0] / errors[errors > 0]) == pytest.approx(1, abs=0.15)


def test_each_spot_has_its_own_number_of_random_opponents(spots):
    hands, boards, dead = spots
    heroes, opponents = np.array([present(row)[:2] for row in hands]), 1 + np.arange(SPOTS) % 9
    shares, errors = equity_batch(heroes, boards, dead, opponents=opponents, trials=20_000)
    assert shares.shape == errors.shape == (SPOTS,)
    for spot in range(SPOTS):
        players = [heroes[spot], *["random"] * opponents[spot]]
        single = la.equity(players, present(boards[spot]), present(dead[spot]), trials=20_000, seed=1)
        assert abs(shares[spot] - single[0]) <= 5 * np.hypot(errors[spot], single.standard_errors[0]) + 1e-12


def test_equal_spots_get_different_deals_and_threads_change_nothing():
    hands = np.tile([50, 46], (3_000, 1))
    one, three = (equity_batch(hands, opponents=1, threads=threads) for threads in (1, 3))
    assert np.array_equal(one, three)
    assert one.shares.std() == pytest.approx(one.standard_errors.mean(), rel=0.06)
    assert one.shares.mean() == pytest.approx(0.670446, abs=0.001)


@pytest.mark.parametrize("trials", [100, None])
def test_any_integer_type_and_layout(spots, trials):
    expected = equity_batch(*spots, trials=trials)
    for convert in (np.ndarray.tolist, np.asfortranarray, lambda cards: cards.astype(np.uint8)):
        assert np.array_equal(equity_batch(*map(convert, spots), trials=trials), expected)
    assert equity_batch(*(cards[:0] for cards in spots), trials=trials).shares.shape == (0, 10)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"hands": [[0, 1], [2, 52]]}, "row 1 of hands: bad card 52"),
        ({"hands": [[0, 1], [2, 255]]}, "row 1 of hands: bad card 255"),
        ({"hands": [[0, 1], [2, NO_CARD]]}, "row 1: a hand has two cards or none"),
        ({"hands": [[0, 1], [2, 2]]}, "row 1: duplicate card 2h"),
        ({"hands": [[0.0, 1.0]]}, "hands must hold integers"),
        ({"hands": [0, 1]}, "hands must have the shape"),
        ({"hands": [np.arange(22).reshape(11, 2)]}, "hands must have the shape"),
        ({"boards": [[9, 10, -2], [9, 10, 11]]}, "row 0 of boards: bad card -2"),
        ({"boards": [[9, 10, 11], [9, 10, 3]]}, "row 1: duplicate card 2s"),
        ({"boards": [[9, 10, 11]]}, r"boards must have the shape \(2, 0..5\)"),
        ({"boards": [range(10, 16)] * 2}, r"boards must have the shape \(2, 0..5\)"),
        ({"dead": [range(4, 48)] * 2}, "row 0: the dead cards leave too few"),
        ({"opponents": [1, 0]}, "row 1: hands and opponents must make 2 to 10"),
        ({"opponents": [1, -1]}, "row 1: opponents must be 0 to 9"),
        ({"opponents": 10}, "opponents must be 0 to 9"),
        ({"opponents": [1, 1, 1]}, "opponents must be one number or 2"),
        ({"trials": None}, "known hands only"),
        ({"trials": 0}, "trials"),
    ],
)
def test_bad_batches_are_refused(changes, message):
    with pytest.raises(ValueError, match=message):
        equity_batch(**{"hands": [[0, 1], [2, 3]], "opponents": 1} | changes)
