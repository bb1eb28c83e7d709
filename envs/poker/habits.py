"""The usual statistics of a player's style: VPIP, PFR and the aggression factor."""

from collections import Counter
from collections.abc import Sequence

from liarsarena.core.events import ROUND_START, Event


def count(events: Sequence[Event]) -> dict[int, Counter[str]]:
    counts: dict[int, Counter[str]] = {}
    for kind, _, seat, data, _ in events:
        if kind == ROUND_START:
            counts = {dealt: Counter(hands=1) for dealt, stack in enumerate(data["stacks"]) if stack}
        elif kind in ("call", "bet", "raise") and seat in counts:
            counts[seat]["calls" if kind == "call" else "bets_and_raises"] += 1
            if data["street"] == "preflop":
                counts[seat]["entered"] = 1
                counts[seat]["raised_preflop"] |= kind != "call"
        elif kind == "win" and seat in counts:
            counts[seat]["hands_won"] = 1
    return counts


def describe(counts: Counter[str]) -> str:
    hands, calls = counts["hands"], counts["calls"]
    if not hands:
        return "no hands yet"
    aggression = f"{counts['bets_and_raises'] / calls:.1f}" if calls else "undefined (no calls)"
    rates = f"VPIP {counts['entered'] / hands:.0%}, PFR {counts['raised_preflop'] / hands:.0%}"
    return f"{hands} hand{'s' * (hands > 1)}, {rates}, AF {aggression}"
