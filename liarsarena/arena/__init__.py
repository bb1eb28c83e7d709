"""Tournaments: a configuration goes in, and a folder of records comes out."""

import warnings
from os import PathLike
from typing import TYPE_CHECKING

from liarsarena.arena.ablation import Ablation
from liarsarena.arena.config import ArenaConfig, Config, parse_config
from liarsarena.arena.runner import Tournament
from liarsarena.llm.errors import BudgetSpent, Stopped

if TYPE_CHECKING:
    from liarsarena.analysis.run import Run

__all__ = ["Ablation", "ArenaConfig", "BudgetSpent", "Stopped", "Tournament", "run"]


def run(config: Config, out: str | PathLike[str] | None = None, *, ray: str | None = None) -> "Run":
    """Play or resume a tournament or an ablation in the folder `out`, and return its records.

    A spent budget gives a warning and the run so far. Any other stop raises Stopped. The same call resumes either.
    """
    from liarsarena.analysis.run import Run, load

    config = parse_config(config)
    tournament = (Ablation if config.conditions else Tournament)(config, out, ray=ray)
    try:
        tournament.play()
    except BudgetSpent as stop:
        warnings.warn(f"the run is unfinished: {stop}", stacklevel=2)
    return load(tournament.folder) if any(tournament.folder.rglob("episode-*")) else Run([])
