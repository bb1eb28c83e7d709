import copy
import json
from functools import reduce
from types import MappingProxyType

import numpy as np
import pytest

import liarsarena as la
from liarsarena.analysis.exports import export
from liarsarena.records.episode import RecordError
from liarsarena.records.verify import verify
from tests.support import future, tables, walk


class Talker:
    name = "Zoë 玩家"

    def act(self, decision):
        return la.Choice(decision.legal_moves[-1], "line one\nline\u2028two", trace=({"tokens": np.int64(3), True: 1},))


def record(folder, seed=0, **settings):
    env = la.wrappers.Recorder(la.poker_v0(**{"num_players": 3, "max_hands": 3} | settings), folder)
    la.play(env, ["tight", "calling", "loose"], seed=seed)
    return env.path


def rewrite(path, change):
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    change(lines)
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))


def first(lines, kind):
    return next(line for line in lines if line.get("kind") == kind)


@pytest.mark.parametrize(("game", "settings"), tables(), ids=str)
def test_any_aec_loop_is_recorded_whole_and_reruns(game, settings, tmp_path):
    env = la.wrappers.Recorder(la.make(game, **settings), tmp_path)
    for seed in range(2):
        steps = sum(1 for _ in walk(env, seed)) - 1
        run = la.load(env.path)
        episode = run.episodes[0]
        assert (run.decisions["source"] == "agent").sum() == steps
        assert episode.outcome == env.outcome()
        for seat, agent in enumerate(env.possible_agents):
            assert [event for event in episode.events if event.seen_by(seat)] == env.events(agent)
        assert [verdict.status for verdict in verify(env.path)] == ["match"]


@pytest.mark.parametrize(("game", "settings"), tables(compiled_only=True), ids=str)
def test_an_action_index_is_recorded_as_the_move_that_it_stands_for(game, settings, tmp_path):
    by_index, by_move = (la.wrappers.Recorder(la.make(game, **settings), tmp_path / name) for name in "ab")
    for seed in range(5):
        rng = np.random.default_rng(seed)
        by_index.reset(seed=seed), by_move.reset(seed=seed)
        while not by_index.is_over:
            action = rng.choice(by_index.last()[0]["action_mask"].nonzero()[0])
            by_index.step(action), by_move.step(by_move.resolve(action))
        assert by_index.path.read_bytes() == by_move.path.read_bytes()


def test_the_tables(tmp_path):
    env = la.wrappers.Recorder(la.poker_v0(num_players=3, max_hands=2), tmp_path)
    outcomes = [la.play(env, ["tight", "tight", Talker()], seed=seed) for seed in range(2)]
    run = la.load(tmp_path)
    assert run.results["player"].tolist() == ["tight", "tight-2", "Zoë 玩家"] * 2
    assert run.results["reward"].tolist() == [reward for outcome in outcomes for reward in outcome.rewards]
    assert run.results["place"].tolist() == [place for outcome in outcomes for place in outcome.places]
    talker = run.decisions.query("player == 'Zoë 玩家'").iloc[0]
    assert (talker["reasoning"], talker["source"]) == ("line one\nline\u2028two", "agent")
    assert [{"tokens": 3, "true": 1}] in [data.get("trace") for data in run.events["data"]]


def test_it_reruns_from_its_cards_without_the_seed(tmp_path):
    path = record(tmp_path)
    rewrite(path, lambda lines: lines[0].update(seed=None))
    assert next(verify(path)).status == "match"


def test_a_second_recorder_adds_to_the_folder(tmp_path):
    path = record(tmp_path)
    before = path.read_bytes()
    assert record(tmp_path, seed=1) != path
    with pytest.raises(FileExistsError):
        la.wrappers.Recorder(la.poker_v0(), tmp_path).reset(options={"episode": 0})
    assert path.read_bytes() == before


def test_a_kill_at_any_byte_leaves_a_readable_record(tmp_path):
    path = record(tmp_path, max_hands=1)
    whole, events = path.read_bytes(), la.load(path).episodes[0].events
    for size in range(0, len(whole) - 1, 7):
        path.write_bytes(whole[:size])
        assert next(verify(path)).status in ("explained", "skipped")
        if (lines := whole[: size + 1].count(b"\n")) > 0:
            assert la.load(path).episodes[0].events == events[: lines - 1]
            assert la.load(path).unfinished == [0]


