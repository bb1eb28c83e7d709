"""Slow, plain poker that shares no code with the library, and the strategies that feed it."""

from collections import Counter
from functools import cache
from itertools import combinations, product
from math import prod

from hypothesis import strategies as st


def distinct_cards(least, most=None):
    """Hands from the whole deck, and from slices of it that are rich in flushes, straights and repeated ranks."""
    decks = [range(52), range(0, 52, 2), [*range(20), *range(48, 52)], range(36, 52), [*range(0, 52, 4), 1, 2, 49]]
    shuffled = st.sampled_from([deck for deck in decks if len(deck) >= (most or least)]).flatmap(st.permutations)
    return st.builds(lambda deck, size: deck[:size], shuffled, st.integers(least, most or least))


def strength(cards):
    """(category, ranks in the order that breaks ties) of the best five cards."""
    return max(map(_five_card_strength, combinations(sorted(cards), 5)))


@cache
def _five_card_strength(cards):
    groups = sorted(((count, rank) for rank, count in Counter(card // 4 for card in cards).items()), reverse=True)
    shape, ranks = zip(*groups, strict=True)
    if ranks == (12, 3, 2, 1, 0):
        ranks = (3, 2, 1, 0, -1)
    is_straight = len(ranks) == 5 and ranks[0] - ranks[4] == 4
    is_flush = len({card % 4 for card in cards}) == 1
    if is_straight or is_flush:
        return (8 if is_straight and is_flush else 5 if is_flush else 4), ranks
    return {(4, 1): 7, (3, 2): 6, (3, 1, 1): 3, (2, 2, 1): 2, (2, 1, 1, 1): 1, (1,) * 5: 0}[shape], ranks


def brute_force_equity(ranges, board=(), dead=()):
    """Shares over every deal and every board. A range is {hand: weight}."""
    won = [0.0] * len(ranges)
    for hands in product(*ranges):
        used = [*board, *dead, *(card for hand in hands for card in hand)]
        if len(set(used)) < len(used):
            continue
        weight = prod(weights[hand] for weights, hand in zip(ranges, hands, strict=True))
        for rest in combinations(set(range(52)) - set(used), 5 - len(board)):
            strengths = [strength([*hand, *board, *rest]) for hand in hands]
            winners = [player for player, each in enumerate(strengths) if each == max(strengths)]
            for player in winners:
                won[player] += weight / len(winners)
    return [each / sum(won) for each in won]
