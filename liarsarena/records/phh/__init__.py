"""Poker Hand History (PHH) files: TOML, with one hand in a `.phh` and one table for each hand in a `.phhs`."""
