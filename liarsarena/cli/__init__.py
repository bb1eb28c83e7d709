"""The `liarsarena` command. Each subcommand imports what it needs when it runs, which keeps --help quick."""

import typer

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


def main() -> None:
    app()
