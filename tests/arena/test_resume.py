import asyncio
import errno
import json
import os
import random
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from functools import partial
from itertools import pairwise

import pytest

import liarsarena as la
from liarsarena.analysis.usage import usage_table
from liarsarena.llm.errors import Outage
from liarsarena.records.lines import LineFile
from tests.llm.server import calling, failure, plays
from tests.support import scaled

AT_ONCE = 2

# Each line of input forks a run, which saves starting Python fifty times.
LAUNCHER = """
import json, os, sys, traceback, openai, liarsarena as la
config = json.loads(sys.argv[1])
la.arena.Tournament(config, "out")
openai.OpenAI(api_key="none", base_url=config["players"][0]["base_url"])
for _ in sys.stdin:
    if not (child := os.fork()):
        try:
            la.arena.Tournament(config, "out").play()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    print(child, flush=True)
    os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)  # Until it is reaped, its id can be nobody else's.
    print("over", flush=True)
    sys.stdin.readline()
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
"""


def config(server, game="poker", **settings):
    server.model = partial(plays, whims=0.3)
    shared = {"max_requests": AT_ONCE, "input_price": 1, "output_price": 10, "patience": 0.05}
    players = [server.player("alpha"), server.player("bravo", mode="json"), "random"]
    table = {"max_hands": 5, "cash": True} if game == "poker" else {}
    return {"game": game, "episodes": 3, "seed": 0, "table": table, "models": shared, "players": players} | settings


def games(folder):
    """All that the records and the store hold, less the times and the outages."""

    def timeless(fields):
        return {name: value for name, value in fields.items() if name not in ("latency", "seconds", "outages")}

    files = [*folder.glob("*.jsonl")]
    records = {f.name: [json.loads(line, object_hook=timeless) for line in f.read_bytes().splitlines()] for f in files}
    return records, (folder / "lifetime.store").read_text()


def unbroken(server, settings, folder):
    la.arena.run(settings, folder)
    asked, server.bodies = Counter(server.bodies), []
    return games(folder), asked


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the launcher forks")
@pytest.mark.parametrize(
    ("game", "settings", "kills"),
    [
        ("poker", {"episodes": 9, "duplicate": True, "memory": {"seeding": "normal"}}, 50),
        ("liars_bar", {"episodes": scaled(1, 4)}, scaled(12, 50)),
    ],
    ids=["poker", "liars_bar"],
)
def test_killed_again_and_again_it_ends_with_the_same_games(server, tmp_path, game, settings, kills):
    settings, rng = config(server, game, **settings), random.Random(0)
    settings["models"]["patience"] = 60
    expected, asked = unbroken(server, settings, tmp_path / "whole")
    total, pipes = asked.total(), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    moments = sorted(rng.sample(range(1, total - 30), kills))
    with subprocess.Popen([sys.executable, "-c", LAUNCHER, json.dumps(settings)], cwd=tmp_path, **pipes) as launcher:
        for moment in [*moments, None]:
            launcher.stdin.write("\n")
            child, deadline = int(launcher.stdout.readline()), time.monotonic() + 60
            if moment:
                while len(set(server.bodies)) < moment and time.monotonic() < deadline:
                    time.sleep(0.0005)
                time.sleep(rng.random() * 0.004)
                os.kill(child, signal.SIGKILL)
            launcher.stdout.readline()
            launcher.stdin.write("\n")
            assert int(launcher.stdout.readline()) == (-signal.SIGKILL if moment else 0)
        launcher.stdin.close()
    assert games(tmp_path / "out") == expected
    sent = Counter(server.bodies)
    assert sent.keys() == asked.keys()
    print(f"{total} requests, {(sent - asked).total()} repeated over {kills} kills")
    assert (sent - asked).total() <= AT_ONCE * kills
    assert len((tmp_path / "out/.replies").read_bytes().splitlines()) == total


@pytest.mark.parametrize("game", ["poker", "liars_bar"])
def test_a_record_cut_anywhere_is_completed_with_no_request(server, tmp_path, game):
    settings = config(server, game, episodes=1)
    la.arena.run(settings, tmp_path)
    path, count = tmp_path / "episode-000000.jsonl", len(server.bodies)
    whole = path.read_bytes()
    ends = [at for at, byte in enumerate(whole) if byte == 10]
    after_notes = [end + 1 for start, end in pairwise(ends) if b'"note"' in whole[start : start + 20]]
    for size in [0, 10, ends[-1], *after_notes[:3], *random.Random(0).sample(range(len(whole)), scaled(6, 200))]:
        path.write_bytes(whole[:size])
        la.arena.Tournament(settings, tmp_path).play()
        assert path.read_bytes() == whole
    assert len(server.bodies) == count


