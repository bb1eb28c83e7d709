"""Liar's Bar's scripted agents, and the exact solution of its two-player game."""
