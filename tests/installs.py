"""Install the package as users do, away from the checkout, and use it. Only `make installs` runs this."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.llm.server import Server

ROOT = Path(__file__).parents[1]
OLDEST_PYTHON = os.environ.get("OLDEST_PYTHON", sys.executable)
NEWEST_PYTHON = os.environ.get("NEWEST_PYTHON", sys.executable)
# Root may write anywhere.
UNPRIVILEGED = {"user": "nobody", "group": 65534, "extra_groups": []} if os.geteuid() == 0 else {}


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *map(str, arguments)], check=True)


@pytest.fixture(scope="module")
def place():
    """A folder that any user can enter, with a clone of the last commit and a wheel built from it."""
    with tempfile.TemporaryDirectory(prefix="installs é ") as name:
        Path(name).chmod(0o755)
        subprocess.run(["git", "clone", "--quiet", ROOT, Path(name, "clone")], check=True)
        uv("build", "--out-dir", Path(name, "dist"), Path(name, "clone"))  # By way of the source distribution.
        yield Path(name)


def install(venv, python, *what):
    uv("venv", "--python", python, venv)
    uv("pip", "install", "--python", venv, "--link-mode", "copy", *what)
    return venv


def wheel(place):
    return next(place.glob("dist/*.whl"))


def use(venv, home, **user):
    """Run each command as a new user would."""
    work = Path(tempfile.mkdtemp(dir=venv.parent))
    work.chmod(0o777)

    def command(*arguments):
        line, bare = [venv / "bin/liarsarena", *arguments], {"HOME": str(home), "PATH": os.defpath}
        done = subprocess.run(line, cwd=work, env=bare, capture_output=True, text=True, **user)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert "Records are in" in command("run", "--out", "poker")
    assert "50 match" in command("verify", "poker")
    assert "The report is" in command("report", "poker", "--out", "again.html")
    assert "Hand 1: blinds 5/10" in command("replay", "poker", "--episode", "0")
    for format, out in {"parquet": "tables", "csv": "sheets", "phh": "hands.phhs"}.items():
        command("export", "poker/episode-000000.jsonl", "--format", format, "--out", out)
        assert (work / out).exists()
    assert "82.637%" in command("equity", "AsAh", "KsKh", "--exact")
    with Server() as server:
        command(
            "run", "--game", "liars_bar", "--players", f"fake@{server.url},random", "--episodes", "2", "--out", "bar"
        )
        assert server.bodies
    assert "fake" in command("stats", "bar")


def test_the_wheel_on_the_oldest_dependencies(place):
    oldest = "--resolution", "lowest-direct", "--only-binary", ":all:", "--requirement", place / "clone/pyproject.toml"
    use(install(place / "oldest", OLDEST_PYTHON, wheel(place), *oldest), place)


def test_a_git_address_on_the_newest_dependencies(place):
    use(install(place / "newest", NEWEST_PYTHON, f"git+{(place / 'clone').as_uri()}"), place)


@pytest.mark.parametrize("home_mode", [0o777, 0o555], ids=["with a home", "without a home"])
def test_a_read_only_folder(place, home_mode):
    venv, home = install(place / f"locked-{home_mode:o}", OLDEST_PYTHON, wheel(place)), place / f"home-{home_mode:o}"
    try:
        subprocess.run([venv / "bin/python", "-c", ""], check=True, **UNPRIVILEGED)
    except PermissionError:
        pytest.skip("only root can run this Python: set OLDEST_PYTHON to another")
    home.mkdir()
    home.chmod(home_mode)
    subprocess.run(["chmod", "-R", "a-w", venv], check=True)
    use(venv, home, **UNPRIVILEGED)
    assert any(home.rglob("*.nbi")) == (home_mode == 0o777)
