import io
from dataclasses import replace

import pytest
from rich.console import Console

import liarsarena as la
from liarsarena.baselines.human import Human


@pytest.fixture
def sit(monkeypatch):
    """Type at a late decision of a poker session, and get the move and the screen."""
    env = la.wrappers.Memory(la.poker_v0(num_players=2))
    env.reset(seed=0)
    while env.round < 6:
        env.step(next(move for move in env.legal_moves() if move.name in ("check", "call")))

    def type_in(keys, **changes):
        monkeypatch.setattr("sys.stdin", io.StringIO(keys))
        screen = io.StringIO()
        return Human(Console(file=screen)).act(replace(env.decision(), **changes)).move, screen.getvalue()

    return type_in


def test_the_log_can_be_paged(sit):
    assert "Page 2 of" in sit("log page 2\nfold\n")[1]
    assert "Page 1 of 1, of 6 lines" in sit("log is dealt page 1\nfold\n")[1]


def test_a_games_own_tool_is_listed_and_answers(sit):
    _, screen = sit("?\ncard Bear\nfold\n", tools={"card": lambda name: f"{name} is 2/2."})
    assert "card WORDS" in screen
    assert "Bear is 2/2." in screen


def test_a_key_may_end_in_a_number(sit):
    moves = tuple(la.Move("choose", objects=(number,)) for number in "12")
    assert sit("choose 2\n", legal_moves=moves)[0] == moves[1]


def test_quit_works_at_every_question(sit):
    assert sit("raise\n120\n")[0] == la.Move("raise", 120)
    with pytest.raises(EOFError):
        sit("raise\nquit\nfold\n")
