"""What `arena.toml` may say."""

import pkgutil
from collections.abc import Mapping
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Self, TypeAlias, get_args

import rtoml
from pydantic import Field, PlainValidator, SerializeAsAny, field_validator, model_validator

from liarsarena.analysis.poker.panel import Judge, check_panel
from liarsarena.arena.conditions import Condition, baselines
from liarsarena.core.checks import unknown
from liarsarena.core.env import GameEnv
from liarsarena.core.files import expanded, read_text
from liarsarena.core.loop import distinct_names
from liarsarena.core.registry import default_field, game_type, is_checkpoint, make
from liarsarena.core.settings import Settings, Whole
from liarsarena.llm.settings import AgentSettings, Amount
from liarsarena.wrappers.lifetime import MAX_NOTES, Consolidation, Seeding, keep_latest
from liarsarena.wrappers.memory import RECENT_EVENTS

MAX_EPISODES = 10**6
MAX_PLAYERS = 1000
MAX_CONFIG_MIB = 1

Name = Annotated[str, Field(min_length=1, max_length=100)]
Count = Annotated[Whole, Field(ge=1, le=1024)]


class CodePlayer(Settings):
    name: Name | None = None
    agent: str
    """A registered name, or `my_package.bots:MyBot`."""


class ModelPlayer(AgentSettings):
    name: Name | None = None


def _is_model(player: Any) -> bool:
    return isinstance(player, Mapping) and "agent" not in player


def _player(values: Any) -> CodePlayer | ModelPlayer:
    if isinstance(values, CodePlayer | ModelPlayer):
        return values
    for name in values if isinstance(values, Mapping) else ():
        if name not in (known := [*CodePlayer.model_fields, *ModelPlayer.model_fields]):
            raise ValueError(unknown("setting", name, known))
        if name not in CodePlayer.model_fields and not _is_model(values):
            raise ValueError(f"{name!r} is a setting of a model, and this player has an 'agent'")
    if _is_model(values) and "model" not in values:
        raise ValueError("a player needs an 'agent', or a 'model' and its 'base_url'")
    return ModelPlayer.parse(values) if _is_model(values) else CodePlayer.parse(values)


Player = SerializeAsAny[Annotated[CodePlayer | ModelPlayer, PlainValidator(_player)]]


def player_from_word(word: str) -> dict[str, str]:
    """A player as a command line names it: an agent, or MODEL@URL, which #KEY_VARIABLE may follow."""
    model, at, address = word.strip().partition("@http")
    url, _, variable = address.partition("#")
    if not at:
        return {"agent": word.strip()}
    return {"model": model, "base_url": f"http{url}"} | ({"api_key_env": variable} if variable else {})


class MemorySettings(Settings):
    seeding: Seeding = "fresh"
    past: str | None = None
    """Another run's folder or store, or a text file, from which `past` and `normal` start."""
    past_for: tuple[str, ...] | None = None
    """The players who get those notes. By default all do."""
    consolidate: str | None = None
    """A function to replace `keep_latest`, as `my_package.notes:merge`."""
    notebook_limit: Annotated[Whole, Field(ge=0, le=MAX_NOTES)] = MAX_NOTES
    recent_events: Annotated[Whole, Field(ge=0, le=1000)] = RECENT_EVENTS

    @field_validator("seeding", mode="before")
    @classmethod
    def _known_seeding(cls, seeding: Any) -> Any:
        if seeding not in get_args(Seeding):
            raise ValueError(unknown("seeding", seeding, get_args(Seeding)))
        return seeding

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.seeding == "past" and self.past is None:
            raise ValueError("seeding 'past' needs the path of the notes: set past")
        if self.past_for is not None and self.past is None:
            raise ValueError("past_for needs the path of the notes: set past")
        if self.seeding == "fresh" and self.past is not None:
            raise ValueError("seeding 'fresh' would ignore past: set seeding to 'past' or 'normal'")
        return self

    def consolidation(self) -> Consolidation:
        try:
            if not callable(function := pkgutil.resolve_name(self.consolidate) if self.consolidate else keep_latest):
                raise ValueError("it is not a function")
            return function
        except (ImportError, AttributeError, ValueError) as error:
            raise ValueError(f"memory.consolidate: cannot load {self.consolidate!r}: {error}") from None


