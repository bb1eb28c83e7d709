"""The Comprehensive Rules, by number, by keyword and by search."""

import re
from functools import lru_cache
from pathlib import Path

from liarsarena.core.search import best_matches

MAX_CHARACTERS = 6000
MATCHES = 6
MAX_BYTES = 20_000_000
_NUMBER = re.compile(r"(\d{3}(?:\.\d+[a-z]{0,2})?)\.?(?: |$)")


class ComprehensiveRules:
    def __init__(self, text: str) -> None:
        body, _, glossary = "\n".join(map(str.rstrip, text.split("\n"))).rpartition("\nGlossary\n")
        self.rules: dict[str, str] = {}
        """By number, each with its examples."""
        number = None
        for line in filter(None, map(str.strip, body.splitlines())):
            if match := _NUMBER.match(line):
                number = match[1]
                self.rules.pop(number, None)  # The table of contents has the same numbers.
                self.rules[number] = line
            elif number and line.startswith("Example"):
                self.rules[number] += f"\n{line}"
        entries = (entry.strip() for entry in glossary.partition("\nCredits\n")[0].split("\n\n"))
        self.glossary = {entry.partition("\n")[0].casefold(): entry for entry in entries if "\n" in entry}
        self._titles = {text.partition(" ")[2].casefold(): key for key, text in self.rules.items() if len(text) < 60}
        if not self.rules:
            raise ValueError("it has no numbered rules followed by a glossary")

    def look_up(self, query: str) -> str:
        query = " ".join(query.casefold().split()).removeprefix("rule ").removeprefix("cr ")
        if match := _NUMBER.fullmatch(query):
            return self._numbered(match[1])
        found = [self.glossary[query]] if query in self.glossary else []
        found += [self._numbered(self._titles[query])] if query in self._titles else []
        found = found or best_matches(query, [*self.glossary.values(), *self.rules.values()], MATCHES)
        return "\n\n".join(found) or "No rule matches. Give a rule's number, a keyword or a few words."

    def _numbered(self, number: str) -> str:
        """A rule with those under it, as far as they fit."""
        under = re.compile(re.escape(number) + (r"(?:\..*)?" if "." not in number else "[a-z]*"))
        found: list[str] = []
        room = MAX_CHARACTERS
        for key, text in self.rules.items():
            if under.fullmatch(key):
                if found and (room := room - len(text)) < 0:
                    found.append(f"It goes on from {key}.")
                    break
                found.append(text)
        return "\n".join(found) or f"There is no rule {number}."


def read_rules(path: Path) -> ComprehensiveRules:
    return _read(path, path.stat().st_mtime_ns)


@lru_cache(maxsize=2)
def _read(path: Path, _modified: int) -> ComprehensiveRules:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path} is too large for the rules: the limit is {MAX_BYTES:,} bytes")
    try:
        return ComprehensiveRules(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise ValueError(f"{path} is not the Comprehensive Rules as UTF-8 text: {error}") from None
