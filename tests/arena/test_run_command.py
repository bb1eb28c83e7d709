import io
import os
import re
import subprocess
import sys

import pytest

import liarsarena as la

MODEL = '[[players]]\nagent = "tight"\n[[players]]\nmodel = "qwen"\nbase_url = "URL"\n'


def test_with_no_arguments_it_plays_the_papers_protocol(cli, tmp_path):
    code, printed = cli("run")
    run = la.load(tmp_path / "runs")
    assert code == 0
    assert run.results.groupby("player").size().tolist() == [50] * 7
    assert all(episode.header.settings == la.poker_v0().settings.model_dump(mode="json") for episode in run.episodes)
    assert f"{run.leaderboard()['reward'].iloc[0]:+,.0f}" in printed
    assert f"{run.leaderboard()['adjusted'].iloc[0]:+,.0f}" in printed
    assert len(list(tmp_path.glob("runs/*/report.html"))) == 1
    assert cli("verify", "runs") == (0, "50 match, 0 explained, 0 skipped, 0 failed\n")


def test_it_never_overwrites_a_run(cli, tmp_path):
    for _ in range(2):
        assert cli("run", "--episodes", 1)[0] == 0
    first, _ = sorted((tmp_path / "runs").iterdir())
    before = {path: path.read_bytes() for path in first.glob("*.jsonl")}
    assert cli("run", "--episodes", 1, "--seed", 1, "--out", first)[0] == 1
    assert {path: path.read_bytes() for path in first.glob("*.jsonl")} == before


def test_the_default_seed_is_secret_and_kept_for_resuming(cli, tmp_path):
    command = "run", "--players", "tight,loose", "--episodes", 2
    seeds = [int(re.search(r"seed was (\d+)", cli(*command)[1])[1]) for _ in range(2)]
    assert seeds[0] != seeds[1] and min(seeds) > 2**32
    _, folder = sorted((tmp_path / "runs").iterdir())
    record = folder / "episode-000001.jsonl"
    whole = record.read_bytes()
    record.unlink()
    (folder / ".finished").unlink()
    assert la.load(folder).notice == "only 1 of 2 episodes are finished"
    for more in (), ("--out", folder), ("--out", "again", "--seed", seeds[1]):
        assert f"seed was {seeds[1]}" in cli(*command, *more)[1]
    assert record.read_bytes() == whole == (tmp_path / "again" / record.name).read_bytes()


def test_printed_intervals_count_a_duplicate_set_once(cli, tmp_path):
    _, printed = cli("run", "--players", "tight,loose", "--episodes", 8, "--duplicate", "--seed", 0, "--out", "out")
    row = la.load(tmp_path / "out").leaderboard().loc["tight"]
    assert f"{row['low']:+,.0f} to {row['high']:+,.0f}" in printed


