"""The third layer of memory: what each player carries from one episode to the next."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, field_validator, model_validator
from pydantic_core import to_json

from liarsarena.core.agent import Notes
from liarsarena.core.checks import unknown
from liarsarena.core.events import NOTE, Event
from liarsarena.core.files import expanded, read_text
from liarsarena.core.seeds import derive_seed
from liarsarena.core.settings import explain
from liarsarena.records.episode import FORMAT_VERSION, checked_version
from liarsarena.records.whole_files import replace_file

MAX_NOTES = 16_000
"""Characters in one seat's notebook and opinions together."""
STORE_NAME = "lifetime.store"
"""The store's file within a run's folder."""
TEXT_SUFFIXES = (".txt", ".md")
MAX_TEXT_MIB, MAX_STORE_MIB = 1, 256

Seeding: TypeAlias = Literal["fresh", "normal", "past"]
Consolidation: TypeAlias = Callable[[Notes, Notes], Notes]
"""From a player's lifetime notes and its notes at the end of an episode, to its new lifetime notes."""


def keep_latest(lifetime: Notes, latest: Notes) -> Notes:
    """The last notebook, and the last opinion of each opponent, that was not empty."""
    opinions = {alias: text for alias, text in latest.opinions.items() if text.strip()}
    return lifetime.revised(Notes(latest.notebook if (latest.notebook or "").strip() else None, opinions))


class Life(BaseModel):
    model_config = ConfigDict(extra="forbid")  # A misspelt field would lose its notes.

    latest: Notes = Notes()
    """As the player's last episode ended."""
    consolidated: Notes = Notes()

    @field_validator("latest", "consolidated", mode="before")
    @classmethod
    def _known_names(cls, notes: Any) -> Any:
        known = [field.name for field in fields(Notes)]
        for name in notes.keys() - known if isinstance(notes, dict) else ():
            raise ValueError(unknown("field", name, known))
        return notes


class Lifetime(BaseModel):
    """The lifetime store. It keeps the aliases too, since the notes speak in them."""

    model_config = ConfigDict(extra="forbid")

    format: Literal["liarsarena-lifetime"]
    version: Annotated[int, AfterValidator(checked_version)] = FORMAT_VERSION
    aliases: dict[str, str] = {}
    players: dict[str, Life] = {}
    deals: list[int] = []
    """A digest of each deal on which notes were written."""
    briefing: str = ""
    """The notebook of a player who has none of its own."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(set(self.aliases.values())) < len(self.aliases):
            raise ValueError("two players have the same alias")
        notes = [notes for life in self.players.values() for notes in (life.latest, life.consolidated)]
        if max(len(text or "") for text in (self.briefing, *(one.notebook for one in notes))) > MAX_NOTES:
            raise ValueError(f"a notebook holds at most {MAX_NOTES:,} characters")
        return self

    @classmethod
    def blank(cls) -> Self:
        return cls(format="liarsarena-lifetime")

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """Read a store, a run's folder, or a .txt or .md file that becomes every player's notebook."""
        file = expanded(path)
        file = file / STORE_NAME if file.is_dir() else file
        try:
            if file.suffix.lower() not in TEXT_SUFFIXES:
                return cls.model_validate_json(read_text(file, MAX_STORE_MIB))
            text = read_text(file, MAX_TEXT_MIB)
        except FileNotFoundError:
            raise FileNotFoundError(f"there are no notes to read: {file} does not exist") from None
        except ValidationError as error:
            raise ValueError(f"{file} is not a lifetime store: {explain(error)}") from None
        if not (text := text.strip()):
            raise ValueError(f"{file} is empty, so it holds no notes to start from")
        if len(text) > MAX_NOTES:
            raise ValueError(f"{file} has {len(text):,} characters, and a notebook holds at most {MAX_NOTES:,}")
        return cls(format="liarsarena-lifetime", briefing=text)

    @classmethod
    def open(cls, path: Path) -> Self:
        """The store that will be saved to `path` again, or a blank one if there is none yet."""
        if path.is_dir() or path.suffix.lower() in TEXT_SUFFIXES:
            raise ValueError(
                f"{path} would be overwritten, so only seeding 'past' takes a folder or a text file as its store. "
                "To carry on from it, pass Lifetime.load(path)"
            )
        return cls.load(path) if path.exists() else cls.blank()

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        head = {"format": self.format, "version": self.version}
        replace_file(path, to_json(head | self.model_dump(exclude_defaults=True), indent=1))

    def alias(self, player: str) -> str:
        if player not in self.aliases:
            candidates = (f"Player {number}" for number in count(len(self.aliases) + 1))
            self.aliases[player] = next(alias for alias in candidates if alias not in self.aliases.values())
        return self.aliases[player]

    def seed(self, player: str, seeding: Seeding) -> Notes:
        """The notes with which the player starts an episode."""
        if seeding == "fresh":
            return Notes()
        life = self.players.get(player) or Life()
        notes = Notes(self.briefing).revised(life.consolidated)
        return keep_latest(notes, life.latest) if seeding == "normal" else notes

    def refuse_known(self, game: str, seeds: Iterable[int]) -> None:
        if self.deals and not set(self.deals).isdisjoint(derive_seed(seed, "deal", game) for seed in seeds):
            raise ValueError(
                "the stored notes were written on the very deals that are about to be played: choose another seed"
            )

    def learn(self, game: str, seed: int, notes: dict[str, Notes], consolidate: Consolidation) -> None:
        """Take in each player's notes at the end of an episode."""
        for player, latest in notes.items():
            if latest.size or player in self.players:
                consolidated = consolidate((self.players.get(player) or Life()).consolidated, latest)
                if not isinstance(consolidated, Notes) or len(consolidated.notebook or "") > MAX_NOTES:
                    raise ValueError(f"consolidation must return Notes of at most {MAX_NOTES:,} characters")
                self.players[player] = Life(latest=latest, consolidated=consolidated)
        if any(latest.size for latest in notes.values()):
            self.deals.append(derive_seed(seed, "deal", game))


def written(events: Iterable[Event], seat: int, names: Sequence[str]) -> Notes:
    """What the NOTE events among these make of one seat's notes."""
    texts = {data["about"]: data["text"] for kind, _, author, data, _ in events if kind == NOTE and author == seat}
    notebook = texts.pop(None, None)
    return Notes(notebook, {names[about]: text for about, text in texts.items()})
