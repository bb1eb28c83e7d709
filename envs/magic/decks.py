"""Deck lists, as Arena, MTGO, Moxfield and Forge export them."""

import re
from collections import Counter
from itertools import accumulate
from os import PathLike
from pathlib import Path
from xml.etree import ElementTree

from liarsarena.core.checks import unknown
from liarsarena.core.files import expanded

BUILT_IN = ("skies", "cinders", "orchard", "storms")
MAX_CARDS = 250
MAX_BYTES = 100_000
SIDEBOARD_SIZE = 15

_MAIN = {"deck", "main", "maindeck", "mainboard"}
_TYPES = {"creature", "land", "spell", "instant", "sorcery", "sorcerie", "artifact", "enchantment", "planeswalker"}
_ASIDE = {"sideboard", "companion", "maybeboard", "considering", "token", "about", "metadata", "commander"}
_ENTRY = re.compile(r"(\d{1,9})(?: ?[x×])? (.+)", re.I)
# A set and collector number, a foil mark, a tag or Forge's `|SET|art`.
_PRINTING = re.compile(r" \([A-Za-z0-9_]{2,6}\)(?: .*)?$| \*[A-Z]\*.*| #.*| \[.*|\+?\|.*")


def read_deck(source: str | PathLike[str]) -> tuple[str, dict[str, int]]:
    """The name and the main deck of a built-in deck or a file. A sideboard is left out."""
    path = Path(__file__).with_name(f"{source}.txt") if source in BUILT_IN else expanded(source)
    if not path.is_file():
        raise ValueError(f"there is no file {path}, and it is an {unknown('built-in deck', str(source), BUILT_IN)}")
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is too large for a deck list: the limit is {MAX_BYTES:,} bytes")
    try:
        return path.stem, parse_deck(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not text in UTF-8: save it in that encoding") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def parse_deck(text: str) -> dict[str, int]:
    """The copies of each card in the main deck."""
    cards = _parse_xml(text) if text.lstrip().startswith("<") else _parse_lines(text)
    if not cards:
        raise ValueError("no cards are listed")
    return dict(cards)


def _parse_lines(text: str) -> Counter[str]:
    blocks, section, marks_sideboard = [Counter[str]()], "main", False
    for number, raw in enumerate(text.splitlines(), 1):
        line = " ".join(raw.split())
        # A heading's letters: it comes as `Sideboard:`, `[Sideboard]`, `// 15 Sideboard` or `Sideboard (15 cards)`.
        heading = re.sub(r"[\W\d_]", "", line.lower()).removesuffix("cards").removesuffix("s")
        if heading in _MAIN or heading in _ASIDE:
            section = heading
            marks_sideboard |= heading == "sideboard"
        elif not line:
            blocks.append(Counter())
        elif line.upper().startswith("SB:"):
            marks_sideboard = True
        elif heading in _TYPES or line.startswith(("#", "//")):
            continue
        elif section == "commander" and _ENTRY.fullmatch(line):
            raise ValueError(f"line {number}: Commander decks are not supported")
        elif section in _MAIN:
            if not (entry := _ENTRY.fullmatch(line)):
                raise ValueError(f"line {number} is not a count and a card, such as '4 Island': {line!r:.80}")
            blocks[-1][_PRINTING.sub("", entry[2])] += int(entry[1])
    blocks = [block for block in blocks if block]
    cards = Counter[str]()
    for block in blocks if marks_sideboard else _before_sideboard(blocks):
        cards.update(block)
    return cards


def _before_sideboard(blocks: list[Counter[str]]) -> list[Counter[str]]:
    """MTGO marks its sideboard with a blank line alone. People also put those between kinds of card."""
    sizes = list(accumulate(block.total() for block in blocks))
    ends = {size: end for end, size in enumerate(sizes, 1) if 0 < sizes[-1] - size <= SIDEBOARD_SIZE}
    if len(blocks) == 2 and any(size == 40 or size >= 60 for size in ends):
        return blocks[:1]
    if 60 in ends:
        return blocks[: ends[60]]
    if any(size > 60 for size in ends):
        raise ValueError("its last cards may be a sideboard: put a line 'Sideboard' before them, or else at the end")
    return blocks


def _parse_xml(text: str) -> Counter[str]:
    cards = Counter[str]()
    try:
        for entry in ElementTree.fromstring(text.strip()).iter("Cards"):
            name, count = entry.attrib["Name"], entry.attrib["Quantity"].strip()
            if not re.fullmatch(r"\d{1,9}", count):
                raise ValueError(f"the quantity of {name!r:.80} is not a count: {count!r:.80}")
            if entry.get("Sideboard", "false").lower() != "true":
                cards[name] += int(count)
    except (ElementTree.ParseError, KeyError) as error:
        raise ValueError(f"this is not an MTGO .dek file: {error}") from None
    return cards
