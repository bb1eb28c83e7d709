import pytest

import liarsarena as la
from liarsarena.arena.runner import seating


def test_with_no_arguments_it_plays_the_papers_protocol(cli, tmp_path):
    code, printed = cli("run")
    run = la.load(tmp_path / "runs")
    assert code == 0
    assert run.results.groupby("player").size().tolist() == [50] * 7
    assert all(episode.header.settings == la.poker_v0().settings.model_dump(mode="json") for episode in run.episodes)
    assert f"{run.leaderboard()['reward'].iloc[0]:+,.0f}" in printed
    assert cli("verify", "runs") == (0, "50 match, 0 explained, 0 skipped, 0 failed\n")


def test_it_never_overwrites_a_run(cli, tmp_path):
    for _ in range(2):
        assert cli("run", "--episodes", 1)[0] == 0
    first, _ = sorted((tmp_path / "runs").iterdir())
    before = {path: path.read_bytes() for path in first.glob("*.jsonl")}
    assert cli("run", "--episodes", 1, "--seed", 1, "--out", first)[0] == 1
    assert {path: path.read_bytes() for path in first.glob("*.jsonl")} == before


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
        ("episode = 3", "did you mean 'episodes'"),
        ('game = "pokr"', "did you mean 'poker'"),
        ("[table]\nmax_hand = 3", "did you mean 'max_hands'"),
        ('players = [{agent = "tigt"}, {agent = "tight"}]', "did you mean 'tight'"),
        ('players = [{agent = "no.such:Bot"}, {agent = "tight"}]', "cannot load the agent"),
        ('players = [{name = "a", agent = "tight"}, {name = "a", agent = "tight"}]', "two players are named 'a'"),
        ("episodes = ", "not valid TOML"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(cli, tmp_path, text, message):
    (tmp_path / "arena.toml").write_text(text)
    code, printed = cli("run", "arena.toml")
    assert code == 1
    assert message in printed
    assert not (tmp_path / "runs").exists()


def test_everybody_sits_everywhere_and_neighbours_change():
    orders = [seating(5, episode, 0) for episode in range(40)]
    assert all(sorted(seat) == [0, 1, 2, 3, 4] for seat in zip(*orders[5:10], strict=True))
    assert {order[(order.index(0) + 1) % 5] for order in orders} == {1, 2, 3, 4}
