import csv
import json
import random

import numpy as np
import pandas as pd
import pytest

import liarsarena as la
from liarsarena.analysis.exports import export
from liarsarena.baselines.llm import LLMAgent
from tests.llm.server import calling, completion, plays
from tests.support import games, scaled

FORMULAS = ["=1+1", "+1", "-2+3", "@SUM(A1)", "\t=1", " =1", "\r=1", "＝1"]


class Talker:
    def __init__(self, text):
        self.name = self.text = text

    def act(self, decision):
        return la.Choice(decision.legal_moves[-1], self.text, self.text)


def chats(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


@pytest.mark.parametrize(
    ("game", "extra"), [("poker", "hands turns verdicts profile axes parts"), ("liars_bar", "rounds plays")]
)
def test_parquet_holds_the_tables_as_they_are(cli, record, tmp_path, game, extra):
    run = record(la.make(game, num_players=2), [Talker("=1+1"), Talker('é, "他"\n')], 3)
    assert cli("export", "run", "--format", "Parquet", "--out", "out/tables")[0] == 0
    tables = {path.stem: pd.read_parquet(path) for path in (tmp_path / "out/tables").iterdir()}
    assert set(tables) == {
        "episodes",
        "results",
        "decisions",
        "events",
        "memory",
        "leaderboard",
        "usage",
        *extra.split(),
    }
    pd.testing.assert_frame_equal(tables["results"], run.results)
    pd.testing.assert_frame_equal(tables["decisions"].drop(columns="objects"), run.decisions.drop(columns="objects"))
    assert tables["events"]["data"].map(json.loads).tolist() == run.events["data"].tolist()


def test_an_ablations_tables_keep_its_conditions_apart(tmp_path):
    conditions = [{"name": "tight"}, {"name": "fish", "players": {"hero": {"agent": "calling"}}}]
    config = {"seed": 0, "episodes": 4, "duplicate": True, "table": {"max_hands": 5}, "conditions": conditions}
    study = la.arena.run(config | {"players": [{"name": "hero", "agent": "tight"}, "loose"]}, tmp_path / "study")
    export(study, tmp_path / "out", "csv")
    tables = {path.stem: pd.read_csv(path) for path in (tmp_path / "out").iterdir()}
    assert tables["episodes"].groupby(["condition", "unit"]).size().tolist() == [2] * 4
    hands = tables["hands"].merge(tables["episodes"]).query("player == 'hero'")
    means = hands.groupby("condition")["adjusted"].sum() / 4
    board = tables["leaderboard"].query("player == 'hero'").set_index("condition")
    assert board["adjusted"].to_dict() == pytest.approx(means.to_dict())
    difference = tables["ablation"].query("player == 'hero' and measure == 'adjusted'")["difference"].item()
    assert difference == pytest.approx(means["fish"] - means["tight"])
    assert len(tables["axes"]) == 2 * 2 * 9


def test_a_formula_stays_text_in_csv(record, tmp_path):
    for texts in (FORMULAS[:4], FORMULAS[4:], ["a=1", 'é, "他"\n', "b", "c"]):
        run = record(la.liars_bar_v0(), [Talker(text) for text in texts])
    export(run, tmp_path / "out", "csv")
    texts = set()
    for path in (tmp_path / "out").iterdir():
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.reader(file, quoting=csv.QUOTE_NONNUMERIC)) if path.stem == "results" else csv.reader(file)
            texts |= {cell for row in rows for cell in row}
    assert not texts & set(FORMULAS)
    assert texts >= {*(f"'{text}" for text in FORMULAS), "a=1", 'é, "他"\n'}
    assert pd.read_csv(tmp_path / "out/results.csv")["reward"].tolist() == pytest.approx(run.results["reward"].tolist())


@pytest.mark.parametrize("game", games())
def test_arrays_are_what_a_pettingzoo_loop_saw(tmp_path, game):
    if game == "magic":
        pytest.importorskip("phase")
    settings = {"poker": {"stacks": [5, 60, 300], "blinds": (5, 10)}, "magic": {"max_turns": 5}}.get(game, {})
    env, expected = la.wrappers.Recorder(la.make(game, **settings), tmp_path / "run"), []
    for seed in range(scaled(4, 100)):
        env.reset(seed=seed)
        rng, paths = random.Random(seed), {agent: [] for agent in env.possible_agents}
        early = dict.fromkeys(paths, 0)
        for agent in env.agent_iter():
            seen, reward, terminated, truncated, _ = env.last()
            if paths[agent]:
                paths[agent][-1][3:] = [reward + early.pop(agent, 0), terminated, truncated]
            else:
                early[agent] = reward
            action = None if terminated or truncated else rng.choice(seen["action_mask"].nonzero()[0].tolist())
            if action is not None:
                paths[agent].append([seen["observation"].tolist(), seen["action_mask"].tolist(), action])
            env.step(action)
        expected += [step for path in paths.values() for step in path]
    export(la.load(tmp_path / "run"), tmp_path / "steps.npz", "npz")
    arrays = np.load(tmp_path / "steps.npz")
    columns = ("observation", "action_mask", "action", "reward", "terminated", "truncated")
    assert [list(step) for step in zip(*(arrays[name].tolist() for name in columns), strict=True)] == expected
    assert arrays["exact"].all()


