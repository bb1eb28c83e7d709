"""Magic: The Gathering for two players, on the phase rules engine."""
