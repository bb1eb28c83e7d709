"""The figures, the command, and the summary for a notebook."""

import numpy as np
import pandas as pd
import pytest

import liarsarena as la
from liarsarena.analysis.report import run_html, write_report
from liarsarena.analysis.report.cells import estimates
from tests.report.test_viewer import MARKUP, Writer


def number(text):
    return float(text.replace("−", "-").replace(",", "").rstrip("%"))


@pytest.fixture
def poker(record):
    return record(la.poker_v0(num_players=3, max_hands=4), ["tight", "loose", "calling"], episodes=6)


def test_the_figures_are_the_runs_own(show, poker):
    report, board, chances = show(poker), poker.leaderboard(), poker.head_to_head()
    assert report.texts("figure h3") == [
        *("Standings", "Cumulative chips", "Head to head", "Playing style", "By the hand", "Profile")
    ]
    standings = report.rows("Standings")
    assert list(standings) == list(board.index)
    for player, (_, mean, adjusted, total, *_) in standings.items():
        for cell, columns in ((mean, "mean low high"), (adjusted, "adjusted adjusted_low adjusted_high")):
            shown = [number(word) for word in cell.split() if word != "to"]
            assert shown == pytest.approx(board.loc[player, columns.split()].tolist(), abs=0.5)
        assert number(total) == board.loc[player, "reward"]
    first, second, _ = board.index
    assert number(report.rows("Head to head")[first][1]) == round(100 * chances.loc[first, second])
    for player, cells in report.rows("Profile").items():
        shown = [np.nan if cell == "–" else number(cell) for cell in cells]
        assert shown == pytest.approx(poker.profile().loc[player, "M1":"mean"].tolist(), abs=0.005, nan_ok=True)


def test_marks_lie_where_the_axes_say(show, poker):
    report, board = show(poker), poker.leaderboard()

    def read(figure, axis, coordinate, marks):
        chart = report.page.locator(f'figure[aria-label="{figure}"] svg')
        script = f"ticks => ticks.map(tick => [tick.firstChild.getAttribute('{coordinate}1'), tick.textContent])"
        ticks = sorted((float(at), number(text)) for at, text in chart.locator(f".{axis} .tick").evaluate_all(script))
        places = chart.locator("polyline, circle").evaluate_all(f"marks => marks.map(mark => {marks})")
        return np.interp(places, *zip(*ticks, strict=True))

    ends = read("Cumulative chips", "left", "y", "[...mark.points].at(-1).y")[::-1]
    assert ends == pytest.approx(board["reward"].to_numpy(), abs=board["reward"].abs().max() / 100)
    dots = board.dropna(subset="af")
    assert read("Playing style", "bottom", "x", "mark.cx.baseVal.value") == pytest.approx(100 * dots["vpip"], abs=0.1)
    assert read("Playing style", "left", "y", "mark.cy.baseVal.value") == pytest.approx(dots["af"], abs=0.01)


def test_bars_share_a_scale_that_holds_zero():
    cells = estimates("", pd.DataFrame([[20, -10, 30], [90, np.nan, np.nan], [np.nan] * 3])).cells
    assert [cell.bar for cell in cells] == [(0.3, 0, 0.4, 0.1), (1, None, None, 0.1), None]
    assert [(cell.text, cell.detail) for cell in cells] == [("+20", "−10 to +30"), ("+90", ""), ("–", "")]


@pytest.mark.parametrize("game", ["poker", "liars_bar"])
@pytest.mark.parametrize(("episodes", "lines"), [(1, 1), (1, 12), (2, 12)])
def test_an_unfinished_run_says_so(show, record, tmp_path, game, episodes, lines):
    record(la.make(game, num_players=3), ["random"] * 3, episodes)
    last = max((tmp_path / "run").iterdir())
    last.write_text("".join(last.read_text().splitlines(keepends=True)[:lines]))
    report = show(la.load(tmp_path / "run"), f"#episode={episodes - 1}&step=99")
    assert f"only {episodes - 1} of {episodes} episodes are finished" in report.text(".notice")
    assert len(report.rows("Standings")) == 3 * (episodes - 1)
    assert ("unfinished" if lines > 1 else "Nothing is on record") in report.text("#replay-log")
    report.press("ArrowDown", "ArrowUp", "s", "End")


