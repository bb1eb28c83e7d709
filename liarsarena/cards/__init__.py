"""Card notation, the hand evaluator, ranges and equity. Importing this compiles nothing."""

from liarsarena.cards.evaluator import Category
from liarsarena.cards.hands import evaluate
from liarsarena.cards.names import hand_category, hand_name
from liarsarena.cards.notation import CARD_NAMES, format_cards, parse_cards

__all__ = ["CARD_NAMES", "Category", "evaluate", "format_cards", "hand_category", "hand_name", "parse_cards"]
