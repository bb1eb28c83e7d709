"""Settings at which the tests that run over every game play Magic."""

TABLES = [{"decks": ["orchard", "storms"], "max_turns": 6}]
