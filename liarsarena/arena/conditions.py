"""The conditions of an ablation, as `arena.toml` gives them."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic import field_validator

from liarsarena.core.checks import unknown
from liarsarena.core.settings import Settings
from liarsarena.llm.settings import AgentSettings

_WHERE = ("base_url", "api_key_env")


class Condition(Settings):
    """Changes to a configuration that leave its deals and its seating alone."""

    name: str
    baseline: str | None = None
    """By default the first condition."""
    memory: dict[str, Any] = {}  # noqa: RUF012
    table: dict[str, Any] = {}  # noqa: RUF012
    models: dict[str, Any] = {}  # noqa: RUF012
    """For every model, over its own settings."""
    players: dict[str, dict[str, Any]] = {}  # noqa: RUF012
    """By name."""

    @field_validator("name")
    @classmethod
    def _fit_for_a_folder(cls, name: str) -> str:
        if not re.fullmatch(r"\w[\w-]{0,59}", name):
            raise ValueError(f"{name!r:.70} names a folder, so it may have only up to 60 letters, digits, - and _")
        return name

    def applied(self, values: dict[str, Any], names: Sequence[str]) -> dict[str, Any]:
        """A configuration's values under this condition. `names` are those of its players."""
        for name in self.players.keys() - set(names):
            raise ValueError(f"players: {unknown('player', name, names)}")
        for name in self.models.keys() - AgentSettings.model_fields.keys():
            raise ValueError(f"models: {unknown('setting', name, AgentSettings.model_fields)}")
        if self.models and all("agent" in player for player in values["players"]):
            raise ValueError("models: no player is a model, so this would change nothing")
        if "num_players" in self.table or any("name" in changes for changes in self.players.values()):
            raise ValueError("num_players and the players' names must be the same in every condition")
        players = [self._player(player, name) for name, player in zip(names, values["players"], strict=True)]
        memory = values["memory"] | ({"past": None, "past_for": None} if self.memory.get("seeding") == "fresh" else {})
        changed = {"players": players, "memory": memory | self.memory, "table": values["table"] | self.table}
        return values | changed | {"models": {}, "conditions": ()}

    def _player(self, player: dict[str, Any], name: str) -> dict[str, Any]:
        own = self.players.get(name, {})
        if "agent" in own or ("agent" in player and "model" in own):
            player = {}
        for changes in ({} if "agent" in player | own else self.models, own):
            if changes.get("base_url", player.get("base_url")) != player.get("base_url"):
                player = {key: value for key, value in player.items() if key not in _WHERE}  # That key is not for here.
            player = player | changes
        return player | {"name": name}


def baselines(conditions: Sequence[Condition]) -> dict[str, str | None]:
    """What each condition is compared with. The first is compared with nothing, unless it says otherwise."""
    names = [condition.name for condition in conditions]
    if len(names) == 1 or len({name.casefold() for name in names}) < len(names):
        raise ValueError("conditions: give two or more, each with a name of its own")
    for condition in conditions:
        if condition.baseline not in (None, *names):
            raise ValueError(f"conditions: {unknown('baseline', str(condition.baseline), names)}")
    chosen = {condition.name: condition.baseline or names[0] for condition in conditions}
    return {name: None if baseline == name else baseline for name, baseline in chosen.items()}
