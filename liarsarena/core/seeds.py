"""Seeds. Nothing in the library reads or changes global random state."""

import hashlib
import secrets
from numbers import Integral

SEED_RANGE = 2**63


def checked_seed(seed: object) -> int:
    """A user's seed in the range that kernels take, or a fresh one for None."""
    if seed is None:
        return secrets.randbelow(SEED_RANGE)
    if isinstance(seed, bool) or not isinstance(seed, int | Integral) or int(seed) < 0:
        raise ValueError(f"a seed must be a whole number, 0 or more, not {seed!r}")
    return int(seed) % SEED_RANGE


def derive_seed(seed: int, *purpose: int | str) -> int:
    """A seed for one purpose. The hash is one-way, so an agent's seed does not lead back to the deal's."""
    digest = hashlib.blake2b(repr((seed, *purpose)).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little") % SEED_RANGE
