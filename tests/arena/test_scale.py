import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import liarsarena as la
from liarsarena.core import registry
from tests.arena import cluster

# It plays at random, leaves word of where it ran, and kills its own process once if told to.
WITNESS = """
import os, pathlib, signal, sys
from liarsarena.baselines.uniform import RandomAgent
HERE = pathlib.Path(__file__).parent

class Witness(RandomAgent):
    def reflect(self, reflection):
        node = sys.modules["ray"].get_runtime_context().get_node_id() if "ray" in sys.modules else "local"
        (HERE / f"seen-{node}-{os.getpid()}").touch()
        try:
            (HERE / "die").unlink()
        except FileNotFoundError:
            return f"round {reflection.round}"
        os.kill(os.getpid(), signal.SIGKILL)
"""
TOML = "seed = 0\nepisodes = 210\nduplicate = true\n"
TOML += 'players = ["witness:Witness", "calling", "tight"]\n[table]\nmax_hands = 8'


def records(folder):
    return {path.name: path.read_bytes() for path in folder.glob("[!.]*") if path.suffix != ".html"}


@pytest.fixture
def local(cli, tmp_path, monkeypatch):
    """What a run in one process writes."""
    (tmp_path / "witness.py").write_text(WITNESS)
    (tmp_path / "arena.toml").write_text(TOML)
    monkeypatch.delitem(sys.modules, "witness", raising=False)
    monkeypatch.syspath_prepend(tmp_path)
    assert cli("run", "arena.toml", "--out", "local", "--workers", 1)[0] == 0
    (here,) = tmp_path.glob("seen-*")
    here.unlink()
    return records(tmp_path / "local")


def test_processes_give_the_same_records_and_a_lost_one_loses_nothing(cli, tmp_path, local):
    command = ["run", "arena.toml", "--out", "spread", "--workers", 2]
    (tmp_path / "die").touch()
    code, printed = cli(*command)
    assert (code, "a worker was lost" in printed) == (1, True)
    assert cli(*command)[0] == 0
    assert len(list(tmp_path.glob("seen-*"))) >= 2
    assert records(tmp_path / "spread") == local


def test_an_agent_from_a_notebook_reaches_the_processes(tmp_path, monkeypatch):
    class Folder:
        def act(self, decision):
            return decision.legal_moves[0]

    monkeypatch.setitem(registry._agents[None], "folder", Folder)
    run = la.arena.run({"episodes": 4, "workers": 2, "players": ["folder", "random"]}, tmp_path)
    assert set(run.decisions.query("player == 'folder'")["move"]) == {"check", "fold"}


@pytest.mark.skipif(not find_spec("ray"), reason="needs the extra [ray]")
def test_two_ray_nodes_give_the_same_records_when_a_worker_and_then_a_node_is_killed(tmp_path, local):
    with TemporaryDirectory() as home:  # Short, since Ray's sockets go under it.
        place = {"cwd": tmp_path, "env": cluster.environment(home) | {"PYTHONPATH": str(tmp_path)}, "text": True}
        start = [sys.executable, Path(cluster.__file__)]
        with subprocess.Popen(start, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **place) as nodes:
            address = next(line for line in nodes.stdout if line.startswith("address")).split()[1]
            assert address.startswith("127.0.0.1:")
            (tmp_path / "die").touch()
            command = [sys.executable, "-m", "liarsarena", "run", "arena.toml", "--out", "ray", "--ray", address]
            with subprocess.Popen(command, **place) as run:
                while run.poll() is None and len(seen := list(tmp_path.glob("seen-*"))) < 3:
                    time.sleep(0.01)
                was_playing = run.poll() is None
                print(file=nodes.stdin, flush=True)
            nodes.stdin.close()
    assert (run.returncode, was_playing) == (0, True)
    assert len({path.name.split("-")[1] for path in seen}) == 2
    assert not (tmp_path / "die").exists()
    assert records(tmp_path / "ray") == local


def test_a_cluster_is_joined_and_never_started(tmp_path):
    with pytest.raises(ValueError, match="the address of a running cluster"):
        la.arena.Tournament({}, tmp_path, ray="local")
