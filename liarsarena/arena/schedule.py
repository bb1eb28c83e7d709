"""Who sits where, on which deal."""

import random
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, count, islice, permutations
from math import perm
from typing import NamedTuple

from liarsarena.core.seeds import derive_seed

CANDIDATES = 64


class Fixture(NamedTuple):
    """One episode of a tournament."""

    episode: int
    deal: int
    """Replays of a deal share this number, and the seed."""
    rotation: int
    """Which replay of its deal it is."""
    seed: int
    players: tuple[int, ...]
    """By seat, as indices into the configuration's players."""


def schedule(players: int, seats: int, episodes: int, seed: int, duplicate: bool = False) -> list[Fixture]:
    """At least `episodes` fixtures. Duplicate sets and a round robin's laps are whole, so all play equally often."""
    replays, lap = seats if duplicate else 1, players if players > seats else 1
    deals = -(-episodes // (replays * lap)) * lap
    return [
        Fixture(deal * replays + turn, deal, turn, derive_seed(seed, "episode", deal), table[turn:] + table[:turn])
        for deal, table in enumerate(islice(_tables(players, seats, seed, duplicate), deals))
        for turn in range(replays)
    ]


def _tables(players: int, seats: int, seed: int, duplicate: bool) -> Iterator[tuple[int, ...]]:
    """Laps, in each of which everybody takes every seat once. A duplicate set at one table is a lap in itself."""
    if players == seats:
        for lap in count():
            order = tuple(random.Random(derive_seed(seed, "seating", lap)).sample(range(players), players))
            yield from (order[shift:] + order[:shift] for shift in range(1 if duplicate else players))
    rng = random.Random(derive_seed(seed, "seating"))
    ring = rng.sample(range(players), players)
    for pattern in _patterns(players, seats, rng):
        yield from (tuple(ring[(place + shift) % players] for place in pattern) for shift in range(players))


def _patterns(players: int, seats: int, rng: random.Random) -> Iterator[tuple[int, ...]]:
    """Places on a ring of all the players. Turned once round, a pattern makes two players meet as often as it holds
    the gap between them, so each new pattern is the candidate that best evens out the gaps so far."""
    gaps: Counter[int] = Counter()

    def gaps_of(pattern: tuple[int, ...]) -> Counter[int]:
        return Counter((second - first) % players for first, second in combinations(pattern, 2))

    def unevenness(pattern: tuple[int, ...]) -> tuple[int, int]:
        after = gaps + gaps_of(pattern)
        meetings = sum((after[gap] + after[players - gap]) ** 2 for gap in range(1, players))
        return meetings, sum(times**2 for times in after.values())  # Then, who sits before whom.

    while True:
        if perm(players - 1, seats - 1) <= CANDIDATES:
            candidates = list(permutations(range(1, players), seats - 1))
        else:
            candidates = [tuple(rng.sample(range(1, players), seats - 1)) for _ in range(CANDIDATES)]
        best = min(((0, *rest) for rest in candidates), key=unevenness)
        gaps += gaps_of(best)
        yield best
