"""Random games between real decks."""

import random

from liarsarena.envs.magic.env import magic_v0

CARDS = "magic/AtomicCards.derived.json.gz"
IDLE = {"pass", "wait", "pass_until", "mana", "done", "mulligan"}
UNPARSED = {
    "legacy-doomsday": "Tamiyo, Inquisitive Student",
    "legacy-ocelot-pride-midrange": "Amped Raptor",
    "legacy-painter": "Planar Nexus",
    "modern-domain-zoo": "Scion of Draco",
    "modern-eldrazi-tron": "Urza's Mine",
}


def real_game(data, index):
    """An env for one pairing. The first 380 take each of the 20 decks against each other one, in both seats."""
    decks = [path for path in sorted(data("magic/decks").iterdir()) if path.stem not in UNPARSED]
    lap, first = divmod(index, len(decks))
    second = (first + 1 + (7 * lap + 3 * first) % (len(decks) - 1)) % len(decks)
    return magic_v0(decks=[decks[first], decks[second]], cards=data(CARDS))


def random_move(env, rng):
    """Any listed move may be taken, but doing something is likelier."""
    moves = env.legal_moves()
    return rng.choices(moves, [0.1 if move.name in IDLE else 1 for move in moves])[0]


def play_at_random(env, seed):
    """Returns all events."""
    rng, news = random.Random(seed), env.follow()
    env.reset(seed=seed)
    while not env.is_over:
        env.step(random_move(env, rng))
    env.last()
    return news()
