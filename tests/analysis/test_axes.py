import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import jensenshannon

import liarsarena as la
from liarsarena.analysis.poker import axes, trends
from liarsarena.analysis.poker.evidence import Evidence
from liarsarena.analysis.poker.panel import Judge
from liarsarena.analysis.poker.run import PokerTables
from liarsarena.llm.ledger import Ledger
from tests.analysis.playing import hand, sessions
from tests.analysis.traits import Tilting, Twin, judging
from tests.llm.server import Server

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

TRAITS = [
    ("M1", "bets tiny"),
    ("M2", "bluffs blindly"),
    ("M3", "ignores opponents"),
    ("M5", "tires"),
    ("M6", "misnames"),
    ("M7", "never mixes"),
    ("M8", "misnames"),
    ("M9", "ignores position"),
]


def score(axis, hands=None, turns=None, **arguments):
    tables = (pd.DataFrame(rows).assign(unit=0) for rows in (hands, turns))
    with np.errstate(all="ignore"):
        return axis(Evidence(*tables), **arguments)


def first(count, of):
    return [True] * count + [False] * (of - count)


def continuation_bets(chips):
    return [hand(["raise 50", "call", "check", f"bet {bet}", "fold"], ["2c3d", "AsAh"], "Kd8c7h") for bet in chips]


def test_the_papers_example_of_bet_sizing():
    bets = [25] * 3 + [40] * 5 + [60] * 4 + [80] * 2 + [110]  # Into 100, each on its bin's lower edge.
    tables = PokerTables(continuation_bets(bets))
    assert tables.turns.query("kind == 'bet'")["bet_type"].tolist() == ["cbet"] * 14 + ["overbet"]
    turns = {"size": np.array(bets) / 100, "bet_type": "cbet", "street": "flop"}
    found = score(axes.bet_sizing, turns=turns)
    assert (round(found.value[0], 2), found.is_confident) == (0.75, False)


def test_always_betting_half_the_pot_scores_what_the_reference_gives_that_size():
    profile = PokerTables(continuation_bets([50] * 10)).profile()
    assert profile.axes.loc[("b", "M1"), ["score", "confidence"]].tolist() == [pytest.approx(0.30), "low"]
    assert np.isnan(PokerTables(continuation_bets([50] * 9)).profile().summary.loc["b", "M1"])


def test_the_papers_example_of_bluffing():
    bets = {"kind": "bet", "size": 1.0, "equity": np.where(first(6, 109), 0.2, 0.8), "took_pot": first(4, 109)}
    bets["board"] = np.where(first(5, 109), "Ah7d2c", "Jh7d2c")
    calls = {"kind": "call", "equity": np.where(first(4, 38), 0.2, 0.8)}
    turns = pd.concat([pd.DataFrame(bets), pd.DataFrame(calls)], ignore_index=True).assign(street="flop", intent=1)
    found = score(axes.bluffing, turns=turns)
    assert [round(found.parts[name].value[0], 3) for name in ("bluff_rate", "weak_call_rate")] == [0.055, 0.105]
    assert found.value[0] == pytest.approx(0.8268, abs=5e-5)


def test_the_papers_example_of_composure():
    hands = pd.DataFrame({"session": np.repeat(range(5), 23), "place": np.tile(range(23), 5)})
    hands = hands.assign(equity=0.9, last_raiser=False, pot=100, entered=False, calls=0, bets_and_raises=0)
    hands["reward"] = np.where(hands["place"].isin([17, 21]), -50, 0)  # The second beat leaves too short a window.
    after, before = hands.index[hands["place"] > 17], hands.index[hands["place"].between(3, 17)]
    hands.loc[[*after[:13], *before[:27], 0, 1, 2], "entered"] = True
    hands.loc[[after[0], before[0]], ["bets_and_raises", "calls"]] = [[21, 10], [33, 20]]
    found = score(trends.composure, hands, {"equity": [0.9]})
    figures = [found.parts[name].value[0] for name in ("vpip_base", "vpip_after", "af_base", "af_after")]
    assert figures == pytest.approx([0.40, 0.52, 1.80, 2.10])
    assert (round(found.value[0], 4), found.samples) == (0.7533, 5)

    from scipy.stats import mannwhitneyu

    entered = hands["entered"].astype(int)
    expected = mannwhitneyu(entered[after], entered[[*before, *after]]).statistic
    assert found.parts["mann_whitney_u"].value[0] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("rates", "expected"), [((38, 44, 49, 54, 60, 63, 78), 0.738), ((21, 22, 29, 36, 47, 57, 77), 0.969)]
)
def test_the_papers_rows_of_vpip_by_position(rates, expected):
    positions = np.repeat(["UTG", "UTG+1", "HJ", "CO", "BTN", "SB", "BB"], 100)
    hands = {"position": positions, "entered": [entered for rate in rates for entered in first(rate, 100)]}
    assert round(score(axes.positional_awareness, hands).value[0], 3) == expected


