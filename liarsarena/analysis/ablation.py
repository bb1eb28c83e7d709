"""Differences between conditions that were played on the same deals."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd
from pydantic import TypeAdapter, ValidationError

from liarsarena.analysis.significance import Difference, paired_test
from liarsarena.core.checks import unknown
from liarsarena.core.settings import explain
from liarsarena.records.episode import Episode

PLAN = "ablation.manifest"
"""Beside the conditions' folders: how many episodes each is to play, by name, as JSON."""

_KEYS = ["condition", "player", "measure"]


def condition_of(episode: Episode) -> str:
    """The condition on record, or else the name of the run's folder."""
    return str(episode.header.tags.get("condition") or Path(episode.origin).absolute().parent.name)


def planned_episodes(episodes: Sequence[Episode]) -> int:
    """How many their runs set out to play. Where all that an ablation has played is here, that is its whole plan."""
    tags = {Path(one.origin).absolute().parent: one.header.tags for one in episodes if "planned" in one.header.tags}
    planned = {folder: tagged["planned"] for folder, tagged in tags.items()}
    for home in {folder.parent for folder, tagged in tags.items() if tagged.get("condition") == folder.name}:
        absent = {home / name: count for name, count in _plan(home / PLAN).items() if home / name not in tags}
        if not any(file.stat().st_size for folder in absent for file in folder.glob("episode-*")):
            planned |= absent
    return sum(planned.values())


def _plan(path: Path) -> dict[str, int]:
    try:
        return TypeAdapter(dict[str, int]).validate_json(path.read_bytes()) if path.exists() else {}
    except ValidationError as error:
        raise ValueError(f"{path} is damaged: {explain(error)}") from None


def differences(episodes: Sequence[Episode], results: pd.DataFrame, baseline: str | None = None) -> pd.DataFrame:
    """Each condition less its baseline, for each player and measure, on the deals that both have finished.

    `results` has an `episode`, `seat` and `player` in each row, and its other columns are the measures. The replays
    of a deal make one pair. Without a `baseline` each condition has the one on record, or else the first.
    """
    names = [condition_of(episode) for episode in episodes]
    if len(recorded := {name: one.header.tags.get("baseline") for name, one in zip(names, episodes, strict=True)}) < 2:
        raise ValueError("an ablation needs two conditions or more: load their folders together")
    fallback = None if any(recorded.values()) else names[0]
    baselines = {name: baseline or own or fallback for name, own in recorded.items()}
    about = pd.DataFrame({"condition": names, "deal": pd.array([one.header.seed for one in episodes], "Int64")})
    measures = results.columns.drop(["episode", "seat", "player"])
    results = results.join(about, on="episode").dropna(subset="deal")
    rows = []
    for condition, baseline in baselines.items():
        if baseline in (None, condition):
            continue
        if baseline not in recorded:
            raise ValueError(unknown("condition", str(baseline), recorded))
        sides = [results[results["condition"] == name] for name in (condition, baseline)]
        both = pd.merge(*sides, on=["player", "deal", "seat"], suffixes=("", " before"))
        if both.empty and not any(side.empty for side in sides):
            raise ValueError(f"{condition} and {baseline} have no player in the same seat on the same deal")
        for player, played in both.groupby("player"):
            for measure in measures:
                pairs = played.dropna(subset=[measure, f"{measure} before"]).groupby("deal")
                now, before = pairs[measure].mean(), pairs[f"{measure} before"].mean()
                rows.append(
                    (condition, player, measure, baseline, now.mean(), before.mean(), *paired_test(now, before))
                )
    columns = [*_KEYS, "baseline", "mean", "baseline_mean", *Difference._fields]
    return pd.DataFrame(rows, columns=columns).set_index(_KEYS)
