"""Episodes played in memory, for the tests of the analysis."""

import random

import liarsarena as la
from liarsarena.core.registry import make_agent
from liarsarena.records.episode import Episode, Header

DEMO = {"equity": "equity", "tight": "tight", "loose": "loose", "calling": "calling", "random": "random"}
DEMO |= {"equity-2": "equity", "tight-2": "tight"}


class Telling:
    """Wraps each answer in a Choice, so that the log has its decision event, as a record does."""

    def __init__(self, agent):
        self.agent = make_agent(agent, "poker") if isinstance(agent, str) else agent

    def act(self, decision):
        answer = self.agent.act(decision)
        return answer if isinstance(answer, la.Choice) else la.Choice(answer)


def sessions(field, count, seed=0, duplicate=False, **table):
    """Yield `count` poker sessions among `field`, a dict from name to agent, with the seats rotating."""
    env = la.poker_v0(num_players=len(field), **table)
    news, agents, names = env.follow(), {name: Telling(agent) for name, agent in field.items()}, list(field)
    for number in range(count):
        lap, shift = divmod(number, len(names))
        order = random.Random(f"{seed} {lap}").sample(names, len(names))
        order = order[shift:] + order[:shift]
        outcome = la.play(env, [agents[name] for name in order], seed * 10**7 + (lap if duplicate else number))
        header = Header(game="poker", episode=number, players=order, seed=env.episode_seed)
        yield Episode(header, list(news()), outcome, f"session {number}")


def hand(moves, hands, board="", scripted=False, **table):
    """One hand from given cards and moves, with the last seat on the button. It passes for a random deal."""
    env = la.poker_v0(**{"num_players": len(hands), "blinds": (5, 10), "max_hands": 1} | table)
    news, options = env.follow(), {"button": len(hands) - 1, "deals": [{"hands": hands, "board": board}]}
    env.reset(seed=0, options=options)
    for move in moves:
        name, *amount = move.split() if isinstance(move, str) else (None,)
        env.step(la.Choice(la.Move(name, *map(int, amount))) if name else move)
    header = Header(game="poker", players=list("abcdefghij"[: len(hands)]), options=options if scripted else {})
    return Episode(header, list(news()), env.outcome(), "a hand")
