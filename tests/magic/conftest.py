from importlib.util import find_spec

import pytest

import liarsarena as la

collect_ignore_glob = [] if find_spec("phase") else ["test_magic_*.py"]


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    """No test reads or writes the user's own cache."""
    monkeypatch.setattr("liarsarena.envs.magic.cards.user_cache_path", lambda name: tmp_path / "cache" / name)


if "magic" not in la.games():
    la.register_game("magic", "liarsarena.envs.magic.env:MagicEnv", ("engine", "random"))
    la.register_agent("engine", "liarsarena.baselines.magic:EnginePlayer", "magic")
    la.register_agent("engine_easy", "liarsarena.baselines.magic:EasyEnginePlayer", "magic")
    la.register_agent("engine_hard", "liarsarena.baselines.magic:HardEnginePlayer", "magic")

    from liarsarena.cli import _magic, app

    app.add_typer(_magic.magic, name="magic")
