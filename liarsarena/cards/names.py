"""Hand values in words."""

from liarsarena.cards.evaluator import CATEGORY_SHIFT, RANK_BITS, Category
from liarsarena.core.checks import whole_number

_RANK_WORDS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "jack", "queen", "king", "ace")
_PLURALS = tuple("sixes" if word == "six" else word + "s" for word in _RANK_WORDS)

# For each category: its wording, and how many made ranks and kickers its values hold.
_FORMS = {
    Category.HIGH_CARD: ("high card, {kickers}", 0, 5),
    Category.PAIR: ("pair of {made}, {kickers} kickers", 1, 3),
    Category.TWO_PAIR: ("two pair, {made}, {kickers} kicker", 2, 1),
    Category.THREE_OF_A_KIND: ("three of a kind, {made}, {kickers} kickers", 1, 2),
    Category.STRAIGHT: ("{top}-high straight", 1, 0),
    Category.FLUSH: ("flush, {kickers}", 0, 5),
    Category.FULL_HOUSE: ("full house, {made} full of {pair}", 1, 1),
    Category.FOUR_OF_A_KIND: ("four of a kind, {made}, {kickers} kicker", 1, 1),
    Category.STRAIGHT_FLUSH: ("{top}-high straight flush", 1, 0),
}


def hand_category(value: int) -> Category:
    """The category of a value from `evaluate`: an ordered enum that prints as, say, `two pair`."""
    return _unpack(value)[0]


def hand_name(value: int) -> str:
    """A value from `evaluate` in words, such as `two pair, aces and kings, queen kicker`. No two share a name."""
    category, made, kickers = _unpack(value)
    return _FORMS[category][0].format(
        made=" and ".join(_PLURALS[rank] for rank in made),
        kickers="-".join(_RANK_WORDS[rank] for rank in kickers),
        top=made and _RANK_WORDS[made[0]],
        pair=kickers and _PLURALS[kickers[0]],
    )


def _unpack(value: int) -> tuple[Category, list[int], list[int]]:
    value = whole_number("a hand value", value, 1, (len(Category) << CATEGORY_SHIFT) - 1)
    category, made, kickers = Category(value >> CATEGORY_SHIFT), _ranks(value >> RANK_BITS), _ranks(value)
    if (len(made), len(kickers)) != _FORMS[category][1:] or set(made) & set(kickers):
        raise ValueError(f"{value} is not the value of a hand")
    return category, made, kickers


def _ranks(bits: int) -> list[int]:
    return [rank for rank in reversed(range(RANK_BITS)) if bits >> rank & 1]
