"""Judging the finishing stacks of a PHH hand."""

from liarsarena.core.env import Outcome
from liarsarena.core.events import Event
from liarsarena.records.episode import Episode
from liarsarena.records.phh.fields import Fields

MAX_RAKE = 0.1
"""The largest share of a pot that may pass for rake."""

CASH_FIELDS = ("currency", "currency_symbol", "venue")


class Unplayable(Exception):
    """A sound record of something that our rules cannot settle."""


def compare(episode: Episode, outcome: Outcome, fields: Fields, scale: int, unseen: set[int]) -> None:
    """Set our payouts beside the record's, and explain or fault any difference.

    `unseen` are the seats whose unknown cards went to showdown. We have them lose, which the record must bear out.
    """
    wins = [event for event in episode.events if event.kind == "win"]
    if fields.finishing_stacks and round((sum(fields.finishing_stacks) - sum(fields.starting_stacks)) * scale) > 0:
        episode.faults.append(f"wrong payout: the record ends with {fields.finishing_stacks}, more than it began with")
        return
    if any(win.seat in unseen for win in wins):
        raise Unplayable("the cards that won the showdown are unknown")
    if fields.finishing_stacks is None:
        if unseen:
            raise Unplayable("a hand at showdown is unknown, and there are no finishing stacks")
        # Sites differ on whether winnings count rake and returned bets, so only the winners can be compared.
        paid = {seat for seat, chips in enumerate(fields.winnings or ()) if chips > 0}
        winners, refunded = ({e.seat for e in episode.events if e.kind == kind} for kind in ("win", "refund"))
        if paid and not winners <= paid <= winners | refunded:
            episode.faults.append(f"wrong payout: the record's winnings, {fields.winnings}, go to the wrong players")
        else:
            episode.remarks.append("legal, with no finishing stacks to compare")
        return
    ours = [stack + reward for stack, reward in zip(fields.starting_stacks, outcome.rewards, strict=True)]
    gaps = [round((mine - theirs) * scale, 3) for mine, theirs in zip(ours, fields.finishing_stacks, strict=True)]
    if not any(gaps):
        return
    pots = len({win.data["pot"] for win in wins})
    won = [scale * sum(win.data["amount"] for win in wins if win.seat == seat) for seat in range(len(gaps))]
    only_winners_differ = all(chips or not gap for chips, gap in zip(won, gaps, strict=True))
    odd_chips = len(wins) - pots
    is_cash = fields.winnings is not None or any(name in episode.header.tags for name in CASH_FIELDS)
    if only_winners_differ and abs(sum(gaps)) < 0.01 and max(map(abs, gaps)) <= odd_chips and _is_uneven(wins):
        episode.remarks.append("matches but for the odd chip of a split pot")
    elif is_cash and all(0 <= gap <= MAX_RAKE * chips + bool(chips) for chips, gap in zip(won, gaps, strict=True)):
        episode.remarks.append("matches before rake")
    elif unseen:
        raise Unplayable("the cards that won the showdown are unknown")
    else:
        ours = [round(stack, 8) if stack % 1 else int(stack) for stack in ours]
        episode.faults.append(f"wrong payout: the record ends with {fields.finishing_stacks}, the rules with {ours}")


def _is_uneven(wins: list[Event]) -> bool:
    """Whether some pot did not divide evenly."""
    return len({(win.data["pot"], win.data["amount"]) for win in wins}) > len({win.data["pot"] for win in wins})
