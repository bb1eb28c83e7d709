import json

import numpy as np
import pytest

import liarsarena as la
from liarsarena.analysis.poker.verdicts import FILE_NAME
from liarsarena.llm.errors import Stopped
from tests.analysis.traits import Twin, judging
from tests.llm.server import calling, completion, failure

FAMILIES = {"sound": "Owl", "flawed": "lark"}


@pytest.fixture
def folder(tmp_path, server):
    env = la.wrappers.Recorder(la.poker_v0(num_players=3, cash=True, max_hands=40), tmp_path, [*FAMILIES, "fish"])
    for seed in range(2):
        la.play(env, [Twin(), Twin("ignores opponents"), "calling"], seed)
    server.model = judging
    return tmp_path


def judge(server, family, **settings):
    return {"model": f"{family}-judge", "family": family, "base_url": server.url} | settings


def test_no_judge_scores_its_own_family(folder, server):
    run = la.load(folder)
    assert run.profile()[["M2", "M3"]].isna().all(axis=None)
    verdicts = run.judge([judge(server, "owl"), judge(server, "lark"), judge(server, "wren")], FAMILIES)
    asked = verdicts.groupby(["question", "player", "family"]).size()
    readers = [("flawed", "owl"), ("flawed", "wren"), ("sound", "lark"), ("sound", "wren")]
    assert asked["reading"].to_dict() == dict.fromkeys(readers, 50)
    assert asked["intent"].index.tolist() == [("flawed", "owl"), ("sound", "lark")]
    assert set(verdicts["label"]) == {"model-labelled"}
    parts = run.poker.profile().parts.xs("reading", level="part").drop("fish")
    assert parts[["value", "samples"]].to_numpy().tolist() == [[0, 50], [1, 50]]
    assert run.profile().drop("fish")[["M2", "M3"]].notna().all(axis=None)
    assert not any(b"sound" in body or b"flawed" in body for body in server.bodies)


def test_a_player_with_only_relatives_on_the_panel_stays_unjudged(folder, server):
    run = la.load(folder)
    run.judge([judge(server, "owl")], FAMILIES)
    assert run.profile()["M3"].isna().to_dict() == {"sound": True, "flawed": False, "fish": True}


def test_verdicts_are_kept_with_the_run_and_never_bought_twice(folder, server):
    first = la.load(folder)
    first.judge([judge(server, "wren")])
    bought, file = len(server.bodies), folder / FILE_NAME
    assert la.load(folder).profile().equals(first.profile())
    la.load(folder).judge([judge(server, "wren")])
    assert len(server.bodies) == bought

    file.write_bytes(file.read_bytes()[:-20])  # As a kill leaves it.
    la.load(folder).judge([judge(server, "wren")])
    assert len(server.bodies) == bought + 1
    assert la.load(folder).profile().equals(first.profile())
    file.write_text("{}\n")
    with pytest.raises(ValueError, match=f"{FILE_NAME}, line 1"):
        la.load(folder).profile()


def test_each_condition_gets_and_keeps_a_whole_sample(tmp_path, server):
    server.model = judging
    for name in ("one", "other"):
        env = la.poker_v0(num_players=2, cash=True, max_hands=40)
        la.play(la.wrappers.Recorder(env, tmp_path / name, ["sound", "fish"]), [Twin(), "calling"], 0)
    study = la.load(tmp_path)
    assert study.conditions["other"].poker.verdicts.empty
    study.judge([judge(server, "wren")])
    for run in (*study.conditions.values(), la.load(tmp_path / "other")):
        assert run.poker.profile().axes.loc[("sound", "M3"), "samples"] == 50


def test_the_budget_holds_and_leaves_a_fair_sample(folder, server):
    run, priced = la.load(folder), judge(server, "wren", input_price=1000, output_price=0)
    with pytest.warns(UserWarning, match="judging is unfinished"):
        verdicts = run.judge([priced], budget=40.5)
    assert len(server.bodies) == len(verdicts) == verdicts["cost"].sum() == 40
    assert verdicts.query("question == 'reading'").groupby("player").size().min() >= 5
    assert run.poker.profile().axes.loc[("sound", "M3"), "confidence"] == "low"
    assert len(run.judge([priced])) == len(server.bodies) > 100


def test_a_bad_answer_is_sent_back_and_then_left_out(folder, server):
    def stubborn(request):
        if request["model"] == "mute-judge":
            return completion({"content": "2"})
        return judging(request) if len(request["messages"]) > 2 else calling({"verdict": 7}, "give_verdict")

    server.model, run = stubborn, la.load(folder)
    verdicts = run.judge([judge(server, "mute", retries=0), judge(server, "wren")])
    assert verdicts.groupby("family")["score"].count().to_dict() == {"mute": 0, "wren": 100}
    assert run.poker.profile().parts.loc[("sound", "M3", "reading"), "value"] == 1
    assert np.isnan(run.profile().loc["sound", "M2"])


def test_a_judge_may_answer_in_json(folder, server):
    def in_json(request):
        return completion({"content": json.dumps({"verdict": False if "phrases" in str(request) else 1})})

    server.model = in_json
    verdicts = la.load(folder).judge([judge(server, "wren", mode="json")])
    assert verdicts.groupby("question")["score"].mean().to_dict() == {"intent": 0, "reading": 0.5}


def test_a_refusal_stops_the_judging_and_keeps_what_came(folder, server):
    server.script, server.model = [judging] * 5, failure(401, "no such key")
    with pytest.raises(Stopped, match="no such key"):
        la.load(folder).judge([judge(server, "wren")])
    assert len(la.load(folder).poker.verdicts) == 5


def test_mistakes_are_named_before_anything_is_sent(folder, server):
    run, wren = la.load(folder), judge(server, "wren")
    for arguments, words in [
        (([judge(server, " ")],), "family"),
        (([wren, wren],), "twice"),
        (([wren], {"sond": "owl"}), "sound"),
        (([wren], {}, 5), "input_price"),
        (([wren], {}, -1), "budget"),
        (([],), "judges"),
    ]:
        with pytest.raises(ValueError, match=words):
            run.judge(*arguments)
    decision = next(event for event in run.episodes[0].events if event.kind == "decision")
    decision.data["trace"] = [{"model": "some-model"}]
    with pytest.raises(ValueError, match="needs a family"):
        run.judge([wren])
    assert not server.bodies
