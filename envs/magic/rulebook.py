"""The rules of a game of Magic in brief, for a reader who has only them and the cards to go by."""

from liarsarena.core.text import printable
from liarsarena.envs.magic.settings import MagicSettings

_PLAY = """\
Game: Magic: The Gathering for two players. Each starts with 20 life and seven cards. You lose at 0 life or less, \
with ten poison counters, or when you must draw from an empty library. Aim to win.

Mulligans: you may shuffle your opening hand away and draw seven again. When you keep, put one card on the bottom of \
your library for each mulligan taken.

Turn: untap, upkeep, draw (not in the game's first turn), first main phase, combat, second main phase, end, and \
cleanup, where you discard down to seven cards and damage wears off. You may play one land in each of your turns. \
Lands, and all spells but instants and those with flash, are played in your own main phases with the stack empty.

Mana: tap lands to pay for spells. {W}, {U}, {B}, {R} and {G} are the five colours, a number is that much mana of \
any kind, and {T} means tapping the permanent itself. Unspent mana is lost as each step ends.

Stack: a spell or ability waits on the stack, and both players may respond. When both pass priority in a row, the \
top object resolves, or the step ends if there is none.

Combat: your untapped creatures may attack, which taps them, if you have controlled them since your turn began. \
Until then they are summoning sick, and cannot pay {T} either. Each untapped creature of the defender, summoning sick \
or not, may block one attacker, and several may block the same one. Creatures deal damage equal to their power, all at \
once, and die from damage equal to their toughness. An unblocked attacker deals its damage to the player.

Keywords: flying (blocked only by flying or reach), first strike (deals damage first), double strike (first and \
again), deathtouch (any damage kills), trample (damage beyond lethal goes to the player), lifelink (its damage gains \
you life), vigilance (attacks without tapping), haste (may attack at once), menace (blocked only by two or more), \
defender (cannot attack), hexproof (opponents cannot target it), indestructible (survives damage and "destroy"), \
prowess (+1/+1 for the turn when you cast a noncreature spell). To scry N is to look at your top N cards and put any \
on the bottom.

Moves: each object has an id such as @12, and gets a new one when it changes zone or is shown from a hand. Of like \
cards in a hand, one is listed. A large choice is made a step at a time and ends with `done`. A step with one option \
is taken for you. Your opponent cannot tell that from a choice. `wait` and `pass_until` only pass priority, so you \
are still asked to attack and block. In your main phase they give up the rest of it: to let your own spell resolve, \
`pass`."""


def rulebook(settings: MagicSettings) -> str:
    """One paragraph for each topic. Both deck lists are open."""
    decks = (
        printable(f"Deck {deck.name}: {', '.join(f'{count} {name}' for name, count in deck.cards.items())}.")
        for deck in settings.decks
    )
    limit = f"Limit: the game stops without a result after turn {settings.max_turns}."
    return "\n\n".join([_PLAY, limit, *dict.fromkeys(decks)])