def test_a_bet_off_the_grid_gets_the_nearest_action_and_a_cut_episode_is_truncated(cli, tmp_path):
    env = la.wrappers.Recorder(la.poker_v0(num_players=2, bet_sizes=(0.5, 1.0)), tmp_path / "run", ["ann", "bob"])
    env.reset(seed=0, options={"button": 0})
    for move in (la.Move("raise", 29), la.Move("raise", 990)):
        env.step(move)
    env.close()
    assert cli("export", "run", "--format", "npz", "--out", "a.npz") == (0, "Wrote 2 decisions to a.npz\n")
    arrays = np.load(tmp_path / "a.npz")
    # Fold, call, the least raise, half the pot, the pot (to 30 here), all in.
    assert (arrays["action"].tolist(), arrays["amount"].tolist()) == ([4, 5], [29, 990])
    assert arrays["truncated"].all() and not (arrays["exact"] | arrays["terminated"]).any()
    cli("export", "run", "--format", "npz", "--out", "b.npz", "--player", "bob")
    assert np.load(tmp_path / "b.npz")["player"].tolist() == ["bob"]


@pytest.mark.parametrize("source", ["phh/pluribus/30.phhs", "liars-bar-llm/20250225_095738.json"])
def test_imported_games_become_arrays(data, tmp_path, source):
    run = la.load(data(source))
    assert "Left out" not in export(run, tmp_path / "steps.npz", "npz")
    arrays = np.load(tmp_path / "steps.npz")
    steps = pd.DataFrame({name: arrays[name] for name in ("episode", "seat", "reward")})
    returns = steps.groupby(["episode", "seat"])["reward"].sum()
    assert returns.tolist() == pytest.approx(
        run.results.set_index(["episode", "seat"])["reward"][returns.index].tolist()
    )
    assert arrays["action_mask"][np.arange(len(steps)), arrays["action"]].all()


def test_a_chat_is_what_the_model_was_sent_less_its_bad_replies(record, server, tmp_path):
    server.script += [
        calling({"query": "blinds"}, "rules", reasoning_content="Hmm."),
        completion({"content": "I think that I fold."}),
        calling({"reasoning": "Weak.", "move": "fold"}),
    ]
    agents = [LLMAgent(model="a", base_url=server.url), "calling"]
    run = record(la.wrappers.Memory(la.poker_v0(num_players=2, max_hands=1)), agents, button=0)
    export(run, tmp_path / "a.jsonl", "chat", "a")
    ((chat,), sent) = chats(tmp_path / "a.jsonl"), server.requests[1]
    system, user, look_up, result, answer = chat["messages"]
    assert [system, user, result, chat["tools"]] == [*sent["messages"][:2], sent["messages"][3], sent["tools"]]
    assert look_up == {"role": "assistant", "content": "", "tool_calls": sent["messages"][2]["tool_calls"]}
    assert json.loads(answer["tool_calls"][0]["function"]["arguments"]) == {"reasoning": "Weak.", "move": "fold"}


def test_default_moves_are_not_taught(record, server, tmp_path):
    server.model = completion({"content": "No."})
    run = record(la.poker_v0(num_players=2, max_hands=2), [LLMAgent(model="a", base_url=server.url), "calling"])
    with pytest.raises(ValueError, match="no decision to write"):
        export(run, tmp_path / "a.jsonl", "chat", "a")
    assert not (tmp_path / "a.jsonl").exists()


@pytest.mark.parametrize(("game", "teacher"), [("poker", "loose"), ("liars_bar", "random")])
def test_a_model_that_gives_the_exported_answers_is_sent_the_exported_prompts(record, server, tmp_path, game, teacher):
    run = record(la.make(game, num_players=2), [teacher, teacher], folder="teacher")
    export(run, tmp_path / "all.jsonl", "chat")
    lessons = chats(tmp_path / "all.jsonl")
    answers = {json.dumps([chat["messages"][:2], chat["tools"]]): chat["messages"][2] for chat in lessons}

    def pupil(request):
        known = answers.get(json.dumps([request["messages"], request["tools"]]))
        return completion(known, "tool_calls") if known else plays(request)

    server.model = pupil
    again = record(la.make(game, num_players=2), [LLMAgent(model="a", base_url=server.url)] * 2, folder="pupil")
    moves = ["seat", "move", "amount", "objects"]
    assert len(lessons) > 5
    pd.testing.assert_frame_equal(again.decisions[moves], run.decisions[moves])


def test_mistakes_are_named_and_nothing_is_overwritten(cli, record, tmp_path):
    record(la.poker_v0(num_players=2, max_hands=1), ["tight", "loose"])
    record(la.poker_v0(num_players=3, max_hands=1), ["tight", "loose", "random"])
    (tmp_path / "old").mkdir()
    (tmp_path / "old/events.csv").write_text("mine")
    before = sorted(tmp_path.rglob("*"))
    for format, out, options, cause in [
        ("parket", "x", (), "parquet"),
        ("csv", "old", (), "events.csv is already there"),
        ("csv", "x.csv", (), "name a folder"),
        ("csv", "x", ("--player", "tight"), "not for csv"),
        ("npz", "x.npy", (), "must end in .npz"),
        ("npz", "x.npz", (), "export them apart"),
        ("chat", "x.jsonl", ("--player", "tihgt"), "tight"),
        ("chat", "run/episode-000000.jsonl", (), "already there"),
    ]:
        code, printed = cli("export", "run", "--format", format, "--out", out, *options)
        assert code == 1 and cause in printed, printed
    assert sorted(tmp_path.rglob("*")) == before and (tmp_path / "old/events.csv").read_text() == "mine"
