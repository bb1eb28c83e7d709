"""Tournaments: a configuration goes in, and a folder of records comes out."""

from liarsarena.arena.config import ArenaConfig
from liarsarena.arena.runner import Tournament, run
from liarsarena.llm.errors import BudgetSpent, Stopped

__all__ = ["ArenaConfig", "BudgetSpent", "Stopped", "Tournament", "run"]
