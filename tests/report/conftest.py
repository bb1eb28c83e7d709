import os
import shutil

import pytest

import liarsarena as la
from liarsarena.analysis.report import write_report
from tests.report.browser import Report, chromium


@pytest.fixture(scope="session")
def browser():
    if not shutil.which("chromium"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("there is no chromium on the PATH")
    with chromium() as running:
        yield running


@pytest.fixture
def show(browser, tmp_path):
    """A function that writes a run's report and opens it. The page must raise no error and fetch nothing."""
    reports = []

    def opened(run, link="", **options):
        path = write_report(run, tmp_path / f"report-{len(reports)}.html", **options)
        reports.append(Report(browser, path, link))
        return reports[-1]

    yield opened
    for report in reports:
        report.page.close()
        assert report.troubles == []


@pytest.fixture
def record(tmp_path):
    """A function that plays and records episodes, and returns all that is recorded in the folder."""

    def played(env, agents, episodes=1, folder="run", **options):
        recorder = la.wrappers.Recorder(env, tmp_path / folder)
        for seed in range(episodes):
            la.play(recorder, agents, seed, options)
        return la.load(tmp_path / folder)

    return played
