"""Agents to play against and to measure by."""
