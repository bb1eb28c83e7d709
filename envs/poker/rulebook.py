"""The rules of a hold'em table in words, for a reader who has only them to go by."""

from liarsarena.envs.poker.settings import PokerSettings

_PLAY = """\
Cards: each seat gets two private cards. Five shared cards follow: three on the flop, one on the turn and one on the \
river. A card is a rank (2 to 9, T, J, Q, K, A) and a suit (c, d, h, s).

Betting: there is a round of betting before the flop and after each deal. The two seats left of the button post the \
blinds. With two players the button posts the small blind, acts first before the flop, and acts last after it. You \
may check when there is nothing to call, and otherwise fold or call. You may bet or raise any amount up to all of \
your chips. An amount is your total bet on this street, not the increase.

Least raise: a bet is at least the big blind. A raise adds at least as much as the last full bet or raise did. You may \
always go all in for less, but that does not let a seat that has already acted raise again, until such all-ins add up \
to a full raise.

Showdown: all hands still in are shown, and the best five of each seat's seven cards count. From best to worst: \
straight flush, four of a kind, full house, flush, straight, three of a kind, two pair, pair, high card. An ace is \
high, or low in A2345. Equal hands split the pot, and odd chips go to the first winners left of the button.

Side pots: a seat that is all in can win from each other seat only as much as it put in. The rest forms side pots \
among the seats that paid for them. A bet that nobody matches goes back.

Statistics: VPIP is the share of hands in which a player chose to put chips in before the flop, PFR the share in \
which it raised before the flop, and AF its bets and raises divided by its calls."""


def rulebook(settings: PokerSettings) -> str:
    """One paragraph for each topic."""
    hands = f"{settings.max_hands} hand{'s' * (settings.max_hands > 1)}"
    if settings.cash:
        session = f"{hands}, with stacks reset before each"
    else:
        session = f"at most {hands}. Stacks carry over, and a seat with no chips is out"
    payer = "big-blind ante" if settings.big_blind_ante else "ante"
    levels = ", then ".join(
        f"{small}/{big}" + f" with {payer} {ante}" * (ante > 0) for small, big, ante in settings.levels
    )
    pace = f", rising every {settings.hands_per_level} hands" * (len(settings.levels) > 1)
    return (
        f"Game: no-limit Texas hold'em for {settings.num_players} seats. Aim to win as many chips as you can.\n\n"
        f"Session: {session}. The button moves clockwise. Blinds are {levels}{pace}.\n\n{_PLAY}"
    )
