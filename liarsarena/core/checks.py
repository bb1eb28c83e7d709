"""Checks on what users pass in, with errors that name the cause."""

from collections.abc import Iterable
from difflib import get_close_matches
from functools import lru_cache
from numbers import Integral


def whole_number(name: str, value: object, least: int, most: int) -> int:
    """`value` as an int, if it is a whole number from `least` to `most`."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)  # People write 1e6.
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise ValueError(f"{name} must be a whole number from {least:,} to {most:,}, not {value!r:.100}")
    return int(value)


@lru_cache
def is_slip(name: object, known: tuple[str, ...]) -> bool:
    """Whether `name` is all but one of `known`."""
    return bool(get_close_matches(str(name).lower(), known, cutoff=0.8))


def unknown(what: str, name: object, known: Iterable[str]) -> str:
    """A message for a name that is not among `known`, with the nearest spelling."""
    spellings = {candidate.lower(): candidate for candidate in known}
    nearest = get_close_matches(str(name).lower(), spellings, n=1)
    advice = f"did you mean {spellings[nearest[0]]!r}?" if nearest else f"choose from {', '.join(spellings.values())}"
    return f"unknown {what} {name!r:.200}: {advice}"
