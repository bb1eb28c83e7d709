"""Wrappers that work on every game."""

from liarsarena.core.agent import Notes
from liarsarena.wrappers.lifetime import Lifetime
from liarsarena.wrappers.memory import Memory
from liarsarena.wrappers.recorder import Recorder
from liarsarena.wrappers.single_seat import SingleSeat
from liarsarena.wrappers.text import TextEnv

__all__ = ["Lifetime", "Memory", "Notes", "Recorder", "SingleSeat", "TextEnv"]
