"""Wrappers that work on every game."""

from liarsarena.wrappers.recorder import Recorder

__all__ = ["Recorder"]
