"""Puts MTGJSON's cards and the Comprehensive Rules in the user's cache, from the web or from files."""

import gzip
import html
import re
from collections.abc import Callable
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urljoin
from urllib.request import Request, urlopen

from liarsarena.core.files import expanded
from liarsarena.envs.magic.cards import CARDS_FILE, MAX_BYTES, RULES_FILE, cached, read_cards
from liarsarena.envs.magic.comprehensive import read_rules

CARDS_URL = "https://mtgjson.com/api/v5/AtomicCards.json.gz"
RULES_URL = "https://magic.wizards.com/en/rules"
"""The page that links to the current text, whose own address changes with each edition."""
TIMEOUT = 60

_RULES_LINK = re.compile(r"""href=["']([^"']*CompRules[^"']*\.txt)["']""", re.I)


def fetch_cards(source: str = CARDS_URL) -> int:
    """Returns the number of cards."""
    content = _read(source)
    packed = content if content.startswith(b"\x1f\x8b") else gzip.compress(content, 1)
    return _store(CARDS_FILE, packed, source, lambda path: len(read_cards(path)))


def fetch_rules(source: str = RULES_URL) -> int:
    """`source` may be a page that links to the text. Returns the number of rules."""
    content = _read(source)
    if _is_address(source) and (link := _RULES_LINK.search(content.decode(errors="replace"))):
        address = urljoin(source, html.unescape(link[1])).replace(" ", "%20")
        content = _read(address) if _is_address(address) else content
    return _store(RULES_FILE, content, source, lambda path: len(read_rules(path).rules))


def _is_address(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def _read(source: str) -> bytes:
    try:
        if _is_address(source):
            stream = urlopen(Request(source, headers={"User-Agent": "liarsarena"}), timeout=TIMEOUT)
        else:
            stream = expanded(source).open("rb")
        with stream:
            content: bytes = stream.read(MAX_BYTES + 1)
            if getattr(stream, "length", None) and len(content) <= MAX_BYTES:
                raise OSError("the download was cut short")
    except (OSError, HTTPException) as error:
        raise OSError(f"cannot read {source}: {error}") from None
    if len(content) > MAX_BYTES:
        raise ValueError(f"{source} is larger than the limit of {MAX_BYTES:,} bytes")
    return content


def _store(name: str, content: bytes, source: str, count: Callable[[Path], int]) -> int:
    """What is in the cache is replaced only by a file that reads."""
    target = cached(name)
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder, name)
        draft.write_bytes(content)
        try:
            found = count(draft)
        except ValueError as error:
            raise ValueError(str(error).replace(str(draft), source)) from None
        draft.replace(target)
    return found
