import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import liarsarena as la
from liarsarena.cards import dealers, parse_cards, parse_range
from liarsarena.cards.evaluator import cards_mask
from liarsarena.cards.sampling import equity_against_random
from tests.cards.reference import brute_force_equity, distinct_cards
from tests.support import scaled

OPENING, CALLING = "22+,A2s+,KTs+,QTs+,JTs,ATo+,KQo", "55+,A8s+,KJs+,AJo+"
KNOWN_EQUITIES = [(["AhKh", "random"], 0.670446), (["AhKh", "QsQd"], 0.462145), ([OPENING, CALLING], 0.444563)]


def assert_within_error(sampled, exact):
    assert np.all(np.abs(np.subtract(sampled, exact)) <= 4.5 * np.array(sampled.standard_errors) + 1e-12)


def as_dict(text):
    hands = parse_range(text)
    return dict(zip(map(tuple, hands.cards.tolist()), hands.weights, strict=True))


@pytest.mark.parametrize(("hands", "share"), KNOWN_EQUITIES)
def test_exact_equities_match_ompeval(hands, share):
    shares = la.equity(hands, trials=None)
    assert shares == pytest.approx([share, 1 - share], abs=5e-7)
    assert (shares.standard_errors, shares.trials) == ((0, 0), None)


@given(distinct_cards(13), st.integers(2, 4), st.integers(0, 5), st.randoms())
def test_exact_equity_of_known_hands_matches_brute_force(cards, players, board_size, rng):
    hands, board = [tuple(cards[2 * player : 2 * player + 2]) for player in range(players)], cards[8 : 8 + board_size]
    rest = sorted(set(range(52)) - {*cards[: 2 * players], *board}, key=lambda card: (card not in cards, rng.random()))
    dead = rest[9 + board_size :]  # A short deck keeps brute force quick.
    expected = brute_force_equity([{hand: 1} for hand in hands], board, dead)
    assert la.equity(hands, board, dead, trials=None) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    ("hands", "board", "dead"),
    [
        (["AhKh", "QsQd", "7h6h"], "", ""),
        (["2c2d", "AcKd", "5c4c"], "3c", "9c"),
        (["AsAh", "AdAc"], "2s3h", ""),
    ],
)
def test_exact_equity_matches_a_walk_over_every_board(hands, board, dead):
    board, left = parse_cards(board), set(range(52)) - set(parse_cards([*hands, board, dead]))
    rest = np.fromiter(combinations(left, 5 - len(board)), np.dtype((np.uint8, 5 - len(board))))
    known = [np.tile(np.uint8(parse_cards([hand, *board])), (len(rest), 1)) for hand in hands]
    values = np.array([la.evaluate(np.hstack([cards, rest])) for cards in known])
    wins = values == values.max(axis=0)
    assert la.equity(hands, board, dead, trials=None) == pytest.approx(
        (wins / wins.sum(axis=0)).mean(axis=1), abs=1e-12
    )


@pytest.mark.parametrize(
    ("hands", "board", "dead"),
    [
        (["AA,KK:0.25", "AKs,QQ:0.5"], "2c7c9cTc", ""),
        (["AKs,AA", "AQs,KK", "AcAd,AhAs:0.1,JTs"], "QcQd2c2d", ""),
        (["AKs,AhKh:0.1", "TT,98s"], "7c7d7h7s", "Tc"),
        (["random", "AhKh"], "Qh7h2c3d9s", "Ks"),
        (["KK+,AKs:0.3", "5h4h", "KK+,AQs"], "Ah3h2cKd9s", ""),
    ],
)
def test_exact_equity_of_ranges_matches_brute_force(hands, board, dead):
    expected = brute_force_equity([as_dict(each) for each in hands], parse_cards(board), parse_cards(dead))
    assert la.equity(hands, board, dead, trials=None) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("hands", [hands for hands, _ in KNOWN_EQUITIES])
def test_sampling_is_unbiased_at_many_trials(hands):
    assert_within_error(la.equity(hands, trials=scaled(10**8, 4 * 10**9)), la.equity(hands, trials=None))


@pytest.mark.parametrize(
    ("hands", "board", "dead"),
    [
        (["random", "8c8d", "AK,QQ+:0.4"], "Ah7h2c", "Kh 2d"),
        (["random", "random", "2c3d"], "AsKsQsJs", ""),
        (["random,AA:0.01,72o:0", "JTs"], "9c8d", ""),
        (["AsAh", "KsKh", "QsQh", "JsJh", "TsTh", "9s9h", "8s8h", "7s7h", "AKs", "random"], "2s", ""),
        (["AsAh", "random"], "", range(43)),
    ],
)
def test_sampling_agrees_with_exact_equity(hands, board, dead):
    assert_within_error(la.equity(hands, board, dead, trials=3_000_000), la.equity(hands, board, dead, trials=None))


@pytest.mark.parametrize(
    "forced",
    [{"_LONGEST_LIST": 1}, {"_LONGEST_LIST": 300}, {"_DRAWS_TO_REPAY_AN_ENTRY": 1}, {"_WORST_ODDS_OF_A_FREE_DEAL": 0}],
    ids=["each alone", "two together", "all together", "in turn"],
)
def test_each_way_of_dealing_is_unbiased_and_knows_its_error(forced, monkeypatch):
    for name, value in forced.items():
        monkeypatch.setattr(dealers, name, value)
    hands = ["AA,72s:0.3", "AA,AK:0.5", "AKs,KK,A2s:0.1"]
    exact = la.equity(hands, trials=None)
    assert_within_error(la.equity(hands, trials=scaled(2_000_000, 10**8)), exact)
    runs = [la.equity(hands, trials=2_000, seed=seed) for seed in range(400)]
    errors = np.mean([run.standard_errors for run in runs], axis=0)
    assert np.std(runs, axis=0) == pytest.approx(errors, rel=0.15)


