"""Tournaments: a configuration goes in, and a folder of records comes out."""

from liarsarena.arena.config import ArenaConfig
from liarsarena.arena.runner import run

__all__ = ["ArenaConfig", "run"]
