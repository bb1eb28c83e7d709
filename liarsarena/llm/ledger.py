"""Every reply that was paid for: it keeps the budget, and saves asking twice."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Condition
from typing import Any, TypeAlias

from pydantic_core import from_json, to_json

from liarsarena.llm.errors import BudgetSpent, Stopped
from liarsarena.records.lines import LineFile

Call: TypeAlias = dict[str, Any]
"""One reply with its tokens, cost and latency: an entry of a trace."""

RESERVE_BYTES = 4 * 2**20
MARGIN = 10
"""A request under way may turn out this many times dearer than any so far, as the first long notebook does."""


class Ledger:
    """Safe for threads. With a `path` each reply is on disk before anybody acts on it, and is given again on request.

    Beside that file lies a reserve, which is given up on a full disk to make room for the replies still under way.
    """

    def __init__(self, path: Path | None = None, budget: float | None = None) -> None:
        self.budget = budget
        self.costs: defaultdict[str, float] = defaultdict(float)
        """By payer, as far as it is known."""
        self.unpriced: Counter[str] = Counter()
        """Replies of unknown cost, by payer."""
        self._dearest: dict[str, float] = {}
        self._assumed = 0.0
        self._promised: list[float] = []
        self._kept: dict[str, bytes] = {}
        self._changed = Condition()
        self._stop: Stopped | None = None
        self._file = None
        if path:
            self._file, self._reserve = LineFile(path), path.with_name(f"{path.name}-reserve")
            for line in self._file.lines():
                self._enter(from_json(line), line)
            self._reserve.write_bytes(os.urandom(RESERVE_BYTES))  # Zeros would take no room on some file systems.

    @property
    def spent(self) -> float:
        return sum(list(self.costs.values()))

    def find(self, key: str) -> Call | None:
        line = self._kept.get(key)
        return from_json(line)["call"] if line else None

    def add(self, key: str | None, payer: str, call: Call) -> None:
        """Enter a reply, to be found again under `key` if there is one."""
        entry = {"key": key, "payer": payer, "call": call}
        line = to_json(entry) + b"\n"
        with self._changed:
            self._enter(entry, line)
            if call["reply"] is not None and call["cost"] is None and self.budget is not None:
                self.stop(Stopped(f"{payer}: the server did not say what a reply used, so the budget cannot be kept"))
            if self._file:
                try:
                    self._file.append(line)
                except OSError as error:
                    self.stop(Stopped(f"cannot write {error.filename}: {error.strerror}"))
                    self._file.append(line)

    @contextmanager
    def admit(self, payer: str) -> Iterator[None]:
        """Wait until the budget covers the payer's dearest reply so far, and the requests under way with a margin.

        So fewer run at once as the budget runs out, and the last go one by one.
        """
        with self._changed:
            while True:
                self.check()
                price = self._dearest.get(payer, max(self._dearest.values(), default=0.0))
                at_worst = self.spent + self._assumed + MARGIN * sum(self._promised) + price
                if self.budget is None or at_worst <= self.budget:
                    break
                if self._promised:
                    self._changed.wait()
                else:
                    self.stop(BudgetSpent(f"{self.spent:,.4f} of the budget of {self.budget:,g} is spent"))
            self._promised.append(price)
        try:
            yield
        finally:
            with self._changed:
                self._promised.remove(price)
                if self.budget is not None:
                    self._changed.notify_all()

    def stop(self, reason: Stopped) -> None:
        """Let the requests under way finish, and refuse all others."""
        with self._changed:
            self._stop = self._stop or reason
            self._changed.notify_all()
            if self._file:
                self._reserve.unlink(missing_ok=True)

    def check(self) -> None:
        if self._stop:
            raise type(self._stop)(*self._stop.args)

    def sleep(self, seconds: float) -> None:
        """Wait, but no longer than until the stop."""
        with self._changed:
            self._changed.wait_for(lambda: self._stop, seconds)

    def close(self) -> None:
        self.stop(Stopped("the run is over"))
        if self._file:
            self._file.close()

    def _enter(self, entry: dict[str, Any], line: bytes) -> None:
        key, payer, call = entry["key"], entry["payer"], entry["call"]
        if key and self._file:
            self._kept[key] = line
        if call["cost"] is None:
            self.unpriced[payer] += 1
            self._assumed += self._dearest.get(payer, 0.0)
        else:
            self.costs[payer] += call["cost"]
            self._dearest[payer] = max(self._dearest.get(payer, 0.0), call["cost"])
