"""Checks each piece of reasoning against the cards and the pot."""

from typing import Any

import pandas as pd

from liarsarena.analysis.poker import claims
from liarsarena.cards import Category, evaluate, hand_category, parse_cards
from liarsarena.envs.poker.events import UNKNOWN_CARD

POT_ODDS_TOLERANCE = 0.05
CHECKS = ["hand_right", "equity_error", "concepts", "pot_odds_right", "card_invented", "draw_right"]

_NINE, _QUEEN = 7, 10
_STRAIGHTS = [{(low + step) % 13 for step in range(5)} for low in range(-1, 9)]

Cards = tuple[int, ...]


def checked_claims(turns: pd.DataFrame) -> pd.DataFrame:
    """The `CHECKS` for each turn, missing where its text makes no such claim."""
    written = turns[turns["reasoning"].str.strip() != ""]
    rows = [_check(turn) for turn in written.itertuples()] if len(written) else []
    return pd.DataFrame(rows, written.index, CHECKS, dtype=float).reindex(turns.index)


def hand_names(hole: Cards, board: Cards) -> set[Category]:
    """The hand's category, and what players call it when they leave the board's own pairs aside."""
    category = hand_category(evaluate(hole + board))
    if category not in (Category.PAIR, Category.TWO_PAIR):
        return {category}
    ranks = [card >> 2 for card in hole + board]
    return {category, Category(sum(ranks.count(rank) > 1 for rank in set(ranks[:2])))}


def draws(hole: Cards, board: Cards) -> set[str]:
    """The draws that use a hole card. A straight that two ranks complete counts as open-ended."""
    suited = {sum(card & 3 == own & 3 for card in hole + board) for own in hole}
    ranks, shared = {card >> 2 for card in hole + board}, {card >> 2 for card in board}
    gaps = [straight - ranks for straight in _STRAIGHTS if straight & ranks - shared]
    outs = len({rank for gap in gaps if len(gap) == 1 for rank in gap}) if all(gaps) else 0
    is_flop = len(board) == 3
    held = {
        "flush": 4 in suited,
        "straight": outs > 0,
        "open_ended": outs > 1,
        "gutshot": outs == 1,
        "backdoor_flush": is_flop and 3 in suited,
        "backdoor_straight": is_flop and any(len(gap) == 2 for gap in gaps),
    }
    return {name for name, is_held in held.items() if is_held}


def suits_a_bluff(board_text: str) -> bool:
    """Whether the board has a queen or better, three of a suit, a pair, or nothing above a nine."""
    board = parse_cards(board_text)
    ranks, suits = [card >> 2 for card in board], [card & 3 for card in board]
    return not _NINE < max(ranks) < _QUEEN or max(map(suits.count, suits)) >= 3 or len(set(ranks)) < len(ranks)


def _check(turn: Any) -> dict[str, float]:
    text = turn.reasoning.replace("*", "")  # Markdown's emphasis splits a phrase.
    found: dict[str, float] = {"concepts": claims.uses_concepts(text)}
    if (equity := claims.equity_claim(text)) is not None:
        found["equity_error"] = abs(equity - turn.equity)
    if turn.kind in ("call", "fold") and turn.to_call and (odds := claims.pot_odds_claim(text)) is not None:
        truths = turn.pot_odds, turn.to_call / (turn.pot + turn.to_call)
        found["pot_odds_right"] = any(round(abs(odds - truth), 9) <= POT_ODDS_TOLERANCE for truth in truths)
    if turn.board and UNKNOWN_CARD not in turn.cards:
        hole, board = parse_cards(turn.cards), parse_cards(turn.board)
        if (category := claims.hand_claim(text)) is not None:
            found["hand_right"] = category in hand_names(hole, board)
        if cards := claims.card_claims(text):
            found["card_invented"] = not cards <= {*hole, *board}
        if turn.street != "river" and (claimed := claims.draw_claims(text)):
            found["draw_right"] = claimed <= draws(hole, board)
    return found
