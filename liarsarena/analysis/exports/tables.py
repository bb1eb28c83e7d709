"""A run's tables as a folder of Parquet or CSV files."""

import csv
import re
import warnings
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd
from pydantic_core import to_json

from liarsarena.analysis.ablation import condition_of
from liarsarena.analysis.run import Run
from liarsarena.analysis.sessions import units
from liarsarena.records.whole_files import new_file

MOST_PROFILED = 100
"""Players. Imported hands may have thousands, and each takes a tenth of a second."""

_FORMULA = re.compile(r"[\t\r\n]|\s*[-+=@－＋＝＠]")


def write_parquet(run: Run, folder: Path) -> str:
    return _write(run, folder, ".parquet", lambda table, file: table.to_parquet(file, index=False))


def write_csv(run: Run, folder: Path) -> str:
    def save(table: pd.DataFrame, file: BinaryIO) -> None:
        # Without the byte order mark, Excel misreads all but ASCII.
        _with_cells(table, _as_text).to_csv(file, index=False, encoding="utf-8-sig", quoting=csv.QUOTE_NONNUMERIC)

    return _write(run, folder, ".csv", save)


def _write(run: Run, folder: Path, suffix: str, save: Callable[[pd.DataFrame, BinaryIO], None]) -> str:
    if folder.suffix.lower() == suffix or folder.is_file():
        raise ValueError(f"{folder}: name a folder, since each table gets a file")
    tables = _tables(run)
    folder.mkdir(exist_ok=True)
    with ExitStack() as written:
        for name, table in tables.items():
            save(_with_cells(table, _as_scalar), written.enter_context(new_file(folder / f"{name}{suffix}", suffix)))
    return f"Wrote {', '.join(tables)} to {folder}"


def _tables(run: Run) -> dict[str, pd.DataFrame]:
    episodes = [
        (number, episode.header.game, Path(episode.origin).name, episode.outcome is not None, episode.header.settings)
        for number, episode in enumerate(run.episodes)
    ]
    tables = {
        "episodes": pd.DataFrame(episodes, columns=["episode", "game", "origin", "finished", "settings"]).assign(
            condition=[condition_of(episode) for episode in run.episodes], unit=units(run.episodes)
        ),
        "results": run.results,
        "decisions": run.decisions,
        "events": run.events,
        "memory": run.memory,
    }
    games = {episode.header.game for episode in run.episodes}
    if len(games) == 1:
        tables |= _by_condition(run) if _is_ablation(run) else _summaries(run)
    if "poker" in games:
        tables |= {"hands": run.poker.hands, "turns": run.poker.turns, "verdicts": run.poker.verdicts}
    if "liars_bar" in games:
        tables |= {"rounds": run.liars_bar.rounds, "plays": run.liars_bar.plays}
    return tables


def _summaries(run: Run) -> dict[str, pd.DataFrame]:
    tables = {"leaderboard": run.leaderboard(), "usage": run.usage}
    if run.episodes[0].header.game == "poker" and len(run.usage) <= MOST_PROFILED:
        tables |= zip(("profile", "axes", "parts"), run.poker.profile(), strict=True)
    return {name: table.reset_index() for name, table in tables.items()}


def _is_ablation(run: Run) -> bool:
    return all("condition" in episode.header.tags for episode in run.episodes) and len(run.conditions) > 1


def _by_condition(run: Run) -> dict[str, pd.DataFrame]:
    """The summaries of each condition, since a pooled one would describe none of them, and their differences."""
    pieces = defaultdict(list)
    for condition, part in run.conditions.items():
        for name, table in _summaries(part).items():
            table.insert(0, "condition", condition)
            pieces[name].append(table)
    tables = {name: pd.concat(rows, ignore_index=True) for name, rows in pieces.items()}
    try:
        tables["ablation"] = run.ablation().reset_index()
    except ValueError as reason:
        warnings.warn(f"the conditions cannot be compared: {reason}", stacklevel=1)
    return tables


def _with_cells(table: pd.DataFrame, change: Callable[[Any], Any]) -> pd.DataFrame:
    columns = table.select_dtypes(exclude=["number", "bool"])
    return table.assign(**{name: table[name].map(change, na_action="ignore") for name in columns})


def _as_scalar(cell: Any) -> Any:
    """Lists and objects differ in shape from row to row, so they become JSON."""
    return to_json(cell, inf_nan_mode="null").decode() if isinstance(cell, dict | list | tuple) else cell


def _as_text(cell: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running the cell as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
