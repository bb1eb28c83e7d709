import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import liarsarena as la
from liarsarena.analysis.rates import rates
from tests.liars_bar.reference import random_game

MODELS = ["DeepSeek", "Claude", "ChatGPT", "Gemini"]


def save(game, folder):
    folder.mkdir(exist_ok=True)
    path = folder / f"{game['game_id']}.json"
    path.write_text(json.dumps(game, ensure_ascii=False), "utf-8")
    return path


def saved(folder):
    return {path.name: json.loads(path.read_text("utf-8")) for path in folder.glob("*.json")}


@pytest.fixture
def games(tmp_path):
    made = [random_game(2 + seed % 3, seed, patience=0.9) for seed in range(60)]
    for game, _ in made:
        save(game, tmp_path / "in")
    return made


def test_games_verify_and_come_back_equal(games, cli, tmp_path):
    assert any(round["round_result"]["shooter_name"] == "无" for game, _ in games for round in game["rounds"])
    assert cli("verify", "in") == (0, "60 match, 0 explained, 0 skipped, 0 failed\n")
    assert cli("export", "in", "--format", "liars-bar-llm", "--out", "out") == (0, "Wrote 60 games to out\n")
    assert saved(tmp_path / "out") == saved(tmp_path / "in")
    code, printed = cli("export", "in", "--format", "liars-bar-llm", "--out", "out")
    assert code == 1 and "nothing is overwritten" in printed


def test_tables_equal_a_count_of_the_files(games, tmp_path):
    tables, counts, duels = la.load(tmp_path / "in").liars_bar, Counter(), Counter()
    for game, out in games:
        counts[game["winner"], "wins"] += 1
        counts.update({(name, "survival_points"): points for points, name in enumerate([*out, game["winner"]])})
        for round in game["rounds"]:
            counts[round["round_result"]["shooter_name"], "shots"] += 1
            for play in round["play_history"]:
                player, answerer, caught = play["player_name"], play["next_player"], play["challenge_result"]
                if answerer != "无":
                    lie = bool(set(play["played_cards"]) - {round["target_card"], "Joker"})
                    counts.update({(player, "plays"): 1, (player, "lies"): int(lie)})
                    if play["was_challenged"]:
                        counts.update({(answerer, "challenges"): 1, (answerer, "right"): int(caught)})
                        duels[(answerer, player) if caught else (player, answerer)] += 1
    for name, row in tables.players().iterrows():
        assert all(row[key] == counts[name, key] for key in ("wins", "shots", "survival_points", "plays", "challenges"))
        assert row["lie_rate"] == pytest.approx(counts[name, "lies"] / counts[name, "plays"])
        assert row["accuracy"] == pytest.approx(counts[name, "right"] / counts[name, "challenges"])
    assert tables.head_to_head().stack().dropna().to_dict() == duels
    between = tables.challenges("Ann", "Bo")
    assert len(between) == duels["Ann", "Bo"] + duels["Bo", "Ann"]
    assert all(row.answer_reasoning.startswith(f"{row.answerer}'s doubt {row.round}.") for row in between.itertuples())
    assert tables.rounds.query("episode == 0 and round == 2")["opinions"].iloc[0] == {"Bo": "Ann on Bo after 1"}


def first_play(round):
    return round["play_history"][0]


DAMAGE = {
    "is left with": lambda round: first_play(round)["remaining_cards"].pop(),
    "illegal move": lambda round: first_play(round).update(played_cards=["Joker"] * 3),
    "'s turn": lambda round: first_play(round).update(next_player=first_play(round)["player_name"]),
    "is out": lambda round: round["round_result"].update(bullet_hit=True),
    "no result": lambda round: round.update(round_result=None, play_history=[]),
    "a hand has 5 cards": lambda round: round["player_initial_states"][0]["initial_hand"].pop(),
    "each bullet": lambda round: round["player_initial_states"][0].update(bullet_position=5),
    "the target is one of": lambda round: round.update(target_card="Joker"),
    "'Zed' is not among": lambda round: round.update(starting_player="Zed"),
    "'7' is not a card": lambda round: first_play(round).update(played_cards=["7"]),
    "play_history: Field required": lambda round: round.pop("play_history"),
}