def test_each_game_and_condition_has_its_section(show, record, tmp_path):
    for condition, agent in (("before", "calling"), ("after", "loose")):
        options = {"tags": {"condition": condition, "baseline": "before"}, "players": ["ann", "bob"]}
        record(la.poker_v0(num_players=2, max_hands=2), [agent, "tight"], 4, f"all/{condition}", **options)
    record(la.liars_bar_v0(), ["random"] * 4, 2, "all/bar")
    report = show(la.load(tmp_path / "all"))
    titles = report.page.locator("main h2").evaluate_all("titles => titles.map(title => title.firstChild.data.trim())")
    assert titles == [*(f"No-limit hold'em: {name}" for name in ("ablation", "after", "before")), "Liar's Bar"]
    after, before = (la.load(tmp_path / "all" / name).leaderboard().loc["ann", "mean"] for name in ("after", "before"))
    assert number(report.rows("after less before")["ann"][0].split()[0]) == pytest.approx(after - before, abs=0.5)


def test_a_crowd_is_cut_to_those_who_played_most(show, record):
    run = record(la.poker_v0(num_players=4, max_hands=1), ["calling"] * 4, episodes=30)
    for count, episode in enumerate(run.episodes):
        episode.header.players = [f"regular {count % 7}", *(f"guest {(3 * count + seat) % 70}" for seat in range(3))]
    report, played = show(run), run.results["player"].value_counts()
    assert len(played) > len(shown := report.rows("Standings")) == 40
    assert played[list(shown)].min() >= played.drop(list(shown)).max()


def test_the_page_fits_a_phone_and_has_a_dark_side(show, poker):
    page = show(poker).page
    page.set_viewport_size({"width": 380, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 380
    for scheme, paper in (("dark", "rgb(20, 23, 29)"), ("light", "rgb(255, 255, 255)")):
        page.emulate_media(color_scheme=scheme)
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == paper


def test_a_notebook_gets_a_summary_that_leaves_its_page_alone(browser, record):
    run = record(la.poker_v0(num_players=2, max_hands=2), ["tight", "loose"], 3, players=[MARKUP, "bob"])
    page, styles = browser.new_page(), "all => all.map(e => [...getComputedStyle(e)].map(k => getComputedStyle(e)[k]))"
    host = '<div id="host" style="width: 500px"><h2>a</h2><table><tr><td class="bar">b</table></div>'
    page.set_content(host)
    before = page.locator("#host *").evaluate_all(styles)
    page.set_content(host + run_html(run))
    assert page.locator("#host *").evaluate_all(styles) == before
    assert set(page.locator("tbody .player").all_inner_texts()) == {MARKUP, "bob"}
    assert (page.locator("script, img").count(), page.locator("polyline").count()) == (0, 2)
    page.close()
    assert "No episodes" in run_html(la.Run([]))


def test_the_command_writes_beside_the_records_and_replaces_only_a_report(cli, poker, tmp_path):
    assert cli("report", "run") == (0, "The report is run/report.html\n")
    written = (tmp_path / "run/report.html").read_text()
    assert str(tmp_path) not in written
    assert cli("report", "run")[0] == 0 and (tmp_path / "run/report.html").read_text() == written
    assert cli("report", "run", "--out", "new/few.html", "--replays", "0-1, 4")[0] == 0
    assert "3 of 6 episodes" in (tmp_path / "new/few.html").read_text()
    assert "<script" not in write_report(poker, tmp_path, replays=[]).read_text()

    (tmp_path / "mine.html").write_text("mine")
    for options, cause in [
        (("--out", "mine.html"), "is not a report"),
        (("--out", "run/episode-000000.jsonl"), "must end in .html"),
        (("--replays", "3-1"), "such as 0-9,42"),
        (("--replays", "0-99999999999"), "no episode 6"),
    ]:
        code, printed = cli("report", "run", *options)
        assert code == 1 and cause in printed
    assert (tmp_path / "mine.html").read_text() == "mine"


def test_a_damaged_event_is_named(cli, poker, tmp_path):
    path = tmp_path / "run/episode-000002.jsonl"
    path.write_text(path.read_text().replace('"button"', '"bottom"'))
    code, printed = cli("report", "run")
    assert code == 1 and "episode-000002.jsonl: a round_start of round 1 is damaged" in printed
    assert not list((tmp_path / "run").glob("*report*"))


def test_markup_stays_text_in_the_terminal(cli, record):
    name = "[red]ann[/]\x1b[2J"
    record(la.liars_bar_v0(num_players=2), [Writer(name, [], name), "random"], folder="[bold]run\x1b[2J")
    for command, *options in (["report"], ["export", "--format", "chat", "--out", f"{name}.jsonl"], ["replay"]):
        code, printed = cli(command, "[bold]run\x1b[2J", *options)
        assert code == 0 and "\\x1b[2J" in printed and "\x1b" not in printed
    assert 'thinks: "[red]ann[/]' in printed
