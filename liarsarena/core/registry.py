"""Games and agents by name. An entry is a `module:attribute` path, so registering imports nothing."""

import pkgutil
from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Any

import wrapt

from liarsarena.core.checks import unknown

if TYPE_CHECKING:
    from liarsarena.core.agent import Agent
    from liarsarena.core.env import GameEnv

ONE_SEAT = "liarsarena.wrappers.single_seat:make_single_seat"
ONE_SEAT_VECTOR = "liarsarena.wrappers.single_seat_vector:make_single_seat_vector"
CHECKPOINT_LOADER = "liarsarena.baselines.rl.network:load_policy"

_games: dict[str, Any] = {}
_fields: dict[str, tuple[str, ...]] = {}
_agents: dict[str | None, dict[str, Any]] = {}


def register_game(name: str, env: "str | type[GameEnv]", field: Sequence[str] = ()) -> None:
    """Make a game known to the recorder, the arena, and PettingZoo and Gymnasium as `liarsarena/NAME-v0`.

    `field` names the agents that `liarsarena run` seats when it is given none. By default `random` takes every seat.
    """
    is_new = name not in _games
    _games[name], _fields[name] = env, tuple(field)

    def tell(pettingzoo: Any) -> None:
        pettingzoo.register("aec", f"liarsarena/{name}-v0", entry_point=f"{__name__}:make", kwargs={"game": name})

    def offer_one_seat(gymnasium: Any) -> None:
        gymnasium.register(f"liarsarena/{name}-v0", ONE_SEAT, vector_entry_point=ONE_SEAT_VECTOR, kwargs={"game": name})

    if is_new:
        wrapt.register_post_import_hook(offer_one_seat, "gymnasium")
        wrapt.register_post_import_hook(tell, "pettingzoo")


def register_agent(name: str, agent: "str | Callable[[], Agent]", game: str | None = None) -> None:
    """Make an agent known by name, in one game or in all. `agent` is called with no arguments for each seat."""
    _agents.setdefault(game, {})[name] = agent


def games() -> list[str]:
    return list(_games)


def default_field(game: str) -> tuple[str, ...]:
    seats = game_type(game).settings_type.model_fields["num_players"].default
    return _fields[game] or ("random",) * (seats if isinstance(seats, int) else 2)


def agent_names(game: str) -> list[str]:
    return list(_agents_of(game))


def game_type(name: str) -> "type[GameEnv]":
    if name not in _games:
        _import_installed_game(name)
    return _load(_games[name])


def make(game: str, **settings: Any) -> "GameEnv":
    """The AEC env of a registered game."""
    return game_type(game)(**settings)


def make_agent(name: str, game: str) -> "Agent":
    """A new agent from its registered name, a checkpoint's .npz file, or a path such as `my_package.bots:MyBot`."""
    return agent_factory(name, game)()


def agent_factory(name: str, game: str) -> "Callable[[], Agent]":
    known = _agents_of(game)
    if name in known:
        return _load(known[name])
    if is_checkpoint(name):
        return partial(copy, _load(CHECKPOINT_LOADER)(name, game))
    if ":" not in name:
        raise ValueError(unknown(f"{game} agent", name, known))
    try:
        factory = _load(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(f"cannot load the agent {name!r}: {error}") from error
    if not callable(factory):
        raise ValueError(f"the agent {name!r} must name a class, or a function that makes an agent")
    return factory


def is_checkpoint(agent: object) -> bool:
    return isinstance(agent, str) and agent.lower().endswith(".npz")


def _import_installed_game(name: str) -> None:
    """Another package lists its game as an entry point, whose module registers it."""
    from importlib.metadata import entry_points

    installed = entry_points(group="liarsarena.games")
    for entry in installed.select(name=name):
        entry.load()
    if name not in _games:
        raise ValueError(unknown("game", name, [*_games, *installed.names - {name, *_games}]))


def _agents_of(game: str) -> dict[str, Any]:
    return _agents.get(None, {}) | _agents.get(game, {})


def _load(entry: Any) -> Any:
    return pkgutil.resolve_name(entry) if isinstance(entry, str) else entry
