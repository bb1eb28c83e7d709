"""Cards as people type them. A card is `4 * rank + suit`, from 2c = 0 to As = 51."""

import re
from collections.abc import Iterable
from itertools import islice
from numbers import Integral
from typing import Any

RANKS = "23456789TJQKA"
SUITS = "cdhs"
CARD_NAMES = tuple(rank + suit for rank in RANKS for suit in SUITS)
DECK_SIZE = len(CARD_NAMES)
MAX_CARD_TEXT = 1000
"""Characters in a text of cards, and items in a sequence of them."""

Cards = str | Iterable[Any]
"""Text, or a sequence of texts and card numbers."""

_NUMBERS = {name.lower(): card for card, name in enumerate(CARD_NAMES)}
_EMOJI_STYLES = "\ufe0e\ufe0f"  # Phones put one of these after a suit symbol.
_SUIT_LETTERS = str.maketrans("♣♦♥♠♧♢♡♤", SUITS * 2, _EMOJI_STYLES)
_WRITTEN_CARD = re.compile(r"(?:10|[^\s,])[^\s,]?")


def parse_cards(text: Cards) -> tuple[int, ...]:
    """The cards of `As Kd`, `AsKd`, `as,kd`, `10h` or `A♠`, or of a sequence of such texts and card numbers."""
    if isinstance(text, str):
        cards = _read(text)
    else:
        try:
            items = list(islice(text, MAX_CARD_TEXT + 1))
        except TypeError:
            raise ValueError(f"cards must be text such as 'As Kd', or a sequence of cards, not {text!r}") from None
        if len(items) > MAX_CARD_TEXT:
            raise ValueError(f"a sequence of cards has at most {MAX_CARD_TEXT:,} items")
        cards = [card for item in items for card in (_read(item) if isinstance(item, str) else [_checked(item)])]
    if len(set(cards)) < len(cards):
        repeated = next(card for place, card in enumerate(cards) if card in cards[:place])
        raise ValueError(f"duplicate card {CARD_NAMES[repeated]}")
    return tuple(cards)


def format_cards(cards: Iterable[int]) -> str:
    """Card numbers as text, such as `AsKd`."""
    return "".join([CARD_NAMES[_checked(card)] for card in cards])


def with_suit_letters(text: str) -> str:
    """`text` with each suit symbol replaced by its letter."""
    return text if text.isascii() else text.translate(_SUIT_LETTERS)


def split_cards(text: str) -> list[str]:
    """Each card as it is written, whether or not it is one."""
    return _WRITTEN_CARD.findall(with_suit_letters(text))


def _read(text: str) -> list[int]:
    if len(text) > MAX_CARD_TEXT:
        raise ValueError(f"a text of cards has at most {MAX_CARD_TEXT:,} characters, not {len(text):,}")
    cards = []
    for written in split_cards(text):
        card = _NUMBERS.get(written.lower().replace("10", "t"))
        if card is None:
            raise ValueError(f"bad card {written!r} in {text!r:.200}: write a rank of {RANKS}, then a suit of {SUITS}")
        cards.append(card)
    return cards


def _checked(card: Any) -> int:
    is_whole = type(card) is int or (isinstance(card, Integral) and not isinstance(card, bool))
    if not is_whole or not 0 <= card < DECK_SIZE:
        raise ValueError(f"bad card {card}: cards are whole numbers from 0 (2c) to 51 (As)")
    return int(card)
