"""`evaluate`: the value of one hand, or of every row of an array."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from liarsarena.cards.evaluator import Suits, card_bit, hand_value, suits_value, with_card
from liarsarena.cards.lanes import U16, WIDTH, constant, load, popcount, store, traced
from liarsarena.cards.notation import DECK_SIZE, parse_cards
from liarsarena.core.jit import bind, kernel, threaded_kernel

FEWEST_CARDS, MOST_CARDS = 5, 7


@overload
def evaluate(cards: str | Sequence[int | str]) -> int: ...
@overload
def evaluate(cards: NDArray[np.integer[Any]]) -> Any: ...
def evaluate(cards: Any) -> Any:
    """The value of the best five of 5 to 7 cards. Higher wins and equal values split.

    `cards` is one hand, as `parse_cards` takes it, or an integer array of shape (n, 5..7), which gives int32[n].
    """
    if type(cards) is tuple or type(cards) is list:
        try:
            if value := _one_hand()(bytes(cards)):
                return value
        except (TypeError, ValueError):
            # The cards are written out, or wrong: the parser knows which. Or these are rows.
            if all(isinstance(row, list | tuple | np.ndarray) for row in cards):
                return np.array([evaluate(row) for row in cards], np.int32)
    elif isinstance(cards, np.ndarray) and cards.ndim > 1:
        return _evaluate_rows(cards)
    hand = parse_cards(cards)
    _check_size(len(hand))
    return _one_hand()(bytes(hand))


def _check_size(size: int) -> None:
    if not FEWEST_CARDS <= size <= MOST_CARDS:
        raise ValueError(f"a hand has {FEWEST_CARDS} to {MOST_CARDS} cards, not {size}")


def _evaluate_rows(rows: NDArray[Any]) -> NDArray[np.int32]:
    if rows.ndim != 2:
        raise ValueError(f"a batch of hands has the shape (n, 5..7), not {rows.shape}")
    _check_size(rows.shape[1])
    values = np.empty(len(rows), np.int32)
    done = _row_values(_as_bytes(rows), tuple(range(rows.shape[1])), values)
    if done < len(rows):
        try:
            parse_cards(rows[done])
        except ValueError as error:
            raise ValueError(f"row {done}: {error}") from None
    return values


def _as_bytes(rows: NDArray[Any]) -> NDArray[np.uint8]:
    if rows.dtype.kind not in "iu":
        raise ValueError(f"a batch of hands must be an array of integers, not of {rows.dtype}")
    if rows.itemsize > 1 and rows.size and not 0 <= rows.min() <= rows.max() < DECK_SIZE:
        rows = np.where(rows < 0, DECK_SIZE, rows.clip(max=DECK_SIZE))  # A byte would wrap 256 into the 2c.
    return np.ascontiguousarray(rows, np.uint8)


@cache
def _one_hand() -> Callable[[bytes], int]:
    return bind(_checked_value, b"")


@kernel
def _checked_value(cards: Any) -> int:
    """The value of a hand, or 0 if it is not one."""
    mask = 0
    for card in cards:
        if card >= DECK_SIZE:
            return 0
        mask |= card_bit(card)
    return hand_value(mask) if FEWEST_CARDS <= len(cards) <= MOST_CARDS and popcount(mask) == len(cards) else 0


@threaded_kernel
def _row_values(rows: Any, columns: tuple[int, ...], values: Any) -> int:
    """Fill `values` up to the first bad row, and return how many that is. `columns` fixes the hand size in the type."""
    done = 0
    while done + WIDTH <= len(rows) and not _block_values(rows, columns, done, values):
        done += WIDTH
    for row in range(done, len(rows)):
        values[row] = _checked_value(rows[row])
        if not values[row]:
            return row
    return len(rows)


@traced
def _block_values(rows: Any, columns: tuple[Any, ...], first: Any, values: Any) -> Any:
    """Fill in the values of `WIDTH` rows, and tell whether any of the rows is bad."""
    size = len(columns)
    block = load(rows, first * size, WIDTH * size)
    suits: Suits = (constant(U16, [0] * WIDTH),) * 4
    for column in range(0, size, 2):  # One shuffle fetches two columns, a byte each.
        wanted = column, min(column + 1, size - 1)
        two_cards = block.pick([row * size + each for row in range(WIDTH) for each in wanted]).recut(U16)
        suits = with_card(suits, two_cards)
        if column + 1 < size:
            suits = with_card(suits, two_cards >> 8)
    store(values, first, suits_value(suits))
    clubs, diamonds, hearts, spades = map(popcount, suits)
    return (block >= DECK_SIZE).any() | (clubs + diamonds + hearts + spades != size).any()
