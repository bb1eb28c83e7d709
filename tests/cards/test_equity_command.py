import re

import pytest
import typer
from typer.testing import CliRunner

from liarsarena.cli.equity import equity


def run(*arguments):
    app = typer.Typer()
    app.command()(equity)
    return CliRunner().invoke(app, arguments, catch_exceptions=False).output


def test_each_share_comes_with_its_standard_error():
    printed = run("AhKh", "random", "--trials", "250000")
    share, error = map(float, re.search(r"AhKh +([\d.]+)% +([\d.]+)%", printed).groups())
    assert error == pytest.approx(0.093, abs=0.002)
    assert share == pytest.approx(67.045, abs=4 * error)
    assert "250,000" in printed


def test_exact_with_a_board_and_dead_cards():
    printed = run("AsAh", "KsKh", "--board", "2c 7d 9h 3s", "--dead", "Kc", "--exact")
    assert re.search(rf"KsKh +{1 / 43:.3%} +exact", printed)


def test_a_range_is_printed_as_typed():
    assert "QQ+:0.5,AKs:50%" in run("QQ+:0.5,AKs:50%", "random", "--trials", "1")