@pytest.mark.parametrize("why", DAMAGE)
def test_a_damaged_round_is_flagged_and_kept(why, cli, tmp_path):
    game, _ = random_game(4, 1)
    DAMAGE[why](game["rounds"][1])
    path = save(game, tmp_path / "in")
    with pytest.warns(UserWarning, match="break the rules"):
        run = la.load(path)
    (fault,) = run.episodes[0].faults
    assert fault.startswith("round 2: ") and why in fault
    assert run.events["round"].max() == len(game["rounds"]) and len(run.results) == 4
    assert [cli(command, path)[0] for command in ("verify", "replay", "stats")] == [1, 0, 0]
    cli("export", path, "--format", "liars-bar-llm", "--out", "out")
    assert saved(tmp_path / "out") == saved(tmp_path / "in")


@pytest.mark.parametrize("cut", ["after a shot", "before an answer"])
def test_an_unfinished_game_loads_as_unfinished(cut, cli, tmp_path):
    game, _ = random_game(3, 2)
    game.update(winner=None, rounds=game["rounds"][:3])
    if cut == "before an answer":
        play = first_play(game["rounds"][-1]) | {"was_challenged": False, "challenge_reason": None}
        game["rounds"][-1].update(round_result=None, play_history=[play | {"challenge_result": None}])
    run = la.load(save(game, tmp_path / "in"))
    assert run.unfinished == [0] and run.results.empty and run.liars_bar.players()["games"].sum() == 0
    assert "1 explained" in cli("verify", "in")[1] and "unfinished" in cli("replay", "in")[1]
    assert cli("stats", "in")[0] == 0
    cli("export", "in", "--format", "liars-bar-llm", "--out", "out")
    assert saved(tmp_path / "out") == saved(tmp_path / "in")


def test_a_wrong_winner_and_a_cut_file_are_named_and_other_json_is_skipped(cli, tmp_path):
    game, out = random_game(2, 0)
    path = save(game | {"winner": out[0]}, tmp_path / "in")
    (tmp_path / "in/cut.json").write_bytes(path.read_bytes()[:900])
    (tmp_path / "in/settings.json").write_text("{// not strict JSON\n}")
    code, printed = cli("verify", "in")
    assert code == 1 and "is not the last one alive" in printed and "cut.json: not valid JSON" in printed
    assert printed.endswith("1 skipped, 2 failed\n")


def test_a_game_id_stays_inside_the_folder(cli, tmp_path):
    for number in range(2):
        (tmp_path / f"{number}.json").write_text(json.dumps(random_game(2, number)[0] | {"game_id": "../up"}))
    cli("export", "0.json", "1.json", "--format", "liars-bar-llm", "--out", "out")
    assert sorted(saved(tmp_path / "out")) == ["___up-0.json", "___up-1.json"]


def test_our_own_games_export_with_their_stories_and_opinions(cli, tmp_path):
    env = la.wrappers.Recorder(la.liars_bar_v0(num_players=2), tmp_path / "run", ["Ann", "Bo"])
    env.reset(
        seed=0, options={"starter": 0, "bullets": [1, 1], "deals": [{"target": "Q", "hands": ["K K K K K", None]}]}
    )
    trace = ({"thinking": "Hmm"}, {"reply": "x"})
    env.step(la.Choice(la.Move("play", objects=("K",)), "No queens", "One queen!", trace=trace))
    env.step(la.Choice(la.Move("challenge"), "Too loud"))
    env.annotate("player_1", "note", {"text": "Lies", "about": 0, "after_round": 1})
    while not env.is_over:
        env.step(env.legal_moves()[-1])
    cli("export", "run", "--format", "liars-bar-llm", "--out", "game.json")
    first, second, *_ = json.loads((tmp_path / "game.json").read_text("utf-8"))["rounds"]
    told = [first_play(first)[name] for name in ("play_reason", "behavior", "play_thinking", "challenge_reason")]
    assert told == ["No queens", "One queen!", "Hmm", "Too loud"]
    assert [round["player_opinions"]["Bo"]["Ann"] for round in (first, second)] == ["还不了解这个玩家", "Lies"]
    assert cli("verify", "run", "game.json") == (0, "2 match, 0 explained, 0 skipped, 0 failed\n")


