"""Text from users and models stays text."""

import re

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    """One line with control characters written out, so that it cannot steer a terminal."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def storable(text: str) -> str:
    """The text with `?` for half of a surrogate pair, which cut-off model output can hold and UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def counted(number: int, noun: str) -> str:
    """`1 card`, `2 cards`."""
    return f"{number:,} {noun}{'s' * (number != 1)}"
