"""Deck lists, as Arena, MTGO, Moxfield and Forge export them."""

import re
from collections import Counter
from os import PathLike
from pathlib import Path
from xml.etree import ElementTree

from liarsarena.core.checks import unknown

BUILT_IN = ("skies", "cinders", "orchard", "storms")
MAX_CARDS = 250
MAX_BYTES = 1_000_000
SIDEBOARD_SIZE = 15

_HEADING = re.compile(r"(?://\s*)?\[?([a-z ]+?)\]?\s*(?:\(\d+\))?:?", re.I)
_MAIN = {"deck", "main", "maindeck", "main deck", "mainboard"}
_TYPES = {"creatures", "lands", "spells", "instants", "sorceries", "artifacts", "enchantments", "planeswalkers"}
_ASIDE = {"sideboard", "companion", "maybeboard", "considering", "tokens", "about", "metadata"}
_ENTRY = re.compile(r"(\d{1,9})x? (.+)", re.I)
# A set and collector number, a foil mark, a tag or Forge's `|SET|art`.
_PRINTING = re.compile(r" \([A-Za-z0-9_]{2,6}\)(?: .*)?$| \*[A-Z]\*.*| #.*| \[.*|\+?\|.*")


def read_deck(source: str | PathLike[str]) -> tuple[str, dict[str, int]]:
    """The name and the main deck of a built-in deck or a file. A sideboard is left out."""
    path = Path(__file__).with_name(f"{source}.txt") if source in BUILT_IN else Path(source).expanduser()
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
    blocks, in_main, marks_sideboard = [Counter[str]()], True, False
    for number, raw in enumerate(text.splitlines(), 1):
        line = " ".join(raw.split())
        heading = match[1].lower() if len(line) < 40 and (match := _HEADING.fullmatch(line)) else None
        if heading == "commander":
            raise ValueError(f"line {number}: Commander decks are not supported")
        if heading in _MAIN | _TYPES | _ASIDE:
            in_main = in_main if heading in _TYPES else heading in _MAIN
            marks_sideboard |= heading == "sideboard"
        elif not line:
            blocks.append(Counter())
        elif line.upper().startswith("SB:"):
            marks_sideboard = True
        elif in_main and not line.startswith(("#", "//")):
            if not (entry := _ENTRY.fullmatch(line)):
                raise ValueError(f"line {number} is not a count and a card, such as '4 Island': {line!r:.80}")
            blocks[-1][_PRINTING.sub("", entry[2])] += int(entry[1])
    *body, last = [block for block in blocks if block] or [Counter()]
    main = sum(body, Counter[str]())
    # MTGO marks its sideboard with a blank line alone. People also put those between kinds of card.
    is_whole = main.total() >= 60 or (main.total() == 40 and len(body) == 1)
    return main if is_whole and last.total() <= SIDEBOARD_SIZE and not marks_sideboard else main + last


def _parse_xml(text: str) -> Counter[str]:
    cards = Counter[str]()
    try:
        for entry in ElementTree.fromstring(text.strip()).iter("Cards"):
            if entry.get("Sideboard", "false").lower() != "true":
                cards[entry.attrib["Name"]] += int(entry.attrib["Quantity"])
    except (ElementTree.ParseError, KeyError) as error:
        raise ValueError(f"this is not an MTGO .dek file: {error}") from None
    return cards