def test_a_long_run_leaves_its_report_to_the_report_command(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("liarsarena.cli._tournament.MOST_BYTES_LOADED", 1000)
    code, printed = cli("run", "--episodes", 2, "--out", "out")
    assert code == 0 and "Standings" in printed and "liarsarena report out" in printed
    assert not (tmp_path / "out/report.html").exists()


def test_a_configuration_with_a_bot_of_ones_own(cli, tmp_path):
    (tmp_path / "own_bots.py").write_text("class First:\n    def act(self, decision): return decision.legal_moves[0]\n")
    (tmp_path / "arena.toml").write_text(
        'episodes = 2\n[table]\nmax_hands = 3\n[[players]]\nname = "[red]x\\u001b[2J"\nagent = "own_bots:First"\n'
        '[[players]]\nagent = "tight"\n',
        encoding="utf-8-sig",
    )
    code, printed = cli("run", "arena.toml", "--out", "out")
    assert code == 0
    assert r"[red]x\x1b[2J" in printed
    assert set(la.load(tmp_path / "out").decisions.query("player != 'tight'")["move"]) <= {"check", "fold"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# Nothing yet.", "is empty"),
        ("episode = 3", "did you mean 'episodes'"),
        ('game = "pokr"', "did you mean 'poker'"),
        ("[table]\nmax_hand = 3", "did you mean 'max_hands'"),
        ('players = [{agent = "tigt"}, {agent = "tight"}]', "did you mean 'tight'"),
        ('players = [{agent = "no.such:Bot"}, {agent = "tight"}]', "cannot load the agent"),
        ('players = [{name = "a", agent = "tight"}, {name = "a", agent = "tight"}]', "two players are named 'a'"),
        ("episodes = ", "not valid TOML"),
        (MODEL + "temprature = 1", "players[1]: unknown setting 'temprature': did you mean 'temperature'"),
        (MODEL + 'mode = "jsno"', "did you mean 'json'"),
        (MODEL + 'tools = ["previews"]', "did you mean 'preview'"),
        (MODEL + 'api_key_env = "NO_SUCH_KEY"', "NO_SUCH_KEY is not set"),
        (MODEL + 'api_key_env = "sk-pasted"', "not the key itself"),
        (MODEL + 'api_key_env = "gsk_pasted"', "is not set"),
        (MODEL + 'api_key = "sk-pasted"', "did you mean 'api_key_env'"),
        (MODEL + 'extra = {api_key = "sk-pasted"}', "may hold no key"),
        (MODEL + 'prompts = "nowhere"', "nowhere"),
        (MODEL + "input_price = 1", "both input_price and output_price"),
        (MODEL + 'agent = "tight"', "this player has an 'agent'"),
        (MODEL.replace("URL", "localhost:8000"), "expected an address"),
        (MODEL.replace("URL", "URL?key=pasted"), "no password or query"),
        (MODEL.replace('base_url = "URL"', ""), "base_url: Field required"),
        ("budget = 5\n" + MODEL, "a budget needs the input_price"),
        ("[models]\nmax_token = 5\n" + MODEL, "did you mean 'max_tokens'"),
        ('[memory]\nseeding = "norml"', "did you mean 'normal'"),
        ('[memory]\nseeding = "past"', "needs the path"),
        ('[memory]\nconsolidate = "no.such:merge"', "cannot load"),
        ('players = ["tight"]', "players number only 1"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(cli, server, tmp_path, text, message):
    (tmp_path / "arena.toml").write_text(text.replace("URL", server.url))
    code, printed = cli("run", "arena.toml")
    assert code == 1
    assert message in printed
    assert "pasted" not in printed
    assert not server.bodies
    assert not (tmp_path / "runs").exists()


def test_a_shared_key_is_not_sent_to_another_server():
    shared = {"base_url": "http://127.0.0.1:1/v1", "api_key_env": "ONE"}
    players = [{"model": "a"}, {"model": "b", "base_url": "http://127.0.0.1:2/v1"}]
    config = la.arena.ArenaConfig.parse({"models": shared, "players": players})
    assert [player.api_key_env for player in config.players] == ["ONE", None]


def test_live_progress_shows_standings_cost_and_defaults(cli, server, tmp_path, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    text = MODEL.replace("URL", server.url) + "input_price = 1\noutput_price = 1\n[table]\nmax_hands = 2"
    (tmp_path / "arena.toml").write_text(text)
    code, printed = cli("run", "arena.toml", "--episodes", 2, "--budget", 5)
    assert code == 0
    assert f"0 defaults, cost {len(server.bodies) * 0.0011:.4f} of 5" in printed


@pytest.mark.parametrize(("game", "typed"), [("poker", "1\n"), ("liars_bar", "1\nI never lie.\n")])
def test_a_person_plays_leaves_and_comes_back(cli, tmp_path, monkeypatch, game, typed):
    def sit(keys, *arguments):
        monkeypatch.setattr("sys.stdin", io.StringIO(keys))
        return cli("play", game, "--against", "random", "--name", "me", "--out", "game", *arguments)

    code, printed = sit(f"?\nrules\nlog\npreview 1\nnonsense\n99\n{typed}quit\n", "--seed", 4)
    assert code == 1
    for words in ("Player 1 is me", "Page 1 of 1", "made-up values", "unknown move 'nonsense'", "numbered from 1 to"):
        assert words in printed
    first = la.load(tmp_path / "game").decisions.query("player == 'me'")
    assert first["talk"].tolist() == ["I never lie." * (game == "liars_bar")]
    code, printed = sit("1\n" * 1000)
    assert (code, "Standings" in printed) == (0, True)
    assert la.load(tmp_path / "game").decisions.query("player == 'me'")[:1].equals(first)
    assert cli("verify", "game") == (0, "1 match, 0 explained, 0 skipped, 0 failed\n")


def test_a_checkpoint_is_found_beside_its_configuration_and_may_not_change(cli, tmp_path):
    from importlib.resources import files

    shipped, study = files("liarsarena.baselines.rl"), tmp_path / "study"
    study.mkdir()
    (study / "arena.toml").write_text('episodes = 1\nplayers = [{agent = "mine.npz"}, {agent = "tight"}]')
    (study / "mine.npz").write_bytes((shipped / "poker_heads_up.npz").read_bytes())
    assert cli("run", "study/arena.toml", "--out", "out")[0] == 0
    (study / "mine.npz").write_bytes((shipped / "poker_full_table.npz").read_bytes())
    code, printed = cli("run", "study/arena.toml", "--out", "out")
    assert code == 1
    assert "weights" in printed


def test_a_name_that_the_output_cannot_encode_is_written_out(tmp_path):
    la.play(la.wrappers.Recorder(la.poker_v0(num_players=2, max_hands=1), tmp_path, ["玩家", "b"]), ["random"] * 2)
    command, variables = [sys.executable, "-m", "liarsarena", "replay", tmp_path], {"PYTHONIOENCODING": "cp1252"}
    assert rb"\u73a9\u5bb6" in subprocess.check_output(command, env=os.environ | variables)


def test_an_agents_path_must_lead_to_something_that_makes_one(cli):
    code, printed = cli("run", "--players", "math:pi,random")
    assert (code, "must name a class" in printed) == (1, True)
