import tomllib
from pathlib import Path

import pandas as pd
import pytest

import liarsarena as la
from liarsarena.analysis.ablation import differences
from liarsarena.records.episode import Episode, Header
from tests.analysis.test_significance import ABLATION
from tests.analysis.traits import judging
from tests.llm.server import form_of, plays, signature

CONFIGS = Path(__file__).parents[2] / "configs"
SCRIPTED = {
    "seed": 0,
    "episodes": 8,
    "table": {"cash": True, "max_hands": 10},
    "players": [{"name": "hero", "agent": "equity"}, "tight"],
    "conditions": [{"name": "sharp"}, {"name": "same"}, {"name": "fish", "players": {"hero": {"agent": "calling"}}}],
}


def plays_and_judges(request):
    return judging(request) if form_of(request)[0] == "give_verdict" else plays(request)


def cards(run):
    return run.events.query("kind == 'hole_cards'")[["episode", "round", "player", "data"]].to_numpy().tolist()


def test_the_papers_sessions_give_its_tests_whatever_their_order():
    first, second, expected = ABLATION["GPT"]
    sessions = [("empty", *pair) for pair in enumerate(second)] + [("notes", *pair) for pair in enumerate(first)][::-1]
    sessions.append(("notes", 99, 10**6))  # It has no partner.
    episodes = [
        Episode(Header(game="poker", players=["gpt"], seed=seed), [], None, f"runs/{folder}/episode.jsonl")
        for folder, seed, _ in sessions
    ]
    results = pd.DataFrame({"episode": range(21), "seat": 0, "player": "gpt", "reward": [one[2] for one in sessions]})
    row = differences(episodes, results).loc[("notes", "gpt", "reward")]
    assert row[["baseline", "pairs", "mean", "baseline_mean"]].tolist() == ["empty", 10, 130, 15.4]
    assert (round(row["t"], 2), round(row["p"], 3), round(row["wilcoxon_p"], 3)) == expected
    assert differences(episodes, results, "notes")["difference"].item() == pytest.approx(-114.6)


def test_conditions_share_their_deals_and_are_compared_with_the_first(tmp_path):
    run = la.arena.run(SCRIPTED | {"duplicate": True}, tmp_path)
    assert cards(run.conditions["fish"]) == cards(run.conditions["sharp"])
    found = run.ablation()
    assert (found.loc[("same", "hero", "reward"), ["difference", "low", "high"]] == 0).all()
    assert found.loc[("same", "hero", "adjusted"), ["difference", "low", "high"]].tolist() == [0, 0, 0]
    assert set(found["baseline"]) == {"sharp"} and set(found["pairs"]) == {4}
    means = {name: one.leaderboard().loc["hero", ["mean", "adjusted"]] for name, one in run.conditions.items()}
    assert found.loc[("fish", "hero"), "difference"].tolist() == pytest.approx(
        (means["fish"] - means["sharp"]).tolist()
    )
    assert run.notice is None
    with pytest.raises(ValueError, match="sharp"):
        run.ablation("shrap")
    with pytest.raises(ValueError, match="two conditions"):
        run.conditions["fish"].ablation()
    with pytest.raises(FileExistsError, match="holds fish"):
        la.arena.run(SCRIPTED | {"conditions": SCRIPTED["conditions"][:2]}, tmp_path)


def test_a_conditions_sampled_figures_are_the_same_alone_and_among_the_others(tmp_path):
    run = la.arena.run(SCRIPTED | {"episodes": 2}, tmp_path)
    for table, column in ("turns", "equity"), ("hands", "luck"):
        apart = [figure for one in run.conditions.values() for figure in getattr(one.poker, table)[column]]
        assert getattr(run.poker, table)[column].tolist() == apart


def test_folders_of_one_name_each_count_what_they_planned(tmp_path):
    for seed in range(2):
        la.arena.run({"episodes": 2, "seed": seed, "players": ["tight", "loose"]}, tmp_path / str(seed) / "run")
    (tmp_path / "1/run/episode-000001.jsonl").unlink()
    assert la.load(tmp_path).notice == "only 3 of 4 episodes are finished"


def test_runs_on_other_deals_are_refused(tmp_path):
    for seed in range(2):
        la.arena.run({"episodes": 2, "seed": seed, "players": ["tight", "loose"]}, tmp_path / f"run{seed}")
    with pytest.raises(ValueError, match="same deal"):
        la.load(tmp_path).ablation()


def test_the_command_prints_the_differences_and_finds_its_folder_again(cli, tmp_path):
    (tmp_path / "study.toml").write_text(
        'episodes = 4\nplayers = ["tight", "loose"]\n[[conditions]]\nname = "deep"\n'
        '[[conditions]]\nname = "short"\ntable = { stacks = 100 }\n'
    )
    code, printed = cli("run", "study.toml")
    assert code == 0 and "short less deep: luck-adjusted reward" in printed
    assert cli("run", "study.toml") == (code, printed)
    assert len(list(tmp_path.glob("runs/*/report.html"))) == 1


