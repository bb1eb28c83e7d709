"""Games set up at a chosen position."""

from collections import Counter
from pathlib import Path

from liarsarena.envs.magic.env import magic_v0
from liarsarena.envs.magic.ledger import Ledger

CARDS = Path(__file__).with_name("cards.json")
LIBRARY = ["Plains", "Island", "Swamp", "Mountain", "Forest", "Kiln Rat", "Soot Runner", "Canopy Weaver"] * 2
ME, OPPONENT = "player_0", "player_1"


def position(mine=(), hand=(), theirs=(), their_hand=(), graveyard=(), library=LIBRARY, **settings):
    """player_0 in its first main phase. Libraries are in the order given."""
    zones = [
        {"Battlefield": mine, "Hand": hand, "Graveyard": graveyard, "Library": library},
        {"Battlefield": theirs, "Hand": their_hand, "Graveyard": (), "Library": LIBRARY},
    ]
    decks = [dict(Counter(name for names in side.values() for name in names)) for side in zones]
    env = magic_v0(decks=decks, cards=CARDS, **settings)
    env.reset(seed=0, options={"first_player": 0})
    duel = env._duel
    while duel.step != "first main":
        duel.play(duel.question().options[0])
    state, ledger = duel._game.editable(), Ledger()
    for seat, (player, side) in enumerate(zip(state["players"], zones, strict=True)):
        left = player["library"] + player["hand"]
        player.update(library=[], hand=[])
        for zone, names in side.items():
            for name in names:
                number = next(number for number in left if state["objects"][str(number)]["name"] == name)
                left.remove(number)
                state["objects"][str(number)] = state["objects"][str(number)] | {"zone": zone}
                (state if zone == "Battlefield" else player)[zone.lower()].append(number)
                if zone != "Library":
                    ledger.issue(number, name)
        ledger.hidden.update(player["library"], player["hand"])
        ledger.seen[seat].update(player["hand"])
    duel._game.restore(state)
    duel._ledger, duel._question, duel._tables = ledger, None, {}
    env._log.events.clear()
    env._advance()
    return env


def find(env, name, *words):
    """The first listed move of this name whose label has these words, in this order."""
    for move in env.legal_moves():
        rest = move.label
        if move.name == name and all(word in rest and (rest := rest.partition(word)[2]) is not None for word in words):
            return move
    raise AssertionError(f"no {name} {words} among {[move.label for move in env.legal_moves()]}")


def do(env, name, *words):
    env.step(find(env, name, *words))


def offered(env, name):
    return [move for move in env.legal_moves() if move.name == name]


def settle(env):
    """Pass until the stack is empty."""
    while env.view(ME).table.stack and offered(env, "pass"):
        do(env, "pass")


def names(cards):
    return [card.name for card in cards]


def told(env, events=None, agent=ME):
    events = env.events(agent) if events is None else events
    return "\n".join(env.narrate(event, env.possible_agents) for event in events if event.kind not in env.asides)


def answers(env, is_open):
    """Each game that the listed moves lead to, at the first point where `is_open` no longer holds."""
    if not is_open(env):
        yield env
        return
    for move in env.legal_moves():
        if move.name != "undo":
            twin = env.clone()
            twin.step(move)
            yield from answers(twin, is_open)