@pytest.mark.parametrize(("hand", "players"), [("random", 10), ("QQ+", 6), ("TT+", 10), (OPENING, 10), ("A2+,22+", 10)])
def test_equal_ranges_share_equally_however_much_they_overlap(hand, players):
    shares = la.equity([hand] * players, trials=200_000)
    assert_within_error(shares, 1 / players)
    assert max(shares.standard_errors) < 0.005


def test_a_deal_that_needs_a_very_light_hand():
    hands = ["AA,22:1e-6", "AA,77:2e-6", "AA,KK:3e-6"]
    assert_within_error(la.equity(hands), la.equity(hands, trials=None))


@pytest.mark.parametrize("trials", [1, 2, 63, 65, 32_769])
def test_exactly_so_many_trials_are_played(trials):
    for opponent in ("KsKh", "KK"):
        halves = 2 * trials * la.equity(["AsAh", opponent], trials=trials)[0]
        assert halves == pytest.approx(round(halves), abs=1e-6)


def test_one_trial_has_no_standard_error():
    assert np.isnan(la.equity(["AsAh", "random"], trials=1).standard_errors).all()


@pytest.mark.parametrize(
    ("hands", "trials"),
    [(["AhKh", "random"], 300_001), ([OPENING, CALLING], 300_001), (["TT+"] * 10, 70_000), (["AK", "22+"], None)],
)
def test_the_result_is_the_same_on_any_number_of_threads(hands, trials):
    results = [la.equity(hands, trials=trials, threads=threads) for threads in (1, 2, 5)]
    assert len({(shares, shares.standard_errors) for shares in results}) == 1


def test_seeds():
    results = [la.equity(["AhKh", "random"], seed=seed) for seed in (1, 1, 2, 2**80 + 5, None)]
    assert results[0] == results[1]
    assert len({(*shares, *shares.standard_errors) for shares in results}) == 4


def threaded_equity():
    return la.equity(["AhKh", CALLING], trials=200_000, threads=2)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_threads_work_after_a_fork_and_under_several_callers():
    expected = threaded_equity()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(threaded_equity).get(timeout=60) == expected
    with ThreadPoolExecutor(4) as callers:
        assert list(callers.map(lambda _: threaded_equity(), range(8))) == [expected] * 8


def test_the_result_is_a_tuple_of_floats_that_keeps_its_errors():
    shares = la.equity(["AhKh", "random", "QQ"], trials=1_000)
    assert np.asarray(shares).sum() == pytest.approx(1)
    assert [type(share) for share in shares] == [float] * 3
    copy = pickle.loads(pickle.dumps(shares))
    assert (copy, copy.standard_errors, copy.trials) == (shares, shares.standard_errors, 1_000)


@pytest.mark.parametrize(("board", "opponents"), [("", 1), ("", 9), ("Qh7h2c", 3), ("Qh7h2c3d9s", 2)])
def test_kernels_get_the_same_equity_against_random_hands(board, opponents):
    share = equity_against_random(cards_mask(parse_cards("AhKh")), cards_mask(parse_cards(board)), opponents, 300, 7)
    assert share == pytest.approx(la.equity(["AhKh", *["random"] * opponents], board, trials=300, seed=7)[0])


@pytest.mark.parametrize("trials", [1_000, None])
@pytest.mark.parametrize(
    ("hands", "options", "message"),
    [
        ("AhKh", {}, "must be a list"),
        (["AhKh"], {}, "2 to 10 hands or ranges, not 1"),
        (["random"] * 11, {}, "2 to 10 hands or ranges, not 11"),
        (["AhKh", "AhQd"], {}, "duplicate card Ah"),
        (["AhKh", "random"], {"board": "Kh2c3c"}, "duplicate card Kh"),
        (["AhKh", "random"], {"board": "2c3c4c", "dead": "4c"}, "duplicate card 4c"),
        (["AhKh", "random"], {"board": "2c3c4c5c6c7c"}, "at most 5 cards, not 6"),
        (["AhKh", "random"], {"dead": range(44)}, "44 dead cards leave too few"),
        (["AhKh", ""], {}, "is empty"),
        (["AhAs", "AA"], {"board": "Ad2c3c"}, "every hand in 'AA' needs a card"),
        (["AA", "AA", "AKs"], {}, "cannot be dealt together"),
        (["QQ+"] * 7, {}, "cannot be dealt together"),
        (["A2+"] * 5, {}, "cannot be dealt together|too many"),
        (["AhKh", "random"], {"seed": -1}, "seed"),
        (["AhKh", "random"], {"threads": 0}, "threads"),
    ],
)
def test_bad_spots_are_refused(hands, options, message, trials):
    with pytest.raises(ValueError, match=message):
        la.equity(hands, trials=trials, **options)


@pytest.mark.parametrize("trials", [0, -5, 2.5, True, 10**30])
def test_bad_trials_are_refused(trials):
    with pytest.raises(ValueError, match="trials"):
        la.equity(["AhKh", "random"], trials=trials)


@pytest.mark.parametrize(("board", "limit"), [("", "250,000"), ("2c7d9h", "5,000,000"), ("2c7d9hJsQs", "5,000,000")])
def test_exact_equity_refuses_too_many_matchups(board, limit):
    with pytest.raises(ValueError, match=f"over {limit} matchups"):
        la.equity(["random"] * 4, board, trials=None)