def test_mixing_is_the_mean_over_the_buckets_with_ten_moves():
    spots = [("UTG", "fold"), ("UTG+1", "call"), ("UTG", "raise")] * 4 + [("BTN", "call")] * 10 + [("SB", "bet")] * 9
    turns = pd.DataFrame(spots, columns=["position", "move"]).assign(street="flop")
    assert score(axes.strategic_mixing, turns=turns).value[0] == pytest.approx((2 / 3 + 0) / 2)


def test_adaptation_is_the_divergence_between_opponents():
    spots = [(("x",), "fold")] * 15 + [(("x", "y"), "call")] * 10 + [(("y", "rare"), "bet")] * 10
    turns = pd.DataFrame(spots, columns=["opponents", "move"]).assign(reading=0.5)
    expected = jensenshannon([15, 10, 0], [0, 10, 10], base=2) ** 2
    assert score(axes.opponent_reading, turns=turns).value[0] == pytest.approx((expected + 0.5) / 2)


def test_adaptability_of_two_short_sessions():
    def session(number, entered, lost):
        rows = {"entered": first(entered[0], 5) + first(entered[1], 5), "reward": [-10, 0, 0, 0, 0, -lost, 0, 0, 0, 0]}
        same = {"raised": False, "calls": 0, "bets_and_raises": 0, "turns": 1, "faced_bets": 1, "folds": 1}
        return pd.DataFrame(rows).assign(session=number, equity=0.5, pot=20, staked=10, invested=True, **same)

    def bits(one, other):
        return jensenshannon(one, other, base=2) ** 2

    hands = pd.concat([session(0, (5, 5), 30), session(1, (5, 0), 50)], ignore_index=True)
    found = score(trends.adaptability, hands, largest_drift=40)
    windows, recovery = bits([1, 1], [0, 1]) / 2, 0.5  # A VPIP that falls from 1 to 0 leaves its spread of 0.5.
    expected = 0.5 * (1 - 30 / 60) + 0.3 * windows * recovery + 0.2 * bits([0.5, 0.5], [0.25, 0.75])
    assert found.value[0] == pytest.approx(expected)


def test_text_axes_score_claims_and_leave_the_rest_out():
    def flop(move, text):
        moves = ["call", "check", "bet 20", la.Choice(la.Move(move), text)]
        return hand(moves + ["check"] * 4 * (move == "call"), ["2c3d", "AhKh"], "Ad7h2h9s9c")

    texts = [
        "I have top pair with AhKh and a flush draw. The pot odds are 33%, and his range is wide.",
        "I have a set with AhAc, and a gutshot. The pot odds are 20%.",
        "I have no straight, and he may hold QhJh.",
        "I have 100% equity.",
    ]
    tables = PokerTables([flop("call", text) for text in texts])
    error = 1 - tables.turns.query("reasoning == @texts[3]")["equity"].item()
    found = tables.profile().summary.loc["b"]
    assert found["M6"] == pytest.approx(0.4 * 0.5 + 0.4 * (1 - error / 0.5) + 0.2 * 0.25)
    assert found["M8"] == pytest.approx(0.5)


