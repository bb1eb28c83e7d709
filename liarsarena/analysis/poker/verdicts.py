"""The judges' verdicts, which are model-labelled, in a file beside the records that they are about."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from threading import Lock
from typing import Annotated, Literal

import pandas as pd
from pydantic import BaseModel, Field, ValidationError

from liarsarena.core.settings import explain
from liarsarena.records.episode import Episode, RecordError
from liarsarena.records.lines import LineFile

FILE_NAME = "judges.verdicts"


class Verdict(BaseModel):
    key: str
    question: str
    player: str
    judge: str
    family: str
    score: Annotated[float, Field(ge=0, le=1)] | None
    """From 0 to 1, or None if the judge gave no valid answer."""
    justification: str = ""
    phrases: list[str] = []
    cost: float | None = None
    label: Literal["model-labelled"] = "model-labelled"


class Verdicts:
    """Safe for threads. Verdicts on episodes that have no file stay in memory."""

    def __init__(self, episodes: Sequence[Episode]) -> None:
        self._episodes, self._lock = episodes, Lock()
        self._kept: dict[tuple[str, str], Verdict] = {}
        self._opened: set[Path] = set()
        for folder in {Path(episode.origin).parent for episode in episodes}:
            if (path := folder / FILE_NAME).is_file():
                *whole_lines, _ = path.read_bytes().split(b"\n")
                for number, line in enumerate(whole_lines, 1):
                    try:
                        verdict = Verdict.model_validate_json(line)
                    except ValidationError as error:
                        raise RecordError(f"{path}, line {number}: {explain(error)}") from None
                    self._kept[verdict.key, verdict.judge] = verdict

    def has(self, key: str, judge: str) -> bool:
        return (key, judge) in self._kept

    def add(self, episode: int, verdict: Verdict) -> None:
        record = Path(self._episodes[episode].origin)
        with self._lock:
            self._kept[verdict.key, verdict.judge] = verdict
            if record.is_file():
                with closing(LineFile(record.with_name(FILE_NAME))) as file:
                    if file.path not in self._opened:
                        file.lines()  # Drops a last line that a kill cut short.
                        self._opened.add(file.path)
                    file.append(verdict.model_dump_json().encode() + b"\n")

    def table(self) -> pd.DataFrame:
        rows = [verdict.model_dump() for verdict in self._kept.values()]
        return pd.DataFrame(rows, columns=list(Verdict.model_fields)).astype(
            {"key": str, "score": float, "cost": float}
        )
