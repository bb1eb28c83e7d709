"""What `arena.toml` may say."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from liarsarena.core.env import GameEnv
from liarsarena.core.loop import distinct_names
from liarsarena.core.registry import default_field, make
from liarsarena.core.settings import Settings, Whole

MAX_EPISODES = 10**6


class Player(Settings):
    name: Annotated[str, Field(min_length=1, max_length=100)] | None = None
    agent: str
    """A registered name, or `my_package.bots:MyBot`."""


class ArenaConfig(Settings):
    game: str = "poker"
    episodes: Annotated[Whole, Field(ge=1, le=MAX_EPISODES)] = 50
    seed: Annotated[Whole, Field(ge=0)] = 0
    table: dict[str, Any] = {}  # noqa: RUF012
    """The game's keyword arguments. The seat count follows the players."""
    players: tuple[Player, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _seat_defaults(cls, values: Any) -> Any:
        if isinstance(values, Mapping) and "players" not in values:
            field = default_field(str(values.get("game", "poker")))
            return {**values, "players": [{"agent": agent} for agent in field]}
        return values

    @model_validator(mode="after")
    def _check(self) -> Self:
        given = [player.name for player in self.players if player.name]
        if repeats := [name for name in given if given.count(name) > 1]:
            raise ValueError(f"two players are named {repeats[0]!r}")
        if self.table.get("num_players", len(self.players)) != len(self.players):
            raise ValueError(
                f"table.num_players is {self.table['num_players']}, but {len(self.players)} players are listed"
            )
        self.make_env()
        return self

    @property
    def names(self) -> list[str]:
        return distinct_names(player.name or player.agent for player in self.players)

    def make_env(self) -> GameEnv:
        return make(self.game, **self.table | {"num_players": len(self.players)})


def read_config(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise ValueError(f"{path} is not valid TOML in UTF-8: {error}") from None
