"""Hold'em in depth: statistics, luck and the nine-axis profile."""