class ArenaConfig(Settings):
    game: str = "poker"
    episodes: Annotated[Whole, Field(ge=1, le=MAX_EPISODES)] = 50
    """At least this many: a duplicate set, or a lap of a round robin, is always completed."""
    seed: Annotated[Whole, Field(ge=0)] | None = None
    """By default that of the run being resumed, or else one that no agent can guess."""
    duplicate: bool = False
    """Play each deal once from every seat."""
    table: dict[str, Any] = {}  # noqa: RUF012
    """The game's keyword arguments. The seat count follows the players, if the game has room for them."""
    memory: MemorySettings = MemorySettings()
    models: dict[str, Any] = {}  # noqa: RUF012
    """Settings for each model that does not give its own."""
    players: Annotated[tuple[Player, ...], Field(max_length=MAX_PLAYERS)] = ()
    judges: tuple[Judge, ...] = ()
    """Models that label the players' reasoning for poker's profile, once play is over."""
    conditions: Annotated[tuple[Condition, ...], Field(max_length=100)] = ()
    """Variants to play on the same deals."""
    budget: Amount | None = None
    """In the unit of the prices."""
    concurrency: Count = 64
    """Episodes with models that are in play at once."""
    workers: Count | None = None
    """Processes for episodes without models. By default all cores, once a run proves long enough to gain by them."""

    @model_validator(mode="before")
    @classmethod
    def _fill_in_players(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        players, shared = values.get("players", default_field(str(values.get("game", "poker")))), values.get("models")
        if not isinstance(players, list | tuple):
            raise ValueError("players must be a list: begin each one with [[players]]")
        shared = shared if isinstance(shared, Mapping) else {}
        for name in shared.keys() - AgentSettings.model_fields.keys():
            raise ValueError(f"models: {unknown('setting', name, AgentSettings.model_fields)}")
        players = [player_from_word(player) if isinstance(player, str) else player for player in players]
        return {**values, "players": [_with_shared(player, shared) for player in players]}

    @model_validator(mode="after")
    def _check(self) -> Self:
        given = [player.name for player in self.players if player.name]
        if repeats := [name for name in given if given.count(name) > 1]:
            raise ValueError(f"two players are named {repeats[0]!r}")
        if len(self.players) < (seats := len(self.make_env().possible_agents)):
            raise ValueError(f"the table has {seats} seats, but the players number only {len(self.players)}")
        for name, player in self.model_players.items():
            if self.budget is not None and player.input_price is None:
                raise ValueError(f"a budget needs the input_price and output_price of {name}; they may be 0")
        for name in set(self.memory.past_for or ()) - set(self.names):
            raise ValueError(f"memory.past_for: {unknown('player', name, self.names)}")
        if self.judges and self.game != "poker":
            raise ValueError(f"judges are for poker, and the game is {self.game}")
        check_panel(self.judges, {name: dict(p) for name, p in self.model_players.items()}, self.budget is not None)
        baselines(self.conditions)
        return self

    @property
    def names(self) -> list[str]:
        return distinct_names(
            player.name or (player.agent if isinstance(player, CodePlayer) else player.model) for player in self.players
        )

    @property
    def model_players(self) -> dict[str, ModelPlayer]:
        named = zip(self.names, self.players, strict=True)
        return {name: player for name, player in named if isinstance(player, ModelPlayer)}

    def make_env(self) -> GameEnv:
        """The game, with a seat for each player if it has room, and otherwise with its usual number."""
        known = game_type(self.game).settings_type.model_fields
        for name in self.table.keys() & {"game", "self"}:  # They would not even reach the game's own check.
            raise ValueError(f"table: {unknown('setting', name, known)}")
        with suppress(ValueError):
            return make(self.game, **{"num_players": len(self.players)} | self.table)
        return make(self.game, **self.table)


Config: TypeAlias = ArenaConfig | Mapping[str, Any] | str | PathLike[str]


def _with_shared(player: Any, shared: Mapping[str, Any]) -> Any:
    if not _is_model(player):
        return player
    if "base_url" in shared and player.get("base_url", shared["base_url"]) != shared["base_url"]:
        shared = {name: value for name, value in shared.items() if name != "api_key_env"}  # That key is not for here.
    return {**shared, **player}


def read_config(path: Path) -> dict[str, Any]:
    """The file's values, with its paths taken from the file's own folder."""
    try:
        values = rtoml.loads(read_text(expanded(path), MAX_CONFIG_MIB))
    except rtoml.TomlParsingError as error:
        advice = ". Put a Windows path in single quotes" * ("escape" in str(error) or "unicode" in str(error))
        raise ValueError(f"{path} is not valid TOML: {error}{advice}") from None
    if not values:
        raise ValueError(f"{path} is empty: list the players in it, or leave it out for the default tournament")
    conditions = values["conditions"] if isinstance(values.get("conditions"), list) else []
    for level in (level for level in (values, *conditions) if isinstance(level, dict)):
        given = level.get("players")
        players = given.values() if isinstance(given, dict) else given if isinstance(given, list) else ()
        for section, name in [
            (level.get("memory"), "past"),
            *((s, "prompts") for s in (level.get("models"), *players)),
            *(
                (player, "agent")
                for player in players
                if isinstance(player, dict) and is_checkpoint(player.get("agent"))
            ),
        ]:
            if isinstance(section, dict) and isinstance(section.get(name), str):
                section[name] = str(expanded(path).parent / expanded(section[name]))
    return values


def parse_config(config: Config) -> ArenaConfig:
    return ArenaConfig.parse(read_config(Path(config)) if isinstance(config, str | PathLike) else config)
