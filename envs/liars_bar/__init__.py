"""Liar's Bar: bluffing with cards, settled with a revolver."""
