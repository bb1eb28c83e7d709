"""What each player cost, and how often it failed to choose."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import pandas as pd

from liarsarena.core.events import DECISION, REFLECTION
from liarsarena.core.forms import as_call
from liarsarena.records.episode import Episode

_SUMS = ("input_tokens", "output_tokens", "cost")
_COLUMNS = ["decisions", "forced", "defaults", "default_rate", "calls", "rejected", "look_ups", "outages", *_SUMS]


def usage_table(episodes: Sequence[Episode]) -> pd.DataFrame:
    """A row for each player, over its decisions and reflections. `latency` is the mean of a call, in seconds.

    Tokens and cost are missing for a player that made no calls, or if any of its calls lacks them. The rate of
    defaults leaves out forced moves.
    """
    totals: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    sources: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for episode in episodes:
        names = episode.header.players
        for kind, _, seat, data, _ in episode.events:
            if kind not in (DECISION, REFLECTION) or seat is None:
                continue
            if kind == DECISION:
                sources[names[seat]][data["source"]] += 1
            total = totals[names[seat]]
            for call in (entry for entry in map(as_call, data.get("trace", ())) if "latency" in entry):
                total["calls"] += 1
                total["rejected"] += "rejected" in call
                for name in ("look_ups", "outages"):
                    total[name] += len(call.get(name, ()))
                for name in (*_SUMS, "latency"):
                    total[name] += float("nan") if call.get(name) is None else call[name]
    rows = {}
    for player in dict.fromkeys(player for episode in episodes for player in episode.header.players):
        total, made = totals[player], sources[player]
        asked, calls = made["agent"] + made["default"], int(total["calls"])
        rows[player] = [
            *(made.total(), made["forced"], made["default"], made["default"] / asked if asked else None),
            *(calls, *(int(total[name]) for name in ("rejected", "look_ups", "outages"))),
            *(total[name] if calls else None for name in _SUMS),
            total["latency"] / calls if calls else None,
        ]
    table = pd.DataFrame(rows.values(), pd.Index(rows, name="player"), [*_COLUMNS, "latency"])
    return table.astype(dict.fromkeys(("default_rate", *_SUMS, "latency"), float))
