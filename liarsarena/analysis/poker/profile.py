"""The nine axes for every player, with their parts, and their mean."""

from collections.abc import Callable, Sequence
from functools import partial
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

_SEAT_IN_HAND = ["episode", "round", "seat"]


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
    with np.errstate(divide="ignore", invalid="ignore"):  # A share of nothing is missing.
        field = _evidence(hands, turns, fill == "paper", players)
        largest_drift = np.nan_to_num([trends.drift(player) for player in field.values()]).max(initial=0)
        measures: list[Callable[[Evidence], Score]] = [
            *(axes.bet_sizing, axes.bluffing, axes.opponent_reading),
            *(trends.composure, partial(trends.adaptability, largest_drift=largest_drift), axes.prediction_accuracy),
            *(axes.strategic_mixing, axes.factual_accuracy, axes.positional_awareness),
        ]
        scores = {
            name: {axis: measure(player) for axis, measure in zip(AXES, measures, strict=True)}
            for name, player in field.items()
        }
    defaults = turns[turns["source"] == "default"].groupby("player").size()
    return Profile(_summary(field, scores, defaults), _axes(field, scores), _parts(field, scores))


def own_turns(turns: pd.DataFrame) -> pd.DataFrame:
    """The turns that count: no defaults, and no equity for a player whose cards are known in some hands only.

    Cards get shown when a bet is called, so those hands would give no bluff a chance.
    """
    is_hidden = turns["equity"].isna().groupby(turns["player"]).transform("any").astype(bool)
    bet_type = turns["bet_type"].mask(is_hidden & (turns["bet_type"] == "value"), "")
    return turns.assign(equity=turns["equity"].mask(is_hidden), bet_type=bet_type)[turns["source"] != "default"]


def _evidence(
    hands: pd.DataFrame, turns: pd.DataFrame, fills: bool, players: Sequence[str] | None
) -> dict[str, Evidence]:
    known = sorted(hands["player"].unique())
    chosen = known if players is None else players
    for name in set(chosen) - set(known):
        raise ValueError(unknown("player", name, known))
    own = own_turns(turns)
    own = own.join(checked_claims(own))
    counts = own[_SEAT_IN_HAND].assign(
        turns=1, faced_bets=own["to_call"] > 0, folds=(own["kind"] == "fold") & (own["to_call"] > 0)
    )
    largest_bets = own[own["added"] > 0].sort_values("added", kind="stable").drop_duplicates(_SEAT_IN_HAND, keep="last")
    spoiled = turns.loc[turns["source"] == "default", _SEAT_IN_HAND].drop_duplicates()
    hands = (
        hands.join(counts.groupby(_SEAT_IN_HAND).sum(), on=_SEAT_IN_HAND)
        .merge(largest_bets[[*_SEAT_IN_HAND, "equity", "added"]], how="left", on=_SEAT_IN_HAND)
        .merge(spoiled.assign(spoiled=1), how="left", on=_SEAT_IN_HAND)
    )
    hands = hands.assign(invested=hands["added"].notna())[hands["spoiled"].isna()]
    hand_rows, turn_rows = hands.groupby("player").indices, own.groupby("player").indices
    return {
        name: Evidence(hands.take(hand_rows.get(name, [])), own.take(turn_rows.get(name, [])), fills) for name in chosen
    }


def _summary(field: dict[str, Evidence], scores: dict[str, dict[str, Score]], defaults: pd.Series) -> pd.DataFrame:
    shared = [axis for axis in AXES if not any(np.isnan(score[axis].value[0]) for score in scores.values())]
    rows = []
    for name, player in field.items():
        mean = np.mean([scores[name][axis].value for axis in shared] or [player.constant(np.nan)], axis=0)
        figures = *(score.value[0] for score in scores[name].values()), mean[0], *player.interval(mean)
        rows.append((name, *figures, len(shared), len(player.turns), defaults.get(name, 0)))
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
