"""Settings at which the tests that run over every game play Liar's Bar."""

TABLES = [
    {"num_players": 2},
    {"num_players": 3, "max_rounds": 3},
    {"num_players": 2, "last_must_challenge": True},
]
