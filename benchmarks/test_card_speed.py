"""The evaluator and equity against pokerfast (OMPEval in C++), eval7 and pkrbot.

We are timed through the public functions. pokerfast is timed through its C functions, since its Python ones are slow
or hide the number of trials.
"""

import ctypes
import os
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

import numpy as np
import pytest
from llvmlite.binding import get_host_cpu_features
from numpy.typing import NDArray

import liarsarena as la
from liarsarena.cards import CARD_NAMES, equity_batch
from liarsarena.core.threads import thread_count

TRIALS = 1_000_000  # the default of `equity`
RANGES = ["22+,A2s+,KTs+,QTs+,JTs,ATo+,KQo", "55+,A8s+,KJs+,AJo+"]
HAS_AVX512 = "+avx512bw" in os.environ.get("NUMBA_CPU_FEATURES", get_host_cpu_features().flatten())


def vector_target(ratio: float) -> float:
    """The targets assume AVX-512. Without it we only have to stay ahead."""
    return ratio if HAS_AVX512 else 1


def counted(count: int, function: Callable[..., object], *arguments: Any, **options: Any) -> Callable[[], int]:
    def work() -> int:
        function(*arguments, **options)
        return count

    return work


def random_deals(count: int, cards: int) -> NDArray[np.uint8]:
    decks = np.tile(np.arange(52, dtype=np.uint8), (count, 1))
    return np.random.default_rng(0).permuted(decks, axis=1)[:, :cards].copy()


@pytest.fixture(scope="module")
def pokerfast() -> Any:
    pytest.importorskip("pokerfast")
    return import_module("pokerfast.equity")._load()


def pokerfast_equity(library: Any, hands: Sequence[str], *, exact: bool) -> tuple[float, int]:
    """The first player's share and the number of trials, on one thread. It samples to a standard error of 0.03%."""
    shares, trials = (ctypes.c_double * len(hands))(), ctypes.c_uint64()
    names = (ctypes.c_char_p * len(hands))(*(hand.encode() for hand in hands))
    assert library.pf_equity(names, len(hands), b"", b"", exact, 3e-4, 1, 0.0, shares, ctypes.byref(trials)) == 0
    return shares[0], trials.value


def test_seven_card_hands(race: Any, pokerfast: Any) -> None:
    hands = random_deals(1_000_000, 7)
    values = np.empty(len(hands), np.uint16)
    pointers = hands.ctypes.data_as(ctypes.c_char_p), values.ctypes.data_as(ctypes.POINTER(ctypes.c_uint16))
    theirs = counted(len(hands), pokerfast.pf_evaluate, pointers[0], len(hands), 7, pointers[1])
    ours = counted(len(hands), la.evaluate, hands)
    race("Seven-card hands from an array", ours, theirs, peer="pokerfast", target=vector_target(6), unit="hands")
    assert np.array_equal(values.argsort(stable=True), la.evaluate(hands).argsort(stable=True))


@pytest.mark.parametrize(("peer", "target"), [("eval7", 1), ("pkrbot", None)])
def test_one_hand_a_call(race: Any, peer: str, target: float | None) -> None:
    library = pytest.importorskip(peer)
    our_hands = random_deals(10_000, 7).tolist()
    their_cards = [library.Card(name) for name in CARD_NAMES]
    their_hands = [[their_cards[card] for card in hand] for hand in our_hands]

    def evaluate_each(evaluate: Callable[[Any], int], hands: list[Any]) -> None:
        for hand in hands:
            evaluate(hand)

    ours = counted(len(our_hands), evaluate_each, la.evaluate, our_hands)
    theirs = counted(len(their_hands), evaluate_each, library.evaluate, their_hands)
    race("One hand a call, cards already parsed", ours, theirs, peer=peer, target=target, unit="hands")


@pytest.mark.parametrize(
    ("work", "hands", "target"),
    [
        pytest.param("Equity against 1 random hand", ["AhKh", "random"], 8, id="1-random"),
        pytest.param("Equity against 5 random hands", ["AhKh", *["random"] * 5], 8, id="5-random"),
        pytest.param("Equity, range against range", RANGES, 2, id="ranges"),
        pytest.param("Equity, four players on QQ+,AK", ["QQ+,AK"] * 4, None, id="narrow"),
        pytest.param("Equity, six players on TT+,AQ+", ["TT+,AQ+"] * 6, None, id="crowded"),
    ],
)
def test_sampled_equity(race: Any, pokerfast: Any, work: str, hands: list[str], target: float | None) -> None:
    def theirs() -> int:
        return pokerfast_equity(pokerfast, hands, exact=False)[1]

    ours = counted(TRIALS, la.equity, hands, threads=1)
    race(work, ours, theirs, peer="pokerfast", target=target and vector_target(target), unit="trials")
    assert la.equity(hands)[0] == pytest.approx(pokerfast_equity(pokerfast, hands, exact=False)[0], abs=0.005)


@pytest.mark.parametrize(("opponent", "rounds"), [("QsQd", 15), ("random", 3)])
def test_exact_equity(race: Any, pokerfast: Any, opponent: str, rounds: int) -> None:
    hands = ["AhKh", opponent]
    ours = counted(1, la.equity, hands, trials=None, threads=1)
    theirs = counted(1, pokerfast_equity, pokerfast, hands, exact=True)
    work = f"Exact equity, AhKh against {opponent}"
    race(work, ours, theirs, peer="pokerfast", target=vector_target(2), unit=None, rounds=rounds)
    assert la.equity(hands, trials=None)[0] == pytest.approx(pokerfast_equity(pokerfast, hands, exact=True)[0])


@pytest.mark.skipif(thread_count(None) < 2, reason="needs two cores")
def test_equity_on_two_threads(race: Any) -> None:
    one, two = (counted(TRIALS, la.equity, ["AhKh", "random"], threads=threads) for threads in (1, 2))
    race("Equity on two threads", two, one, peer="one thread", target=1.7, unit="trials", rounds=30, wall=True)


def test_small_equity_call(limit: Any) -> None:
    work = counted(1, la.equity, ["AhKh", "random"], trials=1_000)
    limit("One equity call of 1,000 trials", work, seconds=None, rounds=1_000)


def test_sampled_batch(limit: Any) -> None:
    deals = random_deals(100_000, 5)
    work = counted(1, equity_batch, deals[:, :2], deals[:, 2:], opponents=2, threads=1)
    limit("100,000 flops against 2 random hands, 1,000 trials each", work, seconds=None)


def test_exact_batch(limit: Any) -> None:
    deals = random_deals(100_000, 7)
    work = counted(1, equity_batch, deals[:, :4].reshape(-1, 2, 2), deals[:, 4:], trials=None, threads=1)
    limit("100,000 heads-up flops, exact", work, seconds=None)
