from importlib.util import find_spec

import pytest

collect_ignore_glob = [] if find_spec("phase") else ["test_magic_*.py"]


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    """No test reads or writes the user's own cache."""
    monkeypatch.setattr("liarsarena.envs.magic.cards.user_cache_path", lambda name: tmp_path / "cache" / name)
