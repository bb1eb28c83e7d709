"""The rules of Liar's Bar in words, for a reader who has only them to go by."""

from liarsarena.core.text import counted
from liarsarena.envs.liars_bar.settings import LiarsBarSettings

_PLAY = """\
Cards: the deck has 20 cards: 6 Q, 6 K, 6 A and 2 Joker. Each round it is shuffled, every living player is dealt 5 \
cards, and a target is drawn from Q, K and A. A card is true if it is the target or a Joker, and otherwise false.

Playing: on your turn you put down 1 to 3 cards, face down, and so claim that all of them are true. You may lie. With \
any move you may say or act out one line, which everybody sees.

Challenging: the next living player clockwise who holds cards either challenges that play, or passes and then makes \
the next play. A challenge turns over that play alone. If any of its cards is false, its player shoots. If all are \
true, the challenger shoots. Either way the round ends. A player with no cards left sits out the rest of the round.

Revolvers: each player has a revolver with one bullet in a random one of its 6 chambers. To shoot is to fire it at \
yourself. It moves on one chamber a shot and is never spun again. A player who is hit is out of the game.

Starting: a random player starts the first round. After that the shooter starts or, if out, the next living player.

Hidden: nobody sees where a bullet is, another player's hand, or the cards of a play that is not turned over. \
Everybody sees how many cards each player holds and how many shots each has taken."""

_SHOW_HAND = """\
if you pass when nobody else has cards left, your whole hand is put down and turned over. If any card is false, you \
shoot. Otherwise nobody shoots, and a random living player starts the next round."""
_MUST_CHALLENGE = "when nobody else has cards left, you challenge the last play automatically."


def rulebook(settings: LiarsBarSettings) -> str:
    """One paragraph for each topic."""
    return (
        f"Game: Liar's Bar for {settings.num_players} players. The last one alive wins. With no winner after "
        f"{counted(settings.max_rounds, 'round')}, the game stops and nobody wins.\n\n{_PLAY}\n\n"
        f"Last with cards: {_MUST_CHALLENGE if settings.last_must_challenge else _SHOW_HAND}"
    )