def test_a_kill_within_a_character_too(tmp_path):
    env = la.wrappers.Recorder(la.poker_v0(num_players=2), tmp_path)
    env.reset(seed=0)
    env.step(la.Choice(1, reasoning="玩家"))
    whole = env.path.read_bytes()
    env.path.write_bytes(whole[: whole.index("玩".encode()) + 1])
    assert la.load(tmp_path).unfinished == [0]


def test_each_step_is_on_disk_before_the_next(tmp_path):
    env = la.wrappers.Recorder(la.poker_v0(), tmp_path)
    for steps, _ in enumerate(walk(env, 0, limit=5)):
        assert len(la.load(tmp_path).decisions) == steps


def test_an_illegal_move_and_a_copy_record_nothing(tmp_path):
    env = la.wrappers.Recorder(la.poker_v0(), tmp_path)
    env.reset(seed=0)
    before = env.path.read_bytes()
    with pytest.raises(la.IllegalMove):
        env.step(la.Choice(la.Move("check"), "oops"))
    for twin in (env.clone(), copy.deepcopy(env), env.resample("player_0")):
        twin.step(1)
    assert future(copy.deepcopy(env), 0) == future(env, 0)
    env.close()
    assert env.path.read_bytes() == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: first(lines, "win")["data"].update(amount=7), "hand 1: the record has win"),
        (lambda lines: first(lines, "decision")["data"].update(move="raise", amount=11), "hand 1: illegal move"),
        (lambda lines: first(lines, "decision").update(seat=(first(lines, "decision")["seat"] + 1) % 3), "out of turn"),
        (lambda lines: first(lines, "decision").update(data={}), "hand 1: illegal move"),
        (lambda lines: first(lines, "round_start").update(data={}), "cannot be set up"),
        (lambda lines: lines.remove(first(lines, "blind")), "hand 1"),
        (lambda lines: lines.pop(-2), "before the game is over"),
        (lambda lines: lines[-1]["result"].update(rewards=[0, 0, 0]), "the record ends in"),
    ],
)
def test_verify_names_a_changed_record(tmp_path, cli, change, message):
    path = record(tmp_path)
    rewrite(path, change)
    code, printed = cli("verify", path)
    assert code == 1
    assert path.name in printed
    assert message in printed


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: lines.insert(3, "junk"), "line 4"),
        (lambda lines: lines[0].update(version=2), "needs a newer liarsarena"),
        (lambda lines: lines[0].pop("game"), "line 1: game"),
        (lambda lines: lines[2].update(seat=9), "no seat 9"),
        (lambda lines: lines.append(lines[1]), "follows the result"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, change, message):
    rewrite(record(tmp_path), change)
    with pytest.raises(RecordError, match=f"episode-000000.jsonl.*{message}"):
        la.load(tmp_path)


def test_a_record_saved_on_windows_reads_the_same(tmp_path):
    path = record(tmp_path)
    clean = la.load(path).episodes
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert la.load(path).episodes == clean


def test_half_an_emoji_is_recorded_as_a_question_mark(tmp_path):
    env = la.wrappers.Recorder(la.poker_v0(), tmp_path)
    env.reset(seed=0)
    env.step(la.Choice(1, reasoning="hi \ud83d"))
    assert la.load(tmp_path).decisions["reasoning"].tolist() == ["hi ?"]


def test_it_records_through_pettingzoos_wrappers(tmp_path):
    from pettingzoo.utils import AssertOutOfBoundsWrapper, OrderEnforcingWrapper

    env = la.wrappers.Recorder(OrderEnforcingWrapper(AssertOutOfBoundsWrapper(la.poker_v0(max_hands=2))), tmp_path)
    la.play(env, ["random"] * 7, seed=0)
    assert next(verify(env.path)).status == "match"


@pytest.mark.parametrize("seed", [0, 1])
def test_play_on_the_bare_env_stays_out_of_the_record(tmp_path, seed):
    bare = la.poker_v0()
    env = la.wrappers.Recorder(bare, tmp_path)
    env.reset(seed=0)
    before = env.path.read_bytes()
    bare.reset(seed=seed)
    with pytest.raises(RuntimeError, match="not being recorded"):
        env.step(1)
    env.close()
    assert (env.path.read_bytes(), bare._log.feeds) == (before, [])


