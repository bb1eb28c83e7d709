"""The arena against a chat server in another process."""

import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import liarsarena as la
from benchmarks.conftest import Row
from liarsarena.analysis.usage import usage_table
from liarsarena.llm.client import Model

SERVER = Path(__file__).parents[1] / "tests/llm/server.py"
REPLY_SECONDS = 0.1


@contextmanager
def tournament(delay, folder, **settings):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, SERVER, str(delay)], **pipes) as server:
        url = server.stdout.readline().strip()
        players = [{"model": f"model-{number}", "base_url": url} for number in range(7)]
        yield la.arena.Tournament({"players": players, "seed": 0} | settings, folder)


def report(fixture, work, ours, target, is_met):
    fixture.rows.append(Row(work, ours, "", "", target, "yes" if is_met else "NO"))


def test_fifty_sessions_at_once(limit, tmp_path):
    with tournament(REPLY_SECONDS, tmp_path) as fifty:
        start, cpu = time.perf_counter(), time.process_time()
        limit.benchmark.pedantic(fifty.play, rounds=1)
        seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
    calls = usage_table(la.load(tmp_path).episodes)["calls"].sum()
    ratio = calls * REPLY_SECONDS / seconds
    work = f"50 seven-model sessions, {calls:,} replies of 100 ms"
    report(limit, work, f"{seconds:.0f} s ({cpu:.0f} s of CPU), 1/{ratio:.0f} of their sum", "under 1/20", ratio > 20)


def test_cpu_beyond_the_client(limit, tmp_path, monkeypatch):
    """All of the process's CPU time, reflections included, less that inside the `openai` client."""
    in_client, borrow = [], Model._client

    @contextmanager
    def timed(model):
        start = time.thread_time()
        with borrow(model) as client:
            yield client
        in_client.append(time.thread_time() - start)

    monkeypatch.setattr(Model, "_client", timed)
    with tournament(0, tmp_path / "warm", episodes=1) as warm:
        warm.play()
    with tournament(0, tmp_path / "timed", episodes=7) as seven:
        in_client.clear()
        start = time.process_time()
        limit.benchmark.pedantic(seven.play, rounds=1)
        ours = time.process_time() - start - sum(in_client)
    each = 1000 * ours / seven.tally.decisions.total()
    work = f"Harness CPU for a decision, beyond the client's {1000 * sum(in_client) / len(in_client):.1f} ms a call"
    report(limit, work, f"{each:.2f} ms", "under 3 ms", each < 3)


def test_all_cores(race, tmp_path):
    numbers = count()

    def play(workers):
        la.arena.Tournament({"episodes": 1000, "seed": 0, "workers": workers}, tmp_path / str(next(numbers))).play()
        return 1000

    work = "1,000 scripted sessions, recorded, all cores"
    race(work, lambda: play(None), lambda: play(1), peer="One core", target=None, unit="sessions", rounds=1, wall=True)


def test_the_bare_command(limit, tmp_path):
    command = [sys.executable, "-m", "liarsarena", "run"]
    limit("`liarsarena run`", lambda: subprocess.run(command, cwd=tmp_path, check=True, capture_output=True), seconds=5)
