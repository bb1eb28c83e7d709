"""From the files to the tables, each in a new process, so that imports count."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = """
import resource, sys, liarsarena
getattr(liarsarena.load(sys.argv[1]), sys.argv[2])()
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


@pytest.fixture
def pluribus() -> Path:
    if not (folder := os.environ.get("LIARSARENA_TEST_DATA")):
        pytest.skip("set LIARSARENA_TEST_DATA to the folder of outside test data")
    return Path(folder, "phh", "pluribus")


def peak_bytes(folder: Path, table: str) -> int:
    return int(subprocess.check_output([sys.executable, "-c", PROGRAM, folder, table]))


@pytest.mark.parametrize(("table", "seconds"), [("profile", 10), ("leaderboard", None)])
def test_the_pluribus_hands(limit, pluribus, table, seconds):
    limit(f"Load 7,973 Pluribus hands, and their {table}", lambda: peak_bytes(pluribus, table), seconds=seconds)


def test_ten_times_as_many(limit, pluribus, tmp_path):
    for copy in range(10):
        shutil.copytree(pluribus, tmp_path / str(copy))

    def profile() -> None:
        assert peak_bytes(tmp_path, "profile") < 2 * 10**9

    limit("Load 79,730 hands, and their profile, in under 2 GB", profile, seconds=120, rounds=1)