def test_an_outage_loses_nothing_and_causes_no_fold(server, tmp_path):
    settings = config(server)
    expected, asked = unbroken(server, settings, tmp_path / "whole")
    model, answered = server.model, []

    def answer(request):
        answered.append(request)
        return model(request)

    server.script, server.model = [answer] * 40, failure(503, "down for repairs")
    with pytest.raises(Outage, match="down for repairs"):
        la.arena.run(settings, tmp_path / "out")
    server.model = answer
    la.arena.run(settings, tmp_path / "out")
    assert games(tmp_path / "out") == expected
    assert len(answered) == asked.total()


def test_a_full_disk_loses_nothing_and_causes_no_fold(server, tmp_path, monkeypatch):
    settings, folder, lock = config(server), tmp_path / "out", threading.Lock()
    expected, asked = unbroken(server, settings, tmp_path / "whole")

    class Disk:
        """A file on a disk of `capacity` bytes, which writes what fits."""

        capacity = 4 * 2**20 + 20_000

        def __init__(self, file):
            self.file, self.truncate, self.seek, self.close = file, file.truncate, file.seek, file.close

        def write(self, data):
            with lock:
                free = Disk.capacity - sum(map(size, folder.iterdir()))
                if free <= 0:
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
                return self.file.write(data[:free])

    def size(path):
        try:
            return path.stat().st_size
        except FileNotFoundError:
            return 0

    def open_on_disk(self, *arguments, real=LineFile.__init__, **more):
        real(self, *arguments, **more)
        self._file = Disk(self._file)

    monkeypatch.setattr(LineFile, "__init__", open_on_disk)
    for _ in range(5):
        with pytest.raises(la.arena.Stopped, match="No space left"):
            la.arena.run(settings, folder)
        Disk.capacity += 60_000
    Disk.capacity = 2**40
    la.arena.run(settings, folder)
    assert games(folder) == expected
    assert Counter(server.bodies) == asked


def test_a_budget_stops_the_run_and_a_larger_one_resumes_it(server, tmp_path):
    settings = config(server)
    expected, asked = unbroken(server, settings, tmp_path / "whole")
    for _ in range(2):
        with pytest.warns(UserWarning, match="budget of 0.101 is spent"):
            assert la.arena.run(settings | {"budget": 0.101}, tmp_path / "out").unfinished
        assert len(server.bodies) == 50  # At 0.002 each.
    run = la.arena.run(settings | {"budget": 100}, tmp_path / "out")
    assert (games(tmp_path / "out"), Counter(server.bodies)) == (expected, asked)
    usage = usage_table(run.episodes)
    assert usage["cost"].sum() == pytest.approx(0.002 * usage["calls"].sum())


def test_the_same_command_finds_its_run(server, cli, tmp_path):
    command = ["run", "--players", f"qwen@{server.url},calling", "--episodes", 1]
    server.script += [plays] * 5 + [failure(401, "expired")]
    code, printed = cli(*command)
    assert code == 1
    assert "the same command resumes" in printed
    assert cli(*command)[0] == 0
    assert len(list((tmp_path / "runs").iterdir())) == 1
    assert len(server.bodies) == len(set(server.bodies)) + 1


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"seed": 1}, "seed was 0 and is now 1"),
        ({"table": {"max_hands": 6, "cash": True}}, "table.max_hands was 5"),
        ({"models": {"input_price": 1, "output_price": 10, "temperature": 1}}, r"players\[0\].temperature"),
        ({"memory": {"seeding": "normal"}}, "memory.seeding"),
    ],
)
def test_a_changed_configuration_is_refused(server, tmp_path, change, words):
    settings = config(server, episodes=1)
    before = unbroken(server, settings, tmp_path)[0]
    with pytest.raises(FileExistsError, match=words):
        la.arena.run(settings | change, tmp_path)
    assert (games(tmp_path), server.bodies) == (before, [])


def test_a_second_writer_is_refused(server, tmp_path):
    settings, refusals = config(server, episodes=1), []

    def intrude(request):
        with pytest.raises(FileExistsError) as refusal:
            la.arena.run(settings, tmp_path)
        refusals.append(str(refusal.value))
        return plays(request)

    server.script += [plays] * 5 + [intrude]
    assert not la.arena.run(settings, tmp_path).unfinished
    assert refusals == [f"another run is writing to {tmp_path}"]


def test_a_server_is_never_asked_more_at_once_than_its_limit(server, tmp_path):
    server.delay = 0.005
    la.arena.run(config(server), tmp_path)
    assert server.busiest == AT_ONCE


def test_one_trial_call_for_each_model_comes_first(server, tmp_path):
    players = [server.player("alpha"), server.player("alpha") | {"name": "twin"}, server.player("bravo")]
    server.script += [calling({"move": "call"})] * 2
    run = la.arena.run({"episodes": 1, "table": {"max_hands": 1}, "players": players}, tmp_path)
    assert sorted(request["model"] for request in server.requests[:2]) == ["alpha-9b", "bravo-9b"]
    assert len(server.bodies) == 2 + usage_table(run.episodes)["calls"].sum()


def test_it_runs_inside_an_event_loop(server, tmp_path):
    async def cell():
        return la.arena.run(config(server), tmp_path)

    assert len(asyncio.run(cell()).results) == 9