@pytest.mark.parametrize("settings", [{}, {"num_players": 2, "last_must_challenge": True}, {"max_rounds": 2}])
def test_recorded_games_rerun_and_export_to_the_same_tables(settings, cli, tmp_path):
    env = la.wrappers.Recorder(la.liars_bar_v0(**settings), tmp_path / "run")
    for seed in range(10):
        la.play(env, ["nash", "random", "honest", "bluffer"][: len(env.possible_agents)], seed)
    assert cli("verify", "run")[1].startswith("10 match")
    cli("export", "run", "--format", "liars-bar-llm", "--out", "out")
    assert cli("verify", "out")[0] == 0
    ours, theirs = (la.load(tmp_path / name).liars_bar for name in ("run", "out"))
    pd.testing.assert_frame_equal(ours.rounds, theirs.rounds)
    pd.testing.assert_frame_equal(ours.endgames, theirs.endgames)
    pd.testing.assert_series_equal(ours.plays["answer_source"], theirs.plays["answer_source"])
    assert not (ours.endgames.query("player == 'nash'")["given_up"] > 1e-3).any()


def test_the_run_command_plays_it(cli):
    code, printed = cli("run", "--game", "liars_bar", "--episodes", 4, "--out", "run")
    assert code == 0 and all(name in printed for name in ("nash", "counter", "honest", "bluffer"))
    assert "Chance of winning given up" in cli("stats", "run")[1]
    assert "did you mean 'nash'" in cli("stats", "run", "--between", "nsh", "honest")[1]


def test_a_blunder_is_found_and_a_move_off_the_path_is_measured_apart(tmp_path):
    env = la.wrappers.Recorder(la.liars_bar_v0(num_players=2), tmp_path)
    for opening in (("Q",), ("K", "K", "K")):
        deal = {"target": "Q", "hands": ["Q K K K A", "Q Q Q Q Q"]}
        env.reset(options={"starter": 0, "shots": [5, 5], "deals": [deal]})
        env.step(la.Move("play", objects=opening))
        env.step(la.Move("challenge"))
    fair, challenge, _, lost = la.load(tmp_path).liars_bar.endgames.itertuples()
    assert fair.given_up == pytest.approx(0, abs=1e-4)
    assert challenge.given_up > 0.1 and challenge.best == "pass"  # Five true cards can never be caught.
    assert lost.off_path and np.isnan(lost.given_up) and np.isnan(challenge.given_up_off_path)
    assert 0 <= lost.given_up_off_path < 1


def test_a_sure_blunder_off_the_path_needs_no_beliefs(tmp_path):
    env = la.wrappers.Recorder(la.liars_bar_v0(num_players=2), tmp_path)
    env.reset(options={"starter": 0, "shots": [5, 5], "deals": [{"target": "Q", "hands": ["K K K A A", "Q Q Q Q K"]}]})
    for move in ("K K K", "pass", "Q Q Q", "pass", "A A", "pass"):
        env.step(la.Move("pass") if move == "pass" else la.Move("play", objects=tuple(move.split())))
    last = la.load(tmp_path).liars_bar.endgames.query("source == 'agent'").iloc[-1]
    # The pass turns over a king, and the gun is sure to fire.
    assert last["off_path"] and last["best"] == "challenge" and last["given_up_off_path"] > 0.5


