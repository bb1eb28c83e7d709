"""Checking records against the rules."""

from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from liarsarena.records.episode import Skipped
from liarsarena.records.files import checked, is_our_own, parse_file
from liarsarena.records.rerun import Diverged, rerun


class Verdict(NamedTuple):
    origin: str
    status: Literal["match", "explained", "skipped", "failed"]
    notes: tuple[str, ...] = ()


def verify(file: Path) -> Iterator[Verdict]:
    """A verdict on each episode in the file."""
    for entry in parse_file(file):
        if isinstance(entry, Skipped):
            yield Verdict(entry.origin, "failed" if entry.damaged else "skipped", (entry.reason,))
            continue
        faults, remarks = entry.faults, entry.remarks
        if is_our_own(entry):
            try:
                deque(rerun(entry), 0)
            except Diverged as error:
                faults = [*faults, str(error)]
        if not faults and isinstance(damaged := checked(entry), Skipped):
            faults = [damaged.reason]
        if entry.outcome is None:
            remarks = [*remarks, "unfinished, and legal as far as it goes"]
        yield Verdict(
            entry.origin, "failed" if faults else "explained" if remarks else "match", tuple(faults or remarks)
        )
