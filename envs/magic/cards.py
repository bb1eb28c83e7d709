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
from typing import Any, TypeAlias

from platformdirs import user_cache_path

Faces: TypeAlias = list[dict[str, Any]]
"""One card in MTGJSON's form: an entry for each face."""

CARDS_FILE, RULES_FILE = "AtomicCards.json.gz", "MagicCompRules.txt"
NEEDS_CARDS = "for real cards, run `liarsarena magic fetch` or give a card file"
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
    file = cached(CARDS_FILE) if path is None else Path(path).expanduser()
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
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            content = json.load(file)
        groups = [[card] for card in content] if isinstance(content, list) else content["data"].values()
        cards = [[_completed(face) for face in faces] for faces in groups if faces]
    except (ValueError, LookupError, TypeError, AttributeError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"{path} is not a card file in the form of MTGJSON's AtomicCards: {error!r:.200}") from None
    if not cards:
        raise ValueError(f"{path} holds no cards")
    return cards


def _completed(face: dict[str, Any]) -> dict[str, Any]:
    """A face with the fields that follow from its type line, mana cost and text."""
    if "types" in face and "name" in face:
        return face
    kinds, _, subtypes = face["type"].replace(" - ", "—").partition("—")
    symbols = re.findall(r"\{(.+?)\}", face.get("manaCost", ""))
    colors = [color for color in "WUBRG" if color in "".join(symbols)]
    # A line that is no sentence is a list of keywords, which the engine takes only if they are declared.
    lists = re.findall(r"^([A-Za-z ,]+?)(?: [{\d][^.:\n]*)?(?: \(.*\))?$", face.get("text", ""), re.M)
    return {
        "name": face["name"],
        "keywords": [keyword.strip().capitalize() for line in lists for keyword in line.split(",")],
        "layout": "normal",
        "supertypes": [kind for kind in kinds.split() if kind in _SUPERTYPES],
        "types": [kind for kind in kinds.split() if kind not in _SUPERTYPES],
        "subtypes": subtypes.split(),
        "colors": colors,
        "colorIdentity": colors,
        "manaValue": sum(int(symbol) if symbol.isdigit() else symbol != "X" for symbol in symbols),
        "identifiers": {},
    } | face
