"""Settings at which the tests that run over every game play hold'em."""

TABLES = [
    {"num_players": 2, "stacks": 200, "blinds": (1, 2), "max_hands": 1},
    {"num_players": 10, "stacks": 60, "blinds": (1, 2), "ante": 1, "max_hands": 4},
    {"stacks": [3, 40, 17, 400], "blinds": [(1, 2), (5, 10, 10)], "hands_per_level": 2, "big_blind_ante": True},
    {"num_players": 6, "cash": True, "max_hands": 3, "bet_sizes": [1.0]},
    {"num_players": 3, "stacks": 10**12, "blinds": (0, 1), "bet_sizes": [], "max_hands": 2},
]