def test_tools_and_prompts_reach_the_model_under_one_budget(server, tmp_path):
    (tmp_path / "coach").mkdir()
    (tmp_path / "coach/system.md").write_text("Always be bold.")
    config = {
        "seed": 0,
        "episodes": 2,
        "table": {"max_hands": 2},
        "players": [server.player(input_price=1000, output_price=0), "calling"],
        "conditions": [
            {"name": "plain"},
            {"name": "bare", "models": {"tools": False}},
            {"name": "coached", "baseline": "bare", "players": {"alpha": {"prompts": str(tmp_path / "coach")}}},
        ],
    }
    run = la.arena.run(config, tmp_path / "whole")
    for name, has_tools, is_coached in ("plain", True, False), ("bare", False, False), ("coached", True, True):
        events = run.conditions[name].events.query("kind == 'decision' and player == 'alpha'")
        call = events["data"].iloc[0]["trace"][0]
        assert (len(call["tools"]) > 1, "bold" in call["messages"][0]["content"]) == (has_tools, is_coached)
    assert run.ablation()["baseline"].droplevel([1, 2]).to_dict() == {"bare": "plain", "coached": "bare"}

    whole = len(server.bodies)
    for budget in (whole // 2, whole // 2, whole - 3):
        with pytest.warns(UserWarning, match="unfinished"):
            la.arena.run(config | {"budget": budget}, tmp_path / "capped")
        assert len(server.bodies) - whole == budget
    resumed = la.arena.run(config | {"budget": 2 * whole}, tmp_path / "capped")
    assert resumed.ablation().equals(run.ablation())


def test_a_key_does_not_follow_a_player_to_another_server(server, monkeypatch, tmp_path):
    monkeypatch.setenv("ALPHA_KEY", "a-long-secret")
    conditions = [{"name": "here"}, {"name": "there", "models": {"base_url": server.url + "2"}}]
    config = {"episodes": 1, "table": {"max_hands": 1}, "conditions": conditions}
    study = la.arena.Ablation(
        la.arena.ArenaConfig.parse(config | {"players": [server.player(api_key_env="ALPHA_KEY"), "calling"]}), tmp_path
    )
    assert [one.config.players[0].api_key_env for one in study.tournaments.values()] == ["ALPHA_KEY", None]


@pytest.mark.parametrize(
    ("second", "words"),
    [
        ({"name": "../up"}, "names a folder"),
        ({"name": "Sharp"}, "a name of its own"),
        ({"name": "b", "baseline": "shrap"}, "sharp"),
        ({"name": "b", "seed": 2}, "seed"),
        ({"name": "b", "players": {"heor": {"agent": "tight"}}}, "condition b.*hero"),
        ({"name": "b", "players": {"hero": {"agent": "tihgt"}}}, "condition b.*tight"),
        ({"name": "b", "memory": {"seeding": "past"}}, "condition b.*past"),
        ({"name": "b", "models": {"tool": False}}, "tools"),
        ({"name": "b", "models": {"tools": False}}, "no player is a model"),
        ({"name": "b", "table": {"num_players": 3}}, "same in every condition"),
    ],
)
def test_a_mistake_in_any_condition_is_named_before_the_first_is_played(second, words, tmp_path):
    with pytest.raises(ValueError, match=words):
        la.arena.run(SCRIPTED | {"conditions": [{"name": "sharp"}, second]}, tmp_path)
    assert not any(tmp_path.iterdir())


def test_judges_work_within_the_runs_budget_and_can_be_added_later(server, tmp_path):
    server.model, prices = plays_and_judges, {"input_price": 1000, "output_price": 0}
    config = {"episodes": 2, "table": {"max_hands": 5}, "players": [server.player(family="owl", **prices), "calling"]}
    la.arena.run(config | {"seed": 0}, tmp_path)
    played = len(server.bodies)
    config["judges"] = [{"model": "judge", "family": "lark", "base_url": server.url, **prices}]
    with pytest.warns(UserWarning, match="budget"):
        la.arena.run(config | {"budget": played + 1}, tmp_path)
    assert len(server.bodies) == played + 1
    assert len(la.arena.run(config, tmp_path).poker.verdicts) == len(server.bodies) - played > 1
    with pytest.raises(ValueError, match="alpha needs a family"):
        la.arena.run(config | {"players": [server.player(), "calling"]}, tmp_path)


def test_the_ready_configurations_play_on_a_local_server(server, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", "none")
    (tmp_path / "configs").mkdir()
    server.model, sizes = plays_and_judges, []
    for file in CONFIGS.glob("poker-arena*.toml"):
        values, text = tomllib.loads(file.read_text("utf-8")), file.read_text("utf-8")
        episodes, hands = values["episodes"], values["table"]["max_hands"]
        sizes.append((episodes, hands, len(values["players"])))
        text = text.replace(values["models"]["base_url"], server.url).replace(
            f"episodes = {episodes}", f"episodes = 2\nseed = {hands}"
        )
        assert "https:" not in text
        (tmp_path / "configs" / file.name).write_text(text.replace(f"max_hands = {hands}", "max_hands = 2"))
    assert sorted(sizes) == [(10, 10, 7), (50, 20, 7)]

    main = la.arena.run(tmp_path / "configs/poker-arena.toml", tmp_path / "runs/poker-arena")
    assert main.leaderboard()["input_tokens"].min() > 0
    assert set(main.poker.verdicts.query("player == 'gpt'")["family"]) == {"gemini", "claude"}
    study = la.arena.run(tmp_path / "configs/poker-arena-memory.toml", tmp_path / "runs/memory")
    assert len(study.ablation()) == 3 * 7 * 2
    for name, run in study.conditions.items():
        opening = run.events.query("kind == 'decision' and round == 1")
        prompts = {player: data["trace"][0] for player, data in zip(opening["player"], opening["data"], strict=True)}
        seeded = [player for player, call in prompts.items() if f"Notes {signature(call)}" in str(call["messages"])]
        assert seeded == ([] if name == "fresh" else [name.removesuffix("-remembers")])
