"""Playing a tournament in a terminal, for `run` and `play`."""

import logging
import signal
import sys
import threading
import time
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from liarsarena.analysis.leaderboard import leaderboard
from liarsarena.analysis.run import Run, load
from liarsarena.arena import Ablation, BudgetSpent, Stopped, Tournament
from liarsarena.arena.config import player_from_word, read_config
from liarsarena.cli._tables import differences, poker_figures, standings, usage
from liarsarena.core.text import printable

MOST_BYTES_LOADED = 50 * 10**6
"""Of records, for the figures and the report that follow a run."""
LOG_SECONDS = 30
"""Between lines of progress, where there is no terminal to draw on."""


def configured(path: Path | None, players: str | None, **given: Any) -> dict[str, Any]:
    """The file's values, with the command line's in their place. A word in `players` may name one of the file's."""
    values = (read_config(path) if path else {}) | {name: value for name, value in given.items() if value is not None}
    if players is not None:
        listed = values["players"] if isinstance(values.get("players"), list) else []
        named = {str(player.get("name")): player for player in listed if isinstance(player, Mapping)}
        words = [word.strip() for word in players.split(",") if word.strip()]
        values["players"] = [named.get(word) or player_from_word(word) for word in words]
    return values


def conduct(
    tournament: Tournament, show_progress: bool, how_to_resume: str = "the same command", has_report: bool = False
) -> bool:
    """Play, print how things stand, and say why if the run stopped early. Only a failure gives an exit code.

    Returns whether the run is finished.
    """
    errors, stop = Console(stderr=True), None
    try:
        with _interruptible(errors), _warnings_on(errors), _progress(tournament, errors, show_progress):
            tournament.play()
    except (Stopped, KeyboardInterrupt, EOFError) as reason:
        stop = reason
    console, tally = Console(), tournament.tally
    if tally.finished:
        console.print(standings(leaderboard(tally.results())))
    is_orderly = stop is None or isinstance(stop, BudgetSpent)
    run = _loaded(tournament.folder) if tally.finished and is_orderly else None
    if run and tournament.config.game == "poker":
        with warnings.catch_warnings(action="ignore"):  # That the run is unfinished is said below.
            console.print("", poker_figures(run.leaderboard()))
    if tally.decisions:
        console.print("", usage(tournament))
    if run and has_report:
        print(printable(f"The report is {run.report(tournament.folder)}"))
    if stop is None:
        print(f"The seed was {tournament.seed}")
        print(printable(f"Records are in {tournament.folder}"))
        return True
    message = printable(
        f"Stopped: {stop if isinstance(stop, Stopped) else 'interrupted'}. {len(tally.finished):,} of {tally.total:,} "
        f"episodes are finished in {tournament.folder}, and {how_to_resume} resumes the run"
    )
    if not is_orderly:
        sys.exit(f"{message}.")
    print(f"{message} once the budget is raised.")
    return False


def conduct_ablation(ablation: Ablation) -> None:
    console = Console()
    for name, tournament in ablation.in_turn():
        console.print(Text(f"\nCondition {name}", "bold"))
        if not conduct(tournament, show_progress=True):
            return
    if run := _loaded(ablation.folder):
        console.print("", *differences(run.ablation()))
        print(printable(f"The report is {run.report(ablation.folder)}"))
    print(printable(f"All conditions are in {ablation.folder}"))


def _loaded(folder: Path) -> Run | None:
    if sum(file.stat().st_size for file in folder.rglob("episode-*")) <= MOST_BYTES_LOADED:
        return load(folder)
    print(printable(f"The rest of the analysis takes a while on a run this long: liarsarena report {folder}"))
    return None


@contextmanager
def _progress(tournament: Tournament, console: Console, is_wanted: bool) -> Iterator[None]:
    def headline() -> str:
        tally, budget = tournament.tally, tournament.config.budget
        parts = [f"{len(tally.finished):,} of {tally.total:,} episodes", f"{time.monotonic() - start:,.0f} s"]
        if decisions := sum(list(tally.decisions.values())):
            parts.append(f"{decisions:,} decisions, {sum(list(tally.defaults.values())):,} defaults")
        if tournament.ledger.costs:
            parts.append(f"cost {tournament.ledger.spent:,.4f}" + f" of {budget or 0:,g}" * (budget is not None))
        return ", ".join(parts)

    def picture() -> RenderableType:
        bar = ProgressBar(tournament.tally.total, len(tournament.tally.finished), width=60)
        return Group(usage(tournament, live=True), "", bar, "", Text(headline()))

    def log() -> None:
        while not over.wait(LOG_SECONDS):
            console.print(Text(headline()))

    start, over = time.monotonic(), threading.Event()
    if is_wanted and console.is_terminal:
        with Live(console=console, get_renderable=picture, transient=True):
            yield
        return
    if is_wanted:
        threading.Thread(target=log, daemon=True).start()
    try:
        yield
    finally:
        over.set()


@contextmanager
def _warnings_on(console: Console) -> Iterator[None]:
    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            console.print(Text(record.getMessage(), "yellow"), soft_wrap=True)

    logger, handler = logging.getLogger("liarsarena"), Handler()
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


@contextmanager
def _interruptible(console: Console) -> Iterator[None]:
    """The first Ctrl-C waits for the replies under way, which are paid for. The second ends the process."""

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        console.show_cursor()
        console.print("Stopping. Press Ctrl-C again to leave without the replies that are under way.")
        raise KeyboardInterrupt

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
