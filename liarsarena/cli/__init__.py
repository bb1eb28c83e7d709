"""The `liarsarena` command. Each subcommand imports what it needs when it runs, which keeps --help quick."""

import gc
import io
import pkgutil
import sys
from pathlib import Path

import typer

from liarsarena.core.text import printable

app = typer.Typer(
    help="Games of hidden information, for RL agents and language models.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # They would print local variables, and those can hold API keys.
    rich_markup_mode=None,
)
# Each module here is a subcommand of the same name, unless its name starts with an underscore.
for name in (module.name for module in pkgutil.iter_modules(__path__)):
    if not name.startswith("_"):
        command = pkgutil.resolve_name(f"{__name__}.{name}:{name}")
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command()(command)


def main() -> None:
    sys.path.append(str(Path.cwd()))  # So that `my_bots:MyBot` finds a module in the current folder.
    gc.set_threshold(100_000)  # Records are millions of small objects. At 700, a fifth of the time goes on collecting.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Redirected output on Windows cannot hold every name.
    try:
        app()
    except (ValueError, OSError) as error:
        notes = "".join(f" ({note})" for note in getattr(error, "__notes__", ()))
        sys.exit(printable(f"Error: {error}{notes}"))
