"""Writing and opening reports, and exporting. Opening needs Playwright, and a chromium on the PATH."""

import shutil

import pytest

import liarsarena as la
from liarsarena.analysis.exports import export
from liarsarena.arena import Tournament
from tests.llm.server import Server


@pytest.fixture(scope="module")
def sessions(tmp_path_factory):
    """The folder of a scripted run of so many 20-hand sessions."""

    def played(count):
        folder = tmp_path_factory.getbasetemp() / f"sessions-{count}"
        Tournament({"episodes": count, "seed": 0}, folder).play()
        return folder

    return played


def time_opening(limit, work, path, target):
    if not shutil.which("chromium"):
        pytest.skip("there is no chromium on the PATH")
    from tests.report.browser import Report, chromium

    with chromium() as browser:
        size = path.stat().st_size / 1e6
        limit(f"{work}, {size:.1f} MB", lambda: Report(browser, path), seconds=target, rounds=5)


@pytest.mark.parametrize(("count", "seconds"), [(50, 2), (500, 15)])
def test_writing(limit, sessions, count, seconds):
    folder = sessions(count)
    limit(f"Load {count} sessions and write their report", lambda: la.load(folder).report(folder), seconds=seconds)


@pytest.mark.parametrize(("count", "seconds"), [(50, 2), (1500, 3)])
def test_opening(limit, sessions, count, seconds):
    path = la.load(folder := sessions(count)).report(folder)
    time_opening(limit, f"Open the report of {20 * count:,} hands", path, seconds)


def test_opening_with_models(limit, tmp_path):
    with Server() as server:
        Tournament({"players": [server.player(name) for name in "abcdefg"]}, tmp_path).play()
    time_opening(limit, "Open the report of 1,000 hands by seven models", la.load(tmp_path).report(tmp_path), 2)


@pytest.mark.parametrize(("format", "name"), [("parquet", "a"), ("csv", "a"), ("npz", "a.npz"), ("chat", "a.jsonl")])
def test_exporting(limit, sessions, tmp_path_factory, format, name):
    def work():
        export(la.load(folder), tmp_path_factory.mktemp(format) / name, format)

    folder = sessions(50)
    limit(f"Load 50 sessions and export them as {format}", work, seconds=5)
