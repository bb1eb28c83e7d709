"""PettingZoo environments for games of hidden information."""

import pkgutil
from importlib import import_module
from typing import TYPE_CHECKING, Any

from liarsarena.core.registry import games, make, register_agent, register_game

if TYPE_CHECKING:
    from liarsarena import wrappers
    from liarsarena.analysis.run import Run, load
    from liarsarena.cards import equity, evaluate, hand_name
    from liarsarena.core.agent import Agent, Decision
    from liarsarena.core.events import Event
    from liarsarena.core.loop import play
    from liarsarena.core.moves import Choice, IllegalMove, Move
    from liarsarena.core.vector import make_vec
    from liarsarena.core.view import View
    from liarsarena.envs.liars_bar.env import liars_bar_v0
    from liarsarena.envs.magic.env import magic_v0
    from liarsarena.envs.poker.env import poker_v0

# envs/, wrappers/ and baselines/ lie beside this folder in a checkout, and inside it once installed.
__path__ = pkgutil.extend_path(__path__, __name__)
__version__ = "0.1.0"
__all__ = [
    "Agent",
    "Choice",
    "Decision",
    "Event",
    "IllegalMove",
    "Move",
    "Run",
    "View",
    "equity",
    "evaluate",
    "games",
    "hand_name",
    "liars_bar_v0",
    "load",
    "magic_v0",
    "make",
    "make_vec",
    "play",
    "poker_v0",
    "register_agent",
    "register_game",
    "wrappers",
]

# Names load on first use, so that importing the package, and the command's --help, cost almost nothing.
_HOMES = {
    "analysis.run": ("Run", "load"),
    "cards": ("equity", "evaluate", "hand_name"),
    "core.agent": ("Agent", "Decision"),
    "core.events": ("Event",),
    "core.loop": ("play",),
    "core.moves": ("Choice", "IllegalMove", "Move"),
    "core.vector": ("make_vec",),
    "core.view": ("View",),
    "envs.liars_bar.env": ("liars_bar_v0",),
    "envs.magic.env": ("magic_v0",),
    "envs.poker.env": ("poker_v0",),
}
_SUBPACKAGES = ("analysis", "arena", "baselines", "cards", "envs", "records", "wrappers")


def __getattr__(name: str) -> Any:
    if name in _SUBPACKAGES:
        return import_module(f"{__name__}.{name}")
    for home, names in _HOMES.items():
        if name in names:
            return globals().setdefault(name, getattr(import_module(f"{__name__}.{home}"), name))
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__


register_agent("random", "liarsarena.baselines.uniform:RandomAgent")

register_game(
    "poker", "liarsarena.envs.poker.env:PokerEnv", ("equity", "tight", "loose", "calling", "random", "equity", "tight")
)
register_agent("random", "liarsarena.baselines.poker:RandomPlayer", "poker")
register_agent("calling", "liarsarena.baselines.poker:CallingStation", "poker")
register_agent("tight", "liarsarena.baselines.poker:Tight", "poker")
register_agent("loose", "liarsarena.baselines.poker:LooseAggressive", "poker")
register_agent("equity", "liarsarena.baselines.poker:EquityPlayer", "poker")
register_agent("ppo", "liarsarena.baselines.rl.shipped:full_table", "poker")
register_agent("ppo_heads_up", "liarsarena.baselines.rl.shipped:heads_up", "poker")

register_game("liars_bar", "liarsarena.envs.liars_bar.env:LiarsBarEnv", ("nash", "counter", "honest", "bluffer"))
register_agent("random", "liarsarena.baselines.liars_bar.scripted:Uniform", "liars_bar")
register_agent("honest", "liarsarena.baselines.liars_bar.scripted:Honest", "liars_bar")
register_agent("bluffer", "liarsarena.baselines.liars_bar.scripted:Bluffer", "liars_bar")
register_agent("counter", "liarsarena.baselines.liars_bar.scripted:CardCounter", "liars_bar")
register_agent("nash", "liarsarena.baselines.liars_bar.nash:Nash", "liars_bar")
register_agent("ppo", "liarsarena.baselines.rl.shipped:liars_bar", "liars_bar")

register_game("magic", "liarsarena.envs.magic.env:MagicEnv", ("engine", "random"))
register_agent("engine", "liarsarena.baselines.magic:EnginePlayer", "magic")
register_agent("engine_easy", "liarsarena.baselines.magic:EasyEnginePlayer", "magic")
register_agent("engine_hard", "liarsarena.baselines.magic:HardEnginePlayer", "magic")
