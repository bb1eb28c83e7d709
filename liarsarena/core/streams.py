"""Random numbers inside kernels: SplitMix64 over a counter, so a stream is one integer that any state can hold."""

import numpy as np

from liarsarena.core.jit import inline

GOLDEN = 0x9E3779B97F4A7C15 - 2**64
"""SplitMix64's increment, as the signed integer that kernels use."""


@inline
def scramble(counter: int) -> int:
    """64 random bits for each value of the counter."""
    bits = np.uint64(counter)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


@inline
def open_stream(seed: int, number: int) -> int:
    """The start of one of a seed's streams. Round n deals from stream n, so no deal depends on the play."""
    return scramble(scramble(seed + GOLDEN) + number * GOLDEN)


@inline
def below(stream: int, limit: int) -> tuple[int, int]:
    """A number from 0 up to `limit`, and the stream moved on. The bias is under limit / 2**48."""
    stream += GOLDEN
    return ((scramble(stream) & (2**48 - 1)) * limit) >> 48, stream


@inline
def uniform(stream: int) -> tuple[float, int]:
    """A number from 0 up to 1, and the stream moved on."""
    stream += GOLDEN
    return (scramble(stream) & (2**53 - 1)) / 2**53, stream


@inline
def next_seed(seed: int) -> int:
    """The seed of the episode that follows this one."""
    return open_stream(seed, -1) & (2**63 - 1)
