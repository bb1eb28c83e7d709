import numpy as np
import pandas as pd
import pytest

import liarsarena as la
from liarsarena.analysis.sessions import sessions as sittings
from liarsarena.analysis.sessions import units
from liarsarena.records.episode import Episode, Header
from tests.analysis.playing import hand, sessions

pytestmark = pytest.mark.filterwarnings("error")

FIELD = {"rock": "tight", "wild": "loose", "fish": "calling"}


def test_poker_figures_of_three_known_hands():
    cards, board = ["2c3d", "AsAh"], "Kd8c7h9s4s"
    hands = [
        hand(["raise 30", "call", "check", "bet 40", "fold"], cards, board),
        hand(["fold"], cards, board, blinds=(10, 20)),
        hand(["call", "check", *["check"] * 6], cards, board),
    ]
    found = la.Run(hands).leaderboard()
    assert found.index.tolist() == ["b", "a"]
    expected = {"episodes": 3, "reward": 30, "mean": 10, "spread": 20, "firsts": 2, "mean_place": 4 / 3, "hands": 3}
    expected |= {"hands_won": 2, "vpip": 2 / 3, "pfr": 1 / 3, "af": 2, "bb_per_100": 100 * (3 - 0.5 + 1) / 3}
    assert found.loc["b", list(expected)].to_dict() == pytest.approx(expected)
    assert found.loc["b", ["best_rank", "worst_rank", "tied_with", "default_rate"]].tolist() == [1, 2, ("a",), 0]
    assert found[["cost", "input_tokens"]].isna().all(axis=None)
    assert "rating" not in found


def test_clear_leads_are_ranked_and_twins_are_tied():
    field = {"one": "equity", "two": "equity", "fish": "calling"}
    run = la.Run(list(sessions(field, 45, cash=True, blinds=(5, 10), max_hands=40)))
    board = run.leaderboard()
    ranks = board[["best_rank", "worst_rank", "tied_with"]]
    assert ranks.loc[["one", "fish"]].to_numpy().tolist() == [[1, 2, ("two",)], [3, 3, ()]]
    assert (board["adjusted_high"] - board["adjusted_low"]).sum() < 0.85 * (board["high"] - board["low"]).sum()
    for chances in run.head_to_head(), run.head_to_head(adjusted=True):
        assert chances.index[-1] == chances.columns[-1] == "fish"
        assert (chances + chances.T).stack().dropna().tolist() == pytest.approx([1] * 6)
    assert run.decisions["equity"].tolist() == run.poker.turns["equity"].tolist()


def test_where_tables_differ_the_order_is_by_rating():
    def duel(winner, loser, chips):
        return Episode(
            Header(game="chess", players=[winner, loser]), [], la.core.env.Outcome((chips, -chips), (1, 2)), ""
        )

    duels = [duel("best", "good", 1), duel("good", "bully", 1), duel("bully", "weak", 9), duel("bully", "weak", 11)]
    board = la.Run(duels).leaderboard()
    assert board["mean"].idxmax() == "bully"
    assert board["rating"].to_dict() == pytest.approx({"best": 7.5, "good": 5.5, "bully": 3.5, "weak": -16.5})
    assert board.index.tolist() == ["best", "good", "bully", "weak"]


def test_other_games_have_the_common_columns_and_no_profile(tmp_path):
    run = la.arena.run({"game": "liars_bar", "episodes": 8, "seed": 0}, tmp_path)
    assert run.leaderboard()["firsts"].sum() == 8
    assert "vpip" not in run.leaderboard()
    for wrong in run.profile, lambda: run.head_to_head(adjusted=True):
        with pytest.raises(ValueError, match="poker"):
            wrong()


def test_a_duplicate_set_is_one_unit_and_a_file_of_hands_one_session():
    assert units(list(sessions(FIELD, 7, duplicate=True, max_hands=1))).tolist() == [0, 0, 0, 1, 1, 1, 2]
    header = Header(game="poker", players=["a"])
    imported = [Episode(header, [], None, f"{file}.phhs [{number}]") for file in range(10) for number in range(2)]
    assert units(imported).tolist() == sittings(imported).tolist() == np.repeat(range(10), 2).tolist()
    assert (units(imported[:4]).tolist(), sittings(imported[:4]).tolist()) == ([0, 1, 2, 3], [0, 0, 1, 1])


def test_an_unfinished_run_is_analysed_as_far_as_it_goes_and_says_so():
    episodes = list(sessions(FIELD, 4, cash=True))
    whole = la.Run(episodes[:3]).leaderboard()
    episodes[3].outcome, episodes[3].events = None, episodes[3].events[:100]
    run = la.Run(episodes)
    with pytest.warns(UserWarning, match="only 3 of 4 episodes are finished"):
        pd.testing.assert_frame_equal(run.leaderboard(), whole)
    with pytest.warns(UserWarning, match="only 3 of 4"):
        assert run.profile()["decisions"].sum() > la.Run(episodes[:3]).profile()["decisions"].sum()
    with pytest.warns(UserWarning, match="only 0 of 1"):
        assert la.Run(episodes[3:]).leaderboard().empty
    assert la.Run(episodes[3:]).head_to_head().empty


def test_no_episodes_give_empty_tables():
    run = la.Run([])
    assert run.leaderboard().empty and run.profile().empty and run.head_to_head().empty


def test_the_profile_is_tested_against_the_chips():
    run = la.Run(list(sessions(FIELD | {"sharp": "equity"}, 8, cash=True)))
    expected = run.profile()["mean"].rank().corr(run.leaderboard()["reward"].rank())
    assert run.profile_against_chips()[["rho", "n"]].tolist() == pytest.approx([expected, 4])


def test_hands_with_hidden_cards_have_chips_and_no_luck(data):
    run = la.load(data("phh/online.phhs"))
    board = run.leaderboard()
    assert board["bb_per_100"].notna().all() and board["adjusted"].isna().all()
    with pytest.raises(ValueError, match="hidden"):
        run.head_to_head(adjusted=True)
