"""The keyword arguments of `liars_bar_v0`."""

from typing import Annotated

import numpy as np
from pydantic import Field

from liarsarena.core.kernel_state import Array
from liarsarena.core.settings import GameSettings, Whole
from liarsarena.envs.liars_bar.state import MAX_ROUNDS, MAX_SEATS, TABLE


class LiarsBarSettings(GameSettings):
    num_players: Annotated[Whole, Field(ge=2, le=MAX_SEATS)] = 4
    max_rounds: Annotated[Whole, Field(ge=1, le=MAX_ROUNDS)] = 1000
    """A game with no winner after this many rounds is truncated."""
    last_must_challenge: bool = False
    """The video game's rule: the only seat with cards left challenges, instead of having its hand revealed."""

    def table(self) -> Array:
        """The settings as the kernels read them."""
        return np.array([(self.num_players, self.max_rounds, self.last_must_challenge)], TABLE)