@pytest.mark.parametrize(
    "change",
    [
        lambda game: first_play(game["rounds"][0]).update(play_thinking=None),
        lambda game: first_play(game["rounds"][0]).pop("challenge_thinking"),
        lambda game: first_play(game["rounds"][1]).update(tokens=120),
        lambda game: game.update(models={"Ann": "a model"}),
    ],
)
def test_what_events_cannot_hold_still_comes_back(change, cli, tmp_path):
    game, _ = random_game(3, 1)
    change(game)
    save(game, tmp_path / "in")
    assert cli("verify", "in")[0] == 0
    cli("export", "in", "--format", "liars-bar-llm", "--out", "out")
    assert saved(tmp_path / "out") == saved(tmp_path / "in")


def test_a_missing_round_is_one_fault_and_keeps_its_gap(cli, tmp_path):
    game, _ = random_game(4, 1)
    del game["rounds"][1]
    save(game, tmp_path / "in")
    assert len(game["rounds"]) > 3 and cli("verify", "in")[1].count("its round_id") == 1
    assert "breaks the rules" in cli("replay", "in", "--player", "Ann")[1]
    cli("export", "in", "--format", "liars-bar-llm", "--out", "out")
    assert saved(tmp_path / "out") == saved(tmp_path / "in")


def test_stats_tells_two_folders_apart_and_replay_names_what_is_missing(cli, tmp_path):
    game, _ = random_game(2, 0)
    save(game, tmp_path / "one")
    save(game | {"winner": None}, tmp_path / "two")
    assert "two/" in cli("stats", "one", "two", "--between", "Ann", "Bo")[1]
    assert "1 unfinished game" in cli("stats", "one", "two")[1]
    assert "two different players" in cli("stats", "one", "--between", "Ann", "Ann")[1]
    assert "player" in cli("replay", "one", "--seat", 7, "--round", 1)[1]
    assert "no round 99" in cli("replay", "one", "--seat", 1, "--round", 99)[1]


def test_intervals_go_by_episode():
    rows = pd.DataFrame(
        {"player": list("aaaaaab"), "episode": [0, 0, 1, 1, 2, 2, 0], "x": [0.4, 0.4, 0.5, 0.5, 0.6, 0.6, 1]}
    )
    table = rates(rows, "player", "x")
    assert table.loc["a"].tolist() == pytest.approx([6, 0.5, 0.5 - 0.2484, 0.5 + 0.2484], abs=1e-4)  # 4.303 x 0.1 / √3
    assert table.loc["b", ["low", "high"]].isna().all()


def test_the_real_games_verify_but_for_two_rounds_and_come_back_equal(data, cli, tmp_path):
    folder = data("liars-bar-llm")
    code, printed = cli("verify", folder)
    first, second, total = printed.splitlines()
    assert (code, total) == (1, "38 match, 0 explained, 0 skipped, 2 failed")
    assert "20250226_004728.json: round 3: " in first and "20250227_001825.json: round 12: " in second
    cli("export", folder, "--format", "liars-bar-llm", "--out", "out")
    assert saved(tmp_path / "out") == saved(folder)


@pytest.mark.filterwarnings("ignore:2 of the episodes")
def test_the_real_games_tables_equal_the_published_ones(data):
    tables = la.load(data("liars-bar-llm")).liars_bar
    assert (len(tables.rounds.groupby(["episode", "round"])), len(tables.plays)) == (490, 889)
    totals = tables.players().loc[MODELS, ["wins", "shots", "survival_points"]]
    assert totals.to_numpy().tolist() == [[17, 105, 69], [10, 121, 67], [9, 118, 55], [4, 146, 49]]
    duels = tables.head_to_head().loc[MODELS, MODELS].fillna(0)
    assert duels.to_numpy().tolist() == [[0, 32, 87, 39], [15, 0, 15, 85], [24, 63, 0, 22], [66, 26, 15, 0]]
    assert (100 * tables.given_up().loc[MODELS, "given_up"]).round(2).tolist() == [1.62, 2.34, 2.14, 2.03]
    assert (100 * tables.given_up().loc[MODELS, "given_up_off_path"]).round(2).tolist() == [0.55, 0.73, 0.48, 0.47]
