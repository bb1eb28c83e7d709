import os
import random
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support import SLOW

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=1000 if SLOW else 60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def repeatable_secrets(monkeypatch):
    """A game or a run with no seed draws a secret one. In a test the draws differ, but are the same every time."""
    monkeypatch.setattr("secrets.randbelow", random.Random(0).randrange)


@pytest.fixture(scope="session")
def data():
    """A function from a name to its path among the real hands, games and cards."""
    folder = os.environ.get("LIARSARENA_TEST_DATA")
    if not folder:
        pytest.skip("set LIARSARENA_TEST_DATA to the folder of outside test data")

    def find(name):
        path = Path(folder, name)
        assert path.exists(), f"{path} is missing"
        return path

    return find


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Run the command in this process, in a scratch folder, and return its exit code and all that it printed."""
    from liarsarena.cli import main

    def run(*arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr("sys.argv", ["liarsarena", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        printed, code = capsys.readouterr(), stop.value.code
        if isinstance(code, str):
            return 1, printed.out + printed.err + code
        return code or 0, printed.out + printed.err

    return run


@pytest.fixture
def server(monkeypatch):
    """A chat server on loopback, with the waits between attempts cut short."""
    from tests.llm.server import Server

    monkeypatch.setattr("liarsarena.llm.client.FIRST_WAIT", 0.002)
    with Server() as running:
        yield running
