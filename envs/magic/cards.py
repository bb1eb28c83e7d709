"""Cards by name: our own, and those of an MTGJSON file."""

import gzip
import json
import re
import unicodedata
import zlib
from collections.abc import Iterable
from difflib import get_close_matches
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from platformdirs import user_cache_path
from pydantic import ConfigDict, Field

from liarsarena.core.files import expanded
from liarsarena.core.settings import Settings

Faces: TypeAlias = list[dict[str, Any]]
"""One card in MTGJSON's form: an entry for each face."""

CARDS_FILE, RULES_FILE = "AtomicCards.json.gz", "MagicCompRules.txt"
NEEDS_CARDS = "for real cards, run `liarsarena magic fetch` or give a card file"
MAX_BYTES = 500_000_000
"""For a card file, packed or unpacked, and for a download."""
_AS_PRINTED = str.maketrans("‘’“”\N{NO-BREAK SPACE}", "''\"\" ", "\r")
_MANA_COST = r"^(\{[0-9WUBRGCXSP/]+\})*$"
_SUPERTYPES = ("Basic", "Legendary", "Snow")


def cached(name: str) -> Path:
    """Where `liarsarena magic fetch` keeps a file."""
    return user_cache_path("liarsarena") / "magic" / name


def plain_name(name: str) -> str:
    """A name without what exports and keyboards vary: case, accents, quotes, dashes and the slashes between faces."""
    letters = unicodedata.normalize("NFKD", name.casefold().replace("æ", "ae"))
    return re.sub(r"/+", "/", re.sub(r"[^\w/+]", "", letters))


class Catalog:
    """Finds a card by its whole name or by the name of a face."""

    def __init__(self, cards: Iterable[Faces]) -> None:
        self.cards = {faces[0]["name"]: faces for faces in cards}
        by_face = {face["faceName"]: faces for faces in self.cards.values() for face in faces if "faceName" in face}
        self._index = {plain_name(name): faces for name, faces in (by_face | self.cards).items()}

    def find(self, name: str) -> Faces | None:
        return self.cards.get(name) or self._index.get(plain_name(name))

    def missing(self, name: str) -> str:
        """A message for a name that `find` does not know, with the nearest that it does."""
        nearest = get_close_matches(plain_name(name[:200]), self._index, n=1, cutoff=0.75)
        advice = f": did you mean {self._index[nearest[0]][0]['name']!r}?" if nearest else ""
        return f"unknown card {name!r:.200}{advice}"


def face_name(face: dict[str, Any]) -> str:
    return face.get("faceName") or face["name"]


def describe(faces: Faces) -> str:
    """A card's whole text, with a line for each face."""
    lines = []
    for face in faces:
        size = f"{face['power']}/{face.get('toughness')}" if "power" in face else ""
        marks = [f"{name} {face[name]}" for name in ("loyalty", "defense") if name in face]
        head = " ".join(filter(None, [face_name(face), face.get("manaCost")]))
        kind = ", ".join(filter(None, [head, face.get("type"), size, *marks]))
        lines.append(": ".join(filter(None, [kind, " | ".join(face.get("text", "").splitlines())])))
    return " // ".join(lines)


def catalog_for(names: Iterable[str], path: str | None) -> Catalog:
    """The cards of the file at `path`. Without one: our own if they cover `names`, and otherwise the fetched ones."""
    if path is None and (all(map(built_in().find, names)) or not cached(CARDS_FILE).exists()):
        return built_in()
    file = cached(CARDS_FILE) if path is None else expanded(path)
    if not file.is_file():
        raise ValueError(f"there is no card file {file}")
    return _with_built_in(file.absolute(), file.stat().st_mtime_ns)


@cache
def built_in() -> Catalog:
    return Catalog(read_cards(Path(__file__).with_name("cards.json")))


@lru_cache(maxsize=2)
def _with_built_in(path: Path, _modified: int) -> Catalog:
    return Catalog([*built_in().cards.values(), *read_cards(path)])


def read_cards(path: Path) -> list[Faces]:
    """The cards of MTGJSON's AtomicCards, gzipped or not, or of a plain list of cards like our own."""
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            if path.stat().st_size > MAX_BYTES or len(raw := file.read(MAX_BYTES + 1)) > MAX_BYTES:
                raise ValueError(f"it is larger than the limit of {MAX_BYTES:,} bytes")
        content = json.loads(raw)
        groups = [[card] for card in content] if isinstance(content, list) else content["data"].values()
        cards = [[_completed(face) for face in faces] for faces in groups if faces]
    except (LookupError, TypeError, AttributeError, RecursionError):
        raise ValueError(f"{path} is not a card file: it is neither MTGJSON's AtomicCards nor a list") from None
    except (ValueError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"{path} is not a card file that can be read: {error!s:.400}") from None
    if not cards:
        raise ValueError(f"{path} holds no cards")
    return cards


class _Written(Settings):
    """A card as a person writes it."""

    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    name: Annotated[str, Field(min_length=1, max_length=200)]
    type: Annotated[str, Field(min_length=1, max_length=200)]
    manaCost: Annotated[str, Field(max_length=200, pattern=_MANA_COST)] | None = None  # noqa: N815
    text: Annotated[str, Field(max_length=5000)] | None = None
    power: str | None = None
    toughness: str | None = None
    loyalty: str | None = None


def _completed(face: dict[str, Any]) -> dict[str, Any]:
    """A face with the fields that follow from its type line, mana cost and text."""
    if "types" in face and isinstance(face.get("name"), str):
        return face
    try:
        written = _Written.parse(face).model_dump(exclude_none=True)
    except ValueError as error:
        raise ValueError(f"the card {face.get('name', face)!r:.80}: {error}") from None
    face = {field: value.translate(_AS_PRINTED) for field, value in written.items()}
    kinds, _, subtypes = re.sub(" [-–] ", "—", face["type"]).partition("—")
    symbols = re.findall(r"\{(.+?)\}", face.get("manaCost", ""))
    colors = [color for color in "WUBRG" if color in "".join(symbols)]
    # A line that is no sentence is a list of keywords, which the engine takes only if they are declared.
    lists = re.findall(r"^([A-Za-z ,]+?)(?: [{\d][^.:\n]*)?(?: \(.*\))?$", face.get("text", ""), re.M)
    return {
        "name": face["name"],
        "keywords": [keyword.strip().capitalize() for line in lists for keyword in line.split(",")],
        "layout": "normal",
        "supertypes": [kind for kind in kinds.title().split() if kind in _SUPERTYPES],
        "types": [kind for kind in kinds.title().split() if kind not in _SUPERTYPES],
        "subtypes": subtypes.split(),
        "colors": colors,
        "colorIdentity": colors,
        "manaValue": sum(int(symbol) if symbol.isdigit() else symbol != "X" for symbol in symbols),
        "identifiers": {},
    } | face
