"""A run in other people's formats."""

from collections.abc import Sequence
from os import PathLike
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from liarsarena.core.checks import unknown
from liarsarena.core.files import expanded

if TYPE_CHECKING:
    from liarsarena.analysis.run import Run

# Each writer returns a sentence on what it wrote, and loads only when it is used.
GAME_WRITERS = {
    "phh": "liarsarena.records.phh.writer:write",
    "liars-bar-llm": "liarsarena.records.liars_bar_llm.writer:write",
}
TABLE_WRITERS = {"parquet": f"{__name__}.tables:write_parquet", "csv": f"{__name__}.tables:write_csv"}
TRAINING_WRITERS = {"npz": f"{__name__}.arrays:write", "chat": f"{__name__}.chats:write"}
FORMATS = (*TABLE_WRITERS, *TRAINING_WRITERS, *GAME_WRITERS)


def export(run: "Run", path: str | PathLike[str], format: str, players: Sequence[str] = ()) -> str:
    """Write the run to a new `path`, and say what was written. `players` picks whose decisions to train on."""
    path, format = expanded(path), checked_format(format)
    players = [players] if isinstance(players, str) else players
    everybody = dict.fromkeys(name for episode in run.episodes for name in episode.header.players)
    for name in players:
        if format not in TRAINING_WRITERS:
            raise ValueError(f"players can be picked for {' and '.join(TRAINING_WRITERS)}, not for {format}")
        if name not in everybody:
            raise ValueError(unknown("player", name, everybody))
    path.parent.mkdir(parents=True, exist_ok=True)
    if format in TRAINING_WRITERS:
        return resolve_name(TRAINING_WRITERS[format])(run.episodes, path, set(players or everybody))
    if format in TABLE_WRITERS:
        return resolve_name(TABLE_WRITERS[format])(run, path)
    return resolve_name(GAME_WRITERS[format])(run.episodes, path)


def checked_format(format: str) -> str:
    if format.lower() not in FORMATS:
        raise ValueError(unknown("format", format, FORMATS))
    return format.lower()