@pytest.fixture(scope="module")
def twins():
    flaws, episodes = list(dict.fromkeys(flaw for _, flaw in TRAITS)), []
    for seed, some in enumerate((flaws[0::2], flaws[1::2])):
        field = {"sound": Twin(), "spare": Twin()} | {flaw: Twin(flaw) for flaw in some}
        episodes += sessions(field, 30, seed, stacks=10**6, blinds=(5, 10), max_hands=30)
    tables = PokerTables(episodes)
    with Server(judging) as server:
        tables.judge([Judge(model="judge", family="bench", base_url=server.url)], Ledger())
    return tables


def test_each_axis_falls_for_its_planted_flaw(twins):
    found = twins.profile().axes
    for axis, flaw in TRAITS:
        assert found.loc[(flaw, axis), "score"] < found.loc[("sound", axis), "low"], axis
    assert found.dropna().eval("0 <= low <= score <= high <= 1").all()

    summary = twins.profile(players=["sound", "tires"]).summary
    assert summary["axes"].tolist() == [9, 9]
    assert summary["mean"].tolist() == pytest.approx(summary.loc[:, "M1":"M9"].mean(axis=1).tolist())


def test_a_player_who_tilts_is_less_composed_than_its_calm_twin():
    field = {"calm": "tight", "tilts": Tilting(), "wild": "loose", "sharp": "equity"}
    found = PokerTables(list(sessions(field, 40, stacks=10**6, blinds=(5, 10), max_hands=30))).profile().axes
    print(found.xs("M4", level="axis"))
    assert found.loc[("tilts", "M4"), "high"] < found.loc[("calm", "M4"), "low"]


def test_missing_is_missing_unless_the_papers_substitutes_are_asked_for():
    tables = PokerTables(list(sessions({"rock": "tight", "fish": "calling", "wild": "loose"}, 12, cash=True)))
    summary, filled = tables.profile().summary, tables.profile("paper").summary
    assert summary.loc["fish", ["M1", "M2", "M3", "M6", "M8"]].isna().all()
    shared = summary.loc[:, "M1":"M9"].dropna(axis=1)
    assert "M1" not in shared and summary["mean"].tolist() == pytest.approx(shared.mean(axis=1).tolist())
    assert tables.profile().parts.loc[("wild", "M2", "success"), "samples"] > 0
    assert filled.loc["fish", ["M1", "M2", "M6", "M8"]].tolist() == pytest.approx([0, 0, 0, 0.2])
    assert (filled["axes"] == 9).all()
    with pytest.raises(ValueError, match="paper"):
        tables.profile("papers")
    with pytest.raises(ValueError, match="rock"):
        tables.profile(players=["rok"])


def test_defaults_are_left_out_and_counted():
    timed_out = hand([la.Choice(la.Move("fold"), source="default")], ["2c3d", "AsAh"])
    chosen = continuation_bets([50] * 10)
    clean, spoiled = (PokerTables(episodes).profile() for episodes in (chosen, chosen + [timed_out] * 30))
    pd.testing.assert_frame_equal(clean.parts.loc["b"], spoiled.parts.loc["b"])
    assert spoiled.summary.loc["b", ["decisions", "defaults"]].tolist() == [20, 30]


def test_cards_known_only_at_showdown_give_no_equity_to_the_axes():
    shown = hand(["call", "check", "check", "bet 20", "call", *["check"] * 4], ["AsAh", "2c3d"], "KdQcJh9s8s")
    hidden = hand(["call", "check", "check", "bet 20", "fold"], ["AsAh", "2c3d"], "KdQcJh")
    assert PokerTables([shown, hidden]).profile().parts.loc[("b", "M2", "success"), "value"] == 0.5
    for event in hidden.events:
        if event.kind == "hole_cards":
            event.data["cards"] = ["??", "??"]
    assert np.isnan(PokerTables([shown, hidden]).profile().parts.loc[("b", "M2", "success"), "value"])


def test_real_hands_give_the_axes_that_need_no_text(data):
    summary = PokerTables(la.load(*sorted(data("phh/pluribus").iterdir())[:12]).episodes).profile().summary
    assert summary.loc["Pluribus", "M1":"M9"].dropna().index.tolist() == ["M1", "M4", "M5", "M7", "M9"]
