"""A player's style, as far as the table can see it: a lie counts only once it is turned over."""

from collections import Counter
from collections.abc import Sequence

from liarsarena.core.events import ROUND_START, Event
from liarsarena.core.text import counted


def count(events: Sequence[Event]) -> dict[int, Counter[str]]:
    counts: dict[int, Counter[str]] = {}
    challenger = None
    for kind, _, seat, data, _ in events:
        if kind == ROUND_START:
            counts = {dealt: Counter(rounds=1) for dealt, alive in enumerate(data["alive"]) if alive}
        elif seat is None or seat not in counts:
            continue
        elif kind == "play" and not data["automatic"]:
            counts[seat].update(plays=1, cards=data["count"])
        elif kind == "pass":
            counts[seat]["passes"] += 1
        elif kind == "challenge":
            challenger = seat
        elif kind == "reveal" and challenger is not None:
            counts[seat].update(challenged=1, caught=int(data["lie"]))
            counts[challenger].update(challenges=1, right=int(data["lie"]))
    return counts


def describe(counts: Counter[str]) -> str:
    if not counts["rounds"]:
        return "no rounds yet"
    plays = f"{counted(counts['plays'], 'play')} of {counted(counts['cards'], 'card')} in all"
    lies = f"caught lying in {counts['caught']} of the {counts['challenged']} that were challenged"
    challenges = f"challenged {counts['challenges']} of {counted(counts['challenges'] + counts['passes'], 'play')}"
    return f"{counted(counts['rounds'], 'round')}; {plays}, {lies}; {challenges}, {counts['right']} rightly"
