import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import liarsarena as la

ROOT = Path(__file__).parents[1]
FOLDERS = {"liarsarena": "liarsarena"} | {name: f"liarsarena/{name}" for name in ("envs", "wrappers", "baselines")}
LAYERS = ["core", "cards", "envs", "records", "llm", "wrappers", "baselines", "analysis", "arena", "cli"]
SOURCES = {
    f"{home}/{path.relative_to(ROOT / folder).as_posix()}": path
    for folder, home in FOLDERS.items()
    for path in (ROOT / folder).rglob("*")
    if path.is_file() and "__pycache__" not in path.parts
}


def python(program, cwd):
    return subprocess.check_output([sys.executable, "-c", program], cwd=cwd, text=True).strip()


@pytest.fixture
def wheel(tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("build")
    for name in FOLDERS:
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, tmp_path)
    python("from setuptools.build_meta import build_wheel; build_wheel('dist')", tmp_path)
    return next(tmp_path.glob("dist/*.whl"))


def test_the_wheel_holds_every_file_and_runs_away_from_the_checkout(wheel, tmp_path, monkeypatch):
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name} == set(SOURCES)
    site = tmp_path / "site"
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-index", "--no-compile"]
    subprocess.run([*pip, "--target", site, wheel], check=True)
    for name, source in SOURCES.items():  # Lend it the kernels that are compiled already. `make installs` starts cold.
        shutil.copystat(source, site / name)
        for compiled in source.parent.glob(f"__pycache__/{source.stem}.*.nb[ic]"):
            (site / name).with_name("__pycache__").mkdir(exist_ok=True)
            shutil.copy(compiled, (site / name).with_name("__pycache__"))
    monkeypatch.setenv("PYTHONPATH", str(site))
    assert python("import liarsarena.envs as envs; print(envs.__file__)", tmp_path).startswith(str(site))
    subprocess.run([site / "bin/liarsarena", "run", "--episodes", "2", "--out", "out"], cwd=tmp_path, check=True)
    assert len(la.load(tmp_path / "out").results) == 2 * 7
    assert (tmp_path / "out/report.html").exists()


def test_imports_run_one_way():
    for name, path in SOURCES.items():
        if name.endswith(".py") and (layer := name.split("/")[1]) in LAYERS:
            imported = re.findall(r"^\s*(?:from|import) liarsarena(?:\.| import )(\w+)", path.read_text("utf-8"), re.M)
            assert set(imported) <= {*LAYERS[: LAYERS.index(layer) + 1], "__version__"}, name


def test_playing_loads_nothing_heavy(tmp_path):
    program = "import sys, liarsarena; liarsarena.poker_v0().reset(); print(*sys.modules)"
    assert not {"pandas", "openai", "torch", "ray", "phase"} & set(python(program, tmp_path).split())


def test_the_command_loads_no_kernels_until_it_runs(tmp_path):
    assert not {"numba", "numpy"} & set(python("import sys, liarsarena.cli; print(*sys.modules)", tmp_path).split())


def test_every_public_name_loads():
    assert all(getattr(la, name) is not None for name in la.__all__)


def test_a_cached_kernel_notices_a_change_in_another_file(tmp_path):
    (tmp_path / "game").mkdir()
    (tmp_path / "game/rules.py").write_text(
        "from game.limits import MOST\nfrom liarsarena.core.jit import kernel\n@kernel\ndef most(): return MOST\n"
    )
    for most in ("1", "22"):
        (tmp_path / "game/limits.py").write_text(f"MOST = {most}")
        assert python("from game.rules import most; print(most())", tmp_path) == most
