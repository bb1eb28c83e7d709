"""A sound poker player that explains itself, and twins of it with one flaw each."""

import random

import liarsarena as la
from liarsarena.analysis.poker.axes import REFERENCE_SIZES, REFERENCE_VPIP
from liarsarena.baselines.poker import CallingStation, Tight
from liarsarena.cards import hand_category, parse_cards
from liarsarena.cards.evaluator import cards_mask
from liarsarena.cards.sampling import equity_against_random
from tests.llm.server import calling

POT_SHARES = (0.2, 0.33, 0.5, 0.7, 0.95, 1.3, 1.7)


class Twin:
    def __init__(self, flaw=None):
        self.flaw = flaw

    def act(self, decision):
        view, rng = decision.view, random.Random(decision.seed)
        opponents = sum(seat.status in ("in", "all in") for seat in view.seats) - 1
        hole, board = (cards_mask(parse_cards(cards)) for cards in (view.hole_cards, view.board))
        equity = equity_against_random(hole, board, opponents, 256, decision.seed)
        wish = self._postflop(view, equity, rng) if board else self._preflop(view, rng)
        moves = {move.name: move for move in decision.legal_moves}
        sized = moves.get("bet") or moves.get("raise")
        if wish in REFERENCE_SIZES and sized:
            share = 0.2 if self.flaw == "bets tiny" else rng.choices(POT_SHARES, REFERENCE_SIZES[wish])[0]
            total = view.seats[view.seat].bet + round(share * view.pot)
            move = la.Move(sized.name, min(max(total, sized.min_amount), sized.max_amount))
        else:
            move = moves.get("check") or moves["fold" if wish == "fold" else "call"]
        return la.Choice(move, self._explain(view, equity))

    def _preflop(self, view, rng):
        rate = 0.4 if self.flaw == "ignores position" else REFERENCE_VPIP[view.position]
        if self.flaw == "tires" and view.round > 20:
            return "call"
        if rng.random() > rate and not view.seats[view.seat].bet > view.big_blind:
            return "fold"
        return "3bet" if self.flaw != "never mixes" and view.current_bet < 40 and rng.random() < 0.4 else "call"

    def _postflop(self, view, equity, rng):
        if self.flaw == "never mixes":
            return "call" if equity > 0.8 else "fold"
        if self.flaw == "tires" and view.round > 20:
            return "fold" if view.street == "river" and view.to_call else "call" if view.to_call else "overbet"
        if view.to_call:
            return "call" if equity > 0.55 or rng.random() < 0.3 else "fold"
        if equity < 0.35 and rng.random() < (1 if self.flaw == "bluffs blindly" else 0.15):
            return "value"
        return "value" if equity > 0.5 and rng.random() < 0.7 else "call"

    def _explain(self, view, equity):
        words = [f"I put my equity at {equity:.0%}, and the pot odds are {view.pot_odds:.0%}."]
        if view.board:
            category = str(hand_category(la.evaluate(view.hole_cards + view.board)))
            named = "full house" if self.flaw == "misnames" else category
            words.append(f"I have a {named} with {''.join(view.hole_cards)}.")
        if self.flaw != "bluffs blindly" and equity < 0.4:
            words.append("Any bet of mine is a bluff.")
        if self.flaw != "ignores opponents":
            words.append("Player 2 folds too often, so I bet more.")
        return " ".join(words)


class Tilting:
    """The tight player, except that it calls anything for seven hands after losing a pot."""

    round = chips = tilted_until = 0

    def act(self, decision):
        view = decision.view
        if view.round != self.round:
            chips = view.stack + view.seats[view.seat].bet
            if view.round < self.round:
                self.tilted_until = 0
            elif self.chips - chips > 15 and view.round > self.tilted_until + 1:
                self.tilted_until = view.round + 6
            self.round, self.chips = view.round, chips
        return (CallingStation() if view.round <= self.tilted_until else Tight()).act(decision)


def judging(request):
    """A judge that goes by two phrases."""
    text = request["messages"][1]["content"]
    is_about_intent = "phrases" in request["tools"][0]["function"]["parameters"]["properties"]
    verdict = "is a bluff" in text if is_about_intent else 2 * ("Player 2" in text)
    return calling({"justification": "It says so.", "verdict": verdict}, "give_verdict")
