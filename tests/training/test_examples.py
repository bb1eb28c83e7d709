import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_runs_and_stores_no_output(path, tmp_path, monkeypatch):
    pytest.importorskip("torch", reason="needs the extra [train]")
    pytest.importorskip("IPython")
    cells = [cell for cell in json.loads(path.read_text("utf-8"))["cells"] if cell["cell_type"] == "code"]
    assert not any(cell["outputs"] for cell in cells)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    exec("\n".join("".join(cell["source"]) for cell in cells), {"__name__": "notebook"})
    assert any(tmp_path.iterdir())


def test_maskable_ppo_trains_through_bust_outs_with_no_illegal_action():
    pytest.importorskip("sb3_contrib")
    command = [sys.executable, EXAMPLES / "maskable_ppo.py"]
    assert "bust-outs" in subprocess.check_output(command, env=os.environ | {"OMP_NUM_THREADS": "1"}, text=True)