def test_a_record_without_its_header_is_damaged(tmp_path):
    rewrite(record(tmp_path), lambda lines: lines.pop(0))
    with pytest.raises(RecordError, match="header is missing"):
        la.load(tmp_path)


def test_an_agents_own_trace_loads_whatever_it_calls_its_fields(tmp_path):
    trace = [{"latency": "1 s"}, {"messages": ["hi"], "reply": "yo"}, {"latency": 2.0}, {"messages": 3, "model": [1]}]
    env = la.wrappers.Recorder(la.poker_v0(num_players=2), tmp_path)
    env.reset(seed=0)
    env.step(la.Choice(1, trace=(*trace, MappingProxyType({"cut": "\ud83d", "raw": b"\xff"}))))
    run = la.load(tmp_path)
    assert run.events.query("kind == 'decision'")["data"].item()["trace"][:-1] == trace
    assert (run.usage["calls"].sum(), run.usage["latency"].sum()) == (1, 2.0)
    assert "1 decision" in export(run, tmp_path / "chats.jsonl", "chat")
    with pytest.warns(UserWarning, match="finished"):
        assert run.leaderboard().empty
    assert run.report(tmp_path).exists()


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda env: env.step(la.Choice(1, trace=("text",))), "a tuple of dicts"),
        (lambda env: env.step(la.Choice(1, trace={"value": 1})), "a tuple of dicts"),
        (lambda env: env.step(la.Choice(1, trace=(reduce(lambda inner, _: {"a": inner}, range(200)),))), "too deeply"),
        (lambda env: env.annotate("player_0", "note", {"text": "hi"}), "after_round"),
        (lambda env: env.annotate("player_0", "decision", {"move": "fold", "source": "agent"}), "pass a Choice"),
    ],
)
def test_what_would_not_load_is_refused_and_play_goes_on(tmp_path, misuse, message):
    env = la.wrappers.Recorder(la.poker_v0(num_players=2, max_hands=1), tmp_path)
    env.reset(seed=0)
    with pytest.raises(ValueError, match=message):
        misuse(env)
    env.step(0)
    assert next(verify(env.path)).status == "match"


@pytest.mark.parametrize("tags", [{"baseline": 0.5}, {"planned": "yes"}, {"entrants": ["ada"]}])
def test_a_tag_that_would_not_load_is_refused_before_play(tmp_path, tags):
    with pytest.raises(ValueError, match=f"tags.{next(iter(tags))}.*another name"):
        la.wrappers.Recorder(la.poker_v0(), tmp_path).reset(options={"tags": tags})
    assert not any(tmp_path.iterdir())


def test_a_subclass_cannot_add_events_under_our_games_name(tmp_path):
    class Moody(type(la.poker_v0())):
        asides = la.poker_v0().asides | {"mood"}

    env = la.wrappers.Recorder(Moody(), tmp_path)
    env.reset(seed=0)
    env.step(1)
    env.annotate("player_0", "mood", {})
    with pytest.raises(RecordError, match="unknown kind of event 'mood'"):
        env.step(1)
    assert len(la.load(tmp_path).decisions) == 1


@pytest.mark.parametrize("leave", ["reset", "close"])
def test_a_game_with_memory_keeps_its_result_without_the_last_steps(tmp_path, leave):
    env = la.wrappers.Recorder(la.wrappers.Memory(la.poker_v0(num_players=2, max_hands=1)), tmp_path)
    env.reset(seed=0)
    env.step(0)
    path, outcome = env.path, env.outcome()
    getattr(env, leave)()
    assert la.load(path).episodes[0].outcome == outcome


def test_a_record_never_outgrows_what_loads(tmp_path, monkeypatch):
    for module in ("jsonl", "files"):
        monkeypatch.setattr(f"liarsarena.records.{module}.MAX_FILE_BYTES", 10_000)
    with pytest.raises(RecordError, match="is full"):
        record(tmp_path, max_hands=50)
    assert la.load(tmp_path).unfinished == [0]


def test_a_folder_may_begin_with_a_tilde(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    record("~nobody's")
    assert cli("report", "~nobody's", "--replays", "none")[0] == 0
    assert (tmp_path / "~nobody's/report.html").exists()


def test_a_failed_export_leaves_no_file(tmp_path, monkeypatch):
    run = la.load(record(tmp_path))
    monkeypatch.setattr("rtoml.dumps", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        export(run, tmp_path / "hands.phhs", "phh")
    assert not (tmp_path / "hands.phhs").exists()
