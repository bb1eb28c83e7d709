"""PettingZoo environments for games of hidden information."""

import pkgutil
from importlib import import_module
from typing import TYPE_CHECKING, Any

# envs/, wrappers/ and baselines/ lie beside this folder in a checkout, and inside it once installed.
__path__ = pkgutil.extend_path(__path__, __name__)

if TYPE_CHECKING:
    from liarsarena.cards import equity, evaluate

__version__ = "0.1.0"

# Names load on first use, so that importing the package, and the command's --help, cost almost nothing.
_HOMES = {
    "equity": "cards",
    "evaluate": "cards",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'liarsarena' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"liarsarena.{_HOMES[name]}"), name)
    return globals()[name]
