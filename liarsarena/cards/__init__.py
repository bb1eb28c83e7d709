"""Card notation, the hand evaluator, ranges and equity. Importing this compiles nothing."""

from liarsarena.cards.evaluator import Category
from liarsarena.cards.hands import evaluate
from liarsarena.cards.names import hand_category, hand_name
from liarsarena.cards.notation import CARD_NAMES, format_cards, parse_cards
from liarsarena.cards.odds import Equity, equity
from liarsarena.cards.ranges import parse_range
from liarsarena.cards.spots import NO_CARD, Equities, equity_batch

__all__ = [
    "CARD_NAMES",
    "NO_CARD",
    "Category",
    "Equities",
    "Equity",
    "equity",
    "equity_batch",
    "evaluate",
    "format_cards",
    "hand_category",
    "hand_name",
    "parse_cards",
    "parse_range",
]
