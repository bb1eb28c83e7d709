"""Every way to give each player a hand from their range with no card used twice."""

from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from liarsarena.cards.evaluator import RANK_BITS, SUIT_BITS
from liarsarena.cards.ranges import Range

_RENAMINGS = np.array(list(permutations(range(4))))


class Matchups(NamedTuple):
    picks: NDArray[np.int16]  # [matchup, player]: an index into that player's range
    weights: NDArray[np.float64]
    masks: NDArray[np.int64]  # all the cards of a matchup


def impossible(ranges: Sequence[Range]) -> str:
    return f"the ranges {', '.join(repr(each.name) for each in ranges)} cannot be dealt together"


def suit_symmetries(ranges: Sequence[Range], fixed_masks: Sequence[int]) -> NDArray[np.int64]:
    """The renamings of suits, one a row, that change none of `ranges` and `fixed_masks`."""
    fixed = np.array(fixed_masks)
    renamings = _RENAMINGS[(_renamed(fixed, _RENAMINGS) == fixed).all(axis=1)]
    for hands in ranges:
        order = hands.masks.argsort()
        images = _renamed(hands.masks, renamings)
        found = order[np.searchsorted(hands.masks, images, sorter=order) % len(hands)]
        renamings = renamings[((hands.masks[found] == images) & (hands.weights[found] == hands.weights)).all(axis=1)]
    return renamings


def list_matchups(ranges: Sequence[Range], limit: int, symmetries: NDArray[np.int64] | None = None) -> Matchups:
    """All matchups of the first players, up to one whose hands times the matchups before it would exceed `limit`.

    Of the matchups that `symmetries` turn into one another only the lowest is listed, with the weight of them all.
    """
    renamings = _RENAMINGS[:1] if symmetries is None else symmetries
    bits = np.uint32(1) << np.arange(len(renamings), dtype=np.uint32)
    picks, weights, used = np.zeros((1, 0), np.int16), np.ones(1), np.zeros(1, np.int64)
    unbroken = bits.sum(keepdims=True, dtype=np.uint32)  # The renamings that leave each matchup as it is.
    for hands in ranges:
        if picks.size and len(used) * len(hands) > limit:
            break
        images = _renamed(hands.masks, renamings)
        lowering, keeping = bits @ (images < hands.masks), bits @ (images == hands.masks)
        earlier, pick = np.nonzero((used[:, None] & hands.masks == 0) & (unbroken[:, None] & lowering == 0))
        if not len(pick):
            raise ValueError(f"{impossible(ranges)}: they need the same cards")
        picks = np.column_stack([picks[earlier], pick.astype(np.int16)])
        weights = weights[earlier] * hands.weights[pick]
        used, unbroken = used[earlier] | hands.masks[pick], unbroken[earlier] & keeping[pick]
    return Matchups(picks, weights / np.bitwise_count(unbroken), used)


def _renamed(masks: NDArray[np.int64], renamings: NDArray[np.int64]) -> NDArray[np.int64]:
    """[renaming, mask]"""
    suits = masks >> SUIT_BITS * np.arange(4)[:, None] & (1 << RANK_BITS) - 1
    return (1 << SUIT_BITS * renamings) @ suits
