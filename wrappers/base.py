"""What our wrappers share."""

from collections.abc import Iterator
from typing import Any

from pettingzoo.utils import BaseWrapper


class Wrapper(BaseWrapper):
    """Forwards all that it does not override, and skips PettingZoo's slow helpers."""

    def last(self, observe: bool = True) -> Any:
        return self.env.last(observe)

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        return self.env.agent_iter(max_iter)
