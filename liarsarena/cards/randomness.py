"""Random numbers for sampling: SplitMix64 one at a time, and eight xoshiro256++ generators side by side for lanes."""

from typing import Any

from liarsarena.cards.lanes import F64, U16, U32, U64, WIDTH, Lanes, constant, traced, where
from liarsarena.core.jit import kernel

Generator = tuple[Lanes, ...]

_GOLDEN_STEP = 0x9E3779B97F4A7C15
_GENERATORS = WIDTH * U16.width // U64.width


@kernel
def stream_key(seed: int, stream: int) -> int:
    """Where a numbered stream of a seed starts. Streams let work be cut up the same way for any number of threads."""
    return _stream_key(seed, stream)


@traced
def _stream_key(seed: Any, stream: Any) -> Any:
    seed = seed.to(U64)
    return _mix(_mix(seed + _GOLDEN_STEP) + stream.to(U64) * _GOLDEN_STEP)


@traced
def next_fraction(key: Any) -> tuple[Any, Any]:
    """The next key, and a number from 0 up to 1."""
    key += _GOLDEN_STEP
    return key, (_mix(key) >> 11).to(F64) * 2.0**-53


@traced
def new_generator(key: Any) -> Generator:
    # Counting down keeps clear of the numbers that `next_fraction` draws from the same key.
    steps = [constant(U64, range(word * _GENERATORS, (word + 1) * _GENERATORS)) for word in range(4)]
    return tuple(_mix(~step * _GOLDEN_STEP + key) for step in steps)


@traced
def next_places(generator: Generator, cards: Any) -> tuple[Generator, Lanes, Lanes]:
    """The next state, and in each lane a number below `cards` and one below `cards - 1`.

    Both come from one 32-bit fraction, so no pair of them is likelier than another by a part in a million.
    """
    generator, high = _next_bits(generator)
    generator, low = _next_bits(generator)
    first, high, low = _scale(high, low, high.like(cards))
    second, _, _ = _scale(high, low, high.like(cards - 1))
    return generator, first, second


def _scale(high: Lanes, low: Lanes, factor: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """A fraction in two halves times `factor`: the whole part, and the halves of the fraction that is left."""
    whole, spilled = _high_half(high, factor), _high_half(low, factor)
    high = high * factor + spilled
    return where(high < spilled, whole + 1, whole), high, low * factor


def _next_bits(generator: Generator) -> tuple[Generator, Lanes]:
    a, b, c, d = generator
    bits = _rotate(a + d, 23) + a
    return (a ^ b ^ d, a ^ b ^ c, a ^ c ^ b << 17, _rotate(b ^ d, 45)), bits.recut(U16)


def _high_half(left: Lanes, right: Lanes) -> Lanes:
    return (left.to(U32) * right >> 16).to(U16)


def _rotate(bits: Lanes, places: int) -> Lanes:
    return bits << places | bits >> 64 - places


def _mix(bits: Lanes) -> Lanes:
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB
    return bits ^ bits >> 31
