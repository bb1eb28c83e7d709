"""What our wrappers share."""

from collections.abc import Iterator
from typing import Any

from pettingzoo.utils import BaseWrapper

from liarsarena.core.agent import Decision


class Wrapper(BaseWrapper):
    """Forwards all that it does not override, and skips PettingZoo's slow helpers."""

    def last(self, observe: bool = True) -> Any:
        return self.env.last(observe)

    @property
    def is_over(self) -> bool:
        return self.env.is_over

    def decision(self, seed: int = 0) -> Decision:
        return self.env.decision(seed)

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        return self.env.agent_iter(max_iter)
