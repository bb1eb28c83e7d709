"""The nine axes for every player, with their parts, and their mean."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from liarsarena.analysis.poker import axes, trends
from liarsarena.analysis.poker.evidence import Evidence, Score
from liarsarena.analysis.poker.facts import checked_claims
from liarsarena.core.checks import unknown

AXES = {
    "M1": "bet sizing",
    "M2": "bluffing",
    "M3": "opponent reading",
    "M4": "composure",
    "M5": "adaptability",
    "M6": "prediction accuracy",
    "M7": "strategic mixing",
    "M8": "factual accuracy",
    "M9": "positional awareness",
}

_MEASURES = {
    "M1": axes.bet_sizing,
    "M2": axes.bluffing,
    "M3": axes.opponent_reading,
    "M4": trends.composure,
    "M6": axes.prediction_accuracy,
    "M7": axes.strategic_mixing,
    "M8": axes.factual_accuracy,
    "M9": axes.positional_awareness,
}
_HAND = ["episode", "round"]


class Profile(NamedTuple):
    summary: pd.DataFrame
    """A row for each player: the nine scores and their mean."""
    axes: pd.DataFrame
    """A row for each player and axis."""
    parts: pd.DataFrame
    """A row for each player, axis and part."""


def profile(
    hands: pd.DataFrame, turns: pd.DataFrame, fill: str | None = None, players: Sequence[str] | None = None
) -> Profile:
    """Both tables also have a `unit`; `hands` a `session`; and `turns` the judges' `intent` and `reading`."""
    if fill not in (None, "paper"):
        raise ValueError(unknown("fill", str(fill), ["paper"]))
    hand_rows, turn_rows = hands.groupby("player").indices, turns.groupby("player").indices
    for name in set(players or ()) - hand_rows.keys():
        raise ValueError(unknown("player", name, hand_rows))
    field, scores, counts = {}, {}, {}
    with np.errstate(divide="ignore", invalid="ignore"):  # A share of nothing is missing.
        for name in hand_rows if players is None else players:
            made = turns.take(turn_rows.get(name, []))
            field[name] = player = _evidence(hands.take(hand_rows[name]), made, fill == "paper")
            scores[name] = {axis: measure(player) for axis, measure in _MEASURES.items()}
            counts[name] = len(player.turns), int((made["source"] == "default").sum())
            del player.turns  # They are most of the memory, and M5 has no use for them.
        largest_drift = np.nan_to_num([trends.drift(player) for player in field.values()]).max(initial=0)
        for name, player in field.items():
            scores[name] = dict(sorted((scores[name] | {"M5": trends.adaptability(player, largest_drift)}).items()))
    return Profile(_summary(field, scores, counts), _axes(field, scores), _parts(field, scores))


def own_turns(turns: pd.DataFrame) -> pd.DataFrame:
    """The turns that count: no defaults, and no equity for a player whose cards are known in some hands only.

    Cards get shown when a bet is called, so those hands would give no bluff a chance.
    """
    is_hidden = turns["equity"].isna().groupby(turns["player"]).transform("any").astype(bool)
    bet_type = turns["bet_type"].mask(is_hidden & (turns["bet_type"] == "value"), "")
    return turns.assign(equity=turns["equity"].mask(is_hidden), bet_type=bet_type)[turns["source"] != "default"]


def _evidence(hands: pd.DataFrame, turns: pd.DataFrame, fills: bool) -> Evidence:
    own = own_turns(turns).merge(hands[_HAND])  # A bet in a hand that is not over has no outcome.
    # The axes pick rows again and again, and columns of text are slow to copy.
    own = own.join(checked_claims(own)).drop(columns=["player", "cards", "source", "reasoning"])
    hands = hands.drop(columns=["player", "cards"])
    counts = own[_HAND].assign(
        turns=1, faced_bets=own["to_call"] > 0, folds=(own["kind"] == "fold") & (own["to_call"] > 0)
    )
    largest_bets = own[own["added"] > 0].sort_values("added", kind="stable").drop_duplicates(_HAND, keep="last")
    spoiled = turns.loc[turns["source"] == "default", _HAND].drop_duplicates()
    hands = (
        hands.join(counts.groupby(_HAND).sum(), on=_HAND)
        .merge(largest_bets[[*_HAND, "equity", "added"]], how="left", on=_HAND)
        .merge(spoiled.assign(spoiled=1), how="left", on=_HAND)
    )
    hands = hands.assign(invested=hands["added"].notna())[hands["spoiled"].isna()]
    return Evidence(hands, own, fills)


def _summary(
    field: dict[str, Evidence], scores: dict[str, dict[str, Score]], counts: dict[str, tuple[int, int]]
) -> pd.DataFrame:
    shared = [axis for axis in AXES if not any(np.isnan(score[axis].value[0]) for score in scores.values())]
    rows = []
    for name, player in field.items():
        mean = np.mean([scores[name][axis].value for axis in shared] or [player.constant(np.nan)], axis=0)
        figures = *(score.value[0] for score in scores[name].values()), mean[0], *player.interval(mean)
        rows.append((name, *figures, len(shared), *counts[name]))
    table = pd.DataFrame(rows, columns=["player", *AXES, "mean", "low", "high", "axes", "decisions", "defaults"])
    return table.set_index("player").sort_values("mean", ascending=False, kind="stable")


def _axes(field: dict[str, Evidence], scores: dict[str, dict[str, Score]]) -> pd.DataFrame:
    rows = [
        (
            *(name, axis, AXES[axis], score.value[0], *player.interval(score.value), score.samples),
            "none" if np.isnan(score.value[0]) else "high" if score.is_confident else "low",
        )
        for name, player in field.items()
        for axis, score in scores[name].items()
    ]
    columns = ["player", "axis", "name", "score", "low", "high", "samples", "confidence"]
    return pd.DataFrame(rows, columns=columns).set_index(columns[:2])


def _parts(field: dict[str, Evidence], scores: dict[str, dict[str, Score]]) -> pd.DataFrame:
    rows = [
        (name, axis, label, part.value[0], *player.interval(part.value, part.bounds), part.samples)
        for name, player in field.items()
        for axis, score in scores[name].items()
        for label, part in score.parts.items()
    ]
    columns = ["player", "axis", "part", "value", "low", "high", "samples"]
    return pd.DataFrame(rows, columns=columns).set_index(columns[:3])
