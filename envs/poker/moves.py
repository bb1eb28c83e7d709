"""The moves open to the seat to act, as people name them."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from liarsarena.core.checks import unknown
from liarsarena.core.jit import bind
from liarsarena.core.kernel_state import Array
from liarsarena.core.moves import IllegalMove, Move
from liarsarena.envs.poker.kernels import describe_turn
from liarsarena.envs.poker.state import CHECK_OR_CALL, FOLD, LEAST_RAISE, STATE, TABLE

MOVE_NAMES = ("fold", "check", "call", "bet", "raise", "all_in")

_FOLD = Move("fold", id=FOLD, label="fold")
_CHECK = Move("check", id=CHECK_OR_CALL, label="check")


@cache
def _describe() -> Callable[..., tuple[Any, ...]]:
    return bind(describe_turn, np.zeros(1, TABLE), np.zeros(1, STATE), 0)


class Turn:
    """The kernels say what is legal. This names it, and says why the rest is not."""

    def __init__(self, table: Array, state: Array) -> None:
        self._table, self._state = table, state
        facts = _describe()(table, state, CHECK_OR_CALL)
        self._legal, self._all_in, self._current_bet, self._bet, self._least, self._most, self._call = facts
        self._may_raise = bool(self._legal >> self._all_in & 1)
        self.verb = "raise" if self._current_bet else "bet"

    def moves(self) -> tuple[Move, ...]:
        """One move of each name. A bet or raise is listed at its least size, with its range."""
        moves = [_FOLD, self._matching()] if self._call > self._bet else [_CHECK]
        if self._may_raise:
            if self._least < self._most:
                moves.append(self._raising(self._least, f"{self._least} to {self._most}"))
            moves.append(self._raising(self._most))
        return tuple(moves)

    def resolve(self, move: Move | int) -> Move:
        return self._named(move) if isinstance(move, Move) else self._indexed(move)

    def _matching(self) -> Move:
        if self._call == self._bet:
            return _CHECK
        label = f"call {self._call - self._bet}{' (all in)' * (self._call == self._most)}"
        return Move("call", self._call, id=CHECK_OR_CALL, label=label)

    def _raising(self, total: int, span: str = "", action: int = LEAST_RAISE) -> Move:
        if total == self._most:
            return Move("all_in", total, id=self._all_in, label=f"all in, to {total}")
        verb = "raise to" if self._current_bet else "bet"
        label = f"{verb} any total from {span}" if span else f"{verb} {total}"
        return Move(self.verb, total, (), action, label, self._least, self._most)

    def _indexed(self, action: int) -> Move:
        if action == FOLD:
            return self._named(_FOLD)
        if action == CHECK_OR_CALL:
            return self._matching()
        total = _describe()(self._table, self._state, action)[-1]
        if self._legal >> action & 1:
            return self._raising(total, action=action)
        self._check_raise(total, f"action {action} is masked: ")
        raise IllegalMove(f"action {action} is masked: another action already makes it {total}")

    def _named(self, move: Move) -> Move:
        name, amount = move.name, move.amount
        if name not in MOVE_NAMES:
            raise IllegalMove(unknown("move", name, MOVE_NAMES))
        if move.objects:
            raise IllegalMove(f"{name} takes no objects")
        if amount is not None and (isinstance(amount, bool) or not isinstance(amount, int | np.integer)):
            raise IllegalMove(f"an amount is a whole number of chips, not {amount!r}")
        if name in ("bet", "raise"):
            if amount is None:
                raise IllegalMove(f"{name} needs an amount: your total bet on this street")
            self._check_raise(amount)
            if name != self.verb:
                raise IllegalMove(f"cannot {name} when the bet to match is {self._current_bet}: {self.verb} instead")
            return self._raising(int(amount))
        meant = self._unsized(name)
        if amount is not None and amount != (meant.amount or 0):
            total = f"makes your total bet on this street {meant.amount}" if meant.amount else "takes no amount"
            raise IllegalMove(f"{name} {total}, but the move says {amount}")
        return meant

    def _unsized(self, name: str) -> Move:
        if name == "all_in" and self._call < self._most:
            self._check_raise(self._most)
            return self._raising(self._most)
        if self._call == self._bet and name != "check":
            raise IllegalMove(f"cannot {name} with nothing to call: check instead")
        if self._call > self._bet and name == "check":
            raise IllegalMove(f"cannot check with {self._call - self._bet} to call")
        return _FOLD if name == "fold" else self._matching()

    def _check_raise(self, total: int, preface: str = "") -> None:
        if self._most <= self._current_bet:
            problem = "a call already takes all of your chips"
        elif not self._may_raise:
            problem = "cannot raise: no rival has the chips to answer, or no full raise has reopened the betting"
        elif total < self._least:
            problem = f"the least {self.verb} makes your bet {self._least}, not {total}"
        elif total > self._most:
            problem = f"your chips make a bet of at most {self._most}, not {total}"
        else:
            return
        raise IllegalMove(preface + problem)
