"""`pytest benchmarks` times each peer beside us, in turns, and ends with one Markdown table.

    def test_steps(race):
        race("Hold'em, 2 seats", play_ours, play_theirs, peer="OpenSpiel", target=2, unit="steps")

    def test_start_up(limit):
        limit("Import to first step", start_a_process, seconds=1.5)

A test uses one fixture once. A missed target shows in the table and does not fail the run, since machines are noisy.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import pytest

SHORTEST_ROUND = 0.05  # seconds; quicker work is repeated

Work = Callable[[], int]
"""Does some work and returns how many items that was."""


class Row(NamedTuple):
    work: str
    ours: str
    peer: str
    ratio: str
    target: str
    met: str


_ROWS = pytest.StashKey[list[Row]]()


@dataclass
class Race:
    benchmark: Any
    rows: list[Row]

    def __call__(
        self,
        work: str,
        ours: Work,
        theirs: Work,
        *,
        peer: str,
        target: float | None,
        unit: str | None,
        rounds: int = 15,
        wall: bool = False,
    ) -> None:
        """Compare the best rate of each side over `rounds` turns, after one untimed call each.

        Times are CPU time, or wall time if `wall`. Without a `unit` the table shows the time for one item.
        """
        clock = time.perf_counter if wall else time.process_time
        our_rates: list[float] = []
        their_rates: list[float] = []
        ours(), theirs()
        self.benchmark.pedantic(
            lambda: our_rates.append(_rate(ours, clock)),
            setup=lambda: their_rates.append(_rate(theirs, clock)),
            rounds=rounds,
        )
        our_rate, their_rate = max(our_rates), max(their_rates)
        ratio = our_rate / their_rate
        self.benchmark.extra_info.update(work=work, ours=our_rates, peer=peer, theirs=their_rates, target=target)
        verdict = ("", "") if target is None else (f"{target:g}x", _verdict(ratio >= target))
        self.rows.append(
            Row(work, _speed(our_rate, unit), f"{peer} {_speed(their_rate, unit)}", f"{ratio:.2f}x", *verdict)
        )


@dataclass
class Limit:
    benchmark: Any
    rows: list[Row]

    def __call__(self, work: str, ours: Callable[[], object], *, seconds: float | None, rounds: int = 3) -> None:
        """Hold the best wall time of `rounds` calls against a limit. Every call is timed, the first too."""
        times: list[float] = []

        def timed() -> None:
            start = time.perf_counter()
            ours()
            times.append(time.perf_counter() - start)

        self.benchmark.pedantic(timed, rounds=rounds)
        self.benchmark.extra_info.update(work=work, seconds=times, limit=seconds)
        verdict = ("", "") if seconds is None else (f"under {_duration(seconds)}", _verdict(min(times) < seconds))
        self.rows.append(Row(work, _duration(min(times)), "", "", *verdict))


@pytest.fixture
def race(benchmark: Any, pytestconfig: pytest.Config) -> Race:
    return Race(benchmark, pytestconfig.stash.setdefault(_ROWS, []))


@pytest.fixture
def limit(benchmark: Any, pytestconfig: pytest.Config) -> Limit:
    return Limit(benchmark, pytestconfig.stash.setdefault(_ROWS, []))


def pytest_configure(config: pytest.Config) -> None:
    config.option.benchmark_quiet = True  # Its own table would show the length of a round, which says nothing.


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    if rows := config.stash.get(_ROWS, []):
        terminalreporter.write_line("")
        for cells in ([name.capitalize() for name in Row._fields], ["---"] * len(Row._fields), *rows):
            terminalreporter.write_line(f"| {' | '.join(cells)} |")


def _rate(work: Work, clock: Callable[[], float]) -> float:
    items, start = 0, clock()
    while True:
        items += work()
        if (elapsed := clock() - start) >= SHORTEST_ROUND:
            return items / elapsed


def _speed(rate: float, unit: str | None) -> str:
    return _duration(1 / rate) if unit is None else f"{_scaled(rate, {'M': 1e6, 'k': 1e3, '': 1})} {unit}/s"


def _duration(seconds: float) -> str:
    return _scaled(seconds, {" s": 1, " ms": 1e-3, " µs": 1e-6})


def _scaled(number: float, sizes: dict[str, float]) -> str:
    suffix = next((suffix for suffix, size in sizes.items() if number >= size), list(sizes)[-1])
    number /= sizes[suffix]
    return f"{number:,.0f}{suffix}" if number >= 100 else f"{number:.3g}{suffix}"


def _verdict(is_met: bool) -> str:
    return "yes" if is_met else "NO"
