"""An episode in memory, whichever format it came from."""

from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field

from liarsarena.core.env import Outcome
from liarsarena.core.events import Event

FORMAT_VERSION = 1
MAX_FILE_BYTES = 2**30


class RecordError(ValueError):
    """A file cannot be read as a record. The message names it."""


def checked_version(version: object) -> int:
    if version != FORMAT_VERSION:
        raise ValueError(f"format version {version!r:.40} needs a newer liarsarena: this reads {FORMAT_VERSION}")
    return FORMAT_VERSION


class Header(BaseModel):
    """The first line of a record."""

    format: Literal["liarsarena"] = "liarsarena"
    version: int = FORMAT_VERSION
    game: str
    episode: int = 0
    players: Annotated[list[str], Field(min_length=1)]
    """By seat."""
    settings: dict[str, Any] = {}
    seed: int | None = None
    options: dict[str, Any] = {}
    """What `reset` was given to script the game."""
    tags: dict[str, Any] = {}
    """Whatever else the episode's maker wants kept."""


@dataclass(slots=True)
class Episode:
    header: Header
    events: list[Event]
    outcome: Outcome | None
    """None while unfinished."""
    origin: str
    """The file, and the hand within it."""
    faults: list[str] = field(default_factory=list)
    """Where the source breaks the rules."""
    remarks: list[str] = field(default_factory=list)
    """Where it differs from our replay for a known reason."""


@dataclass(frozen=True, slots=True)
class Skipped:
    """Something in a file that gives no episode."""

    origin: str
    reason: str
    damaged: bool = False
    """Whether that is the file's fault, as against a game or a case that we do not play."""
