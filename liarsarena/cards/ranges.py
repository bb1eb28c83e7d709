"""Ranges of hole cards as people write them: `22+,A2s+,KQo`, `A2s-A5s`, `AKo:0.5`, `AhKh`, `random`."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from liarsarena.cards.evaluator import CARD_BITS
from liarsarena.cards.notation import DECK_SIZE, RANKS, Cards, format_cards, parse_cards, with_suit_letters

LEAST_WEIGHT = 1e-9
MAX_RANGE_TEXT = 50_000
"""Characters. Every hand written out, each with a weight of 17 digits, takes 34,000."""
HOLE_COUNT = DECK_SIZE * (DECK_SIZE - 1) // 2

Hole = tuple[int, int]

_RANK = f"[{RANKS.lower()}]"
_CLASS = f"({_RANK})({_RANK})([so]?)"
_CARD = re.compile(f"(?:{_RANK}|10)[cdhs]")
_CARDS = re.compile(f"(?:{_CARD.pattern})+")
_SPAN = re.compile(f"{_CLASS}(?:(\\+)|-{_CLASS})?")
_EXAMPLES = "write hands such as AhKh, QQ, AKs, KQo, 22+, A2s+, A2s-A5s, AK:0.5 or random"


@dataclass(frozen=True, eq=False)
class Range:
    """The hands that a player may hold, each with a weight above zero."""

    name: str
    cards: NDArray[np.uint8]  # [hand, 2], the lower card first
    masks: NDArray[np.int64]
    weights: NDArray[np.float64]
    is_random: bool = False

    def __len__(self) -> int:
        return len(self.masks)

    @property
    def holes(self) -> NDArray[np.uint16]:
        """Each hand as two bytes."""
        return self.cards.view(np.uint16)[:, 0]

    def without(self, blocked: int) -> "Range":
        """The hands that hold no card of the mask `blocked`."""
        free = self.masks & blocked == 0
        if not free.any():
            raise ValueError(
                f"every hand in {self.name!r:.200} needs a card that is on the board, dead or in another hand"
            )
        return Range(self.name, self.cards[free], self.masks[free], self.weights[free])


def parse_range(hands: Cards) -> Range:
    """A range from its text, or one hand in any form that `parse_cards` takes. Later items override earlier ones."""
    return _parse_text(hands if isinstance(hands, str) else format_cards(parse_cards(hands)))


@lru_cache(maxsize=4096)
def _parse_text(text: str) -> Range:
    if len(text) > MAX_RANGE_TEXT:
        raise ValueError(f"a range has at most {MAX_RANGE_TEXT:,} characters, not {len(text):,}")
    plain = with_suit_letters(text).lower()
    weights: dict[Hole, float] = {}
    for item in reversed(dict.fromkeys(reversed(_items(plain)))):  # Only the last of equal items counts.
        hands, has_weight, weight = item.partition(":")
        try:
            holes = _holes(hands.replace("10", "t"))
            weights.update(dict.fromkeys(holes, _weight(weight) if has_weight else 1.0))
        except ValueError as error:
            raise ValueError(f"cannot read {item!r:.80} in {text!r:.200}: {error}") from None
    holes = sorted(hole for hole, weight in weights.items() if weight)
    if not holes:
        raise ValueError(f"the range {text!r:.200} is empty")
    cards = np.array(holes, np.uint8)
    is_random = len(holes) == HOLE_COUNT and len(set(weights.values())) == 1
    arrays = cards, np.array(CARD_BITS)[cards].sum(axis=1), np.array([weights[hole] for hole in holes])
    for array in arrays:
        array.flags.writeable = False  # The cache hands them to every caller.
    return Range(text, *arrays, is_random)


def _items(text: str) -> list[str]:
    words = re.sub(" ?([-:]) ?", r"\1", " ".join(text.split())).replace(",", " ").split()
    is_spaced_hand = words and all(_CARD.fullmatch(word) for word in words)
    return ["".join(words)] if is_spaced_hand else words


def _weight(text: str) -> float:
    try:
        weight = float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        weight = np.nan
    if not (weight == 0 or LEAST_WEIGHT <= weight <= 1):
        raise ValueError(f"a weight is 0, or from {LEAST_WEIGHT:g} to 1, or a percentage")
    return weight


def _holes(item: str) -> list[Hole]:
    if item == "random":
        return list(combinations(range(DECK_SIZE), 2))
    if _CARDS.fullmatch(item):
        cards = parse_cards(item)
        if len(cards) != 2:
            raise ValueError(f"a hand has 2 cards, not {len(cards)}")
        return [(min(cards), max(cards))]
    span = _SPAN.fullmatch(item)
    if not span:
        raise ValueError(_EXAMPLES)
    high, low = _two_ranks(span[1], span[2])
    suitedness = span[3]
    if high == low and suitedness:
        raise ValueError("a pair is neither suited nor offsuit")
    if span[4]:
        end = (len(RANKS) - 1,) * 2 if high == low else (high, high - 1)
    elif span[5]:
        if span[7] != suitedness:
            raise ValueError("both ends must be suited, or offsuit, or neither")
        end = _two_ranks(span[5], span[6])
    else:
        end = high, low
    return [hole for ranks in _between((high, low), end) for hole in _class_holes(*ranks, suitedness)]


def _two_ranks(*letters: str) -> tuple[int, int]:
    low, high = sorted(RANKS.index(letter.upper()) for letter in letters)
    return high, low


def _between(*ends: tuple[int, int]) -> list[tuple[int, int]]:
    (high, low), (top_high, top_low) = sorted(ends)
    if high - low == top_high - top_low:
        return [(high + step, low + step) for step in range(top_high - high + 1)]
    if high == top_high and top_low < top_high:
        return [(high, kicker) for kicker in range(low, top_low + 1)]
    raise ValueError("the ends must share their top card (A2s-A5s) or their gap (22-66, 65s-T9s)")


def _class_holes(high: int, low: int, suitedness: str) -> list[Hole]:
    holes = []
    for low_suit, high_suit in product(range(4), repeat=2):
        hole = 4 * low + low_suit, 4 * high + high_suit
        if hole[0] < hole[1] and suitedness in ("", "s" if low_suit == high_suit else "o"):
            holes.append(hole)
    return holes
