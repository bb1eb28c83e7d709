import math

import pytest

from liarsarena.analysis.significance import paired_test, spearman

CHIP_RANKS = (1, 2, 4, 3, 6, 5, 7)
# The Poker Arena paper's ablation: chips in each session under its two conditions, then t, p and Wilcoxon's p.
ABLATION = {
    "Claude": (
        (-45, -45, -70, -50, -45, -65, -50, -80, -35, -50),
        (55, -45, -50, -65, 135, -35, -35, 45, -80, -35),
        (-1.92, 0.087, 0.098),
    ),
    "GPT": (
        (40, 205, -65, 175, 95, 255, 25, -245, 440, 375),
        (-270, -5, -55, 80, -100, -85, 87, 115, 182, 205),
        (1.72, 0.120, 0.160),
    ),
    "Kimi": (
        (100, -185, -200, -210, -60, -25, -53, -45, 110, -75),
        (90, -55, 1, 30, -85, 475, 155, -160, 5, -5),
        (-1.84, 0.099, 0.131),
    ),
}


@pytest.mark.parametrize(
    ("axis_ranks", "rho", "p"), [((5, 1, 4, 2, 3, 6, 7), 0.500, 0.253), ((5, 1, 3, 2, 4, 6, 7), 0.571, 0.180)]
)
def test_the_papers_spearman_figures_as_printed_and_corrected(axis_ranks, rho, p):
    assert spearman(CHIP_RANKS, axis_ranks) == pytest.approx((rho, p, 7), abs=5e-4)


@pytest.mark.parametrize("model", ABLATION)
def test_the_papers_ablation_tests(model):
    first, second, expected = ABLATION[model]
    found = paired_test(first, second)
    assert (round(found.t, 2), round(found.p, 3), round(found.wilcoxon_p, 3)) == expected
    assert found.high - found.difference == pytest.approx(2.262 * found.difference / found.t, rel=1e-3)


@pytest.mark.parametrize(("count", "p"), [(3, 2 / 6), (4, 2 / 24), (7, 2 / 5040)])
def test_a_perfect_order_is_as_likely_as_two_of_all_the_orders(count, p):
    assert spearman(range(count), range(count)) == pytest.approx((1, p, count))
    assert spearman(range(count), range(count, 0, -1)) == pytest.approx((-1, p, count))


@pytest.mark.filterwarnings("error")
def test_too_little_to_go_by_is_missing():
    assert math.isnan(spearman([1, 2, math.nan], [1, 2, 3]).rho)
    assert math.isnan(spearman([1, 1, 1], [1, 2, 3]).rho)
    for first, second in ([], []), ([1], [3]), ([1, 2], [1, 2]):
        assert math.isnan(paired_test(first, second).p)
