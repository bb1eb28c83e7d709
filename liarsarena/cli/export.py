"""`liarsarena export`."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated

import typer

from liarsarena.core.checks import unknown
from liarsarena.core.text import printable


def export(
    paths: Annotated[list[Path], typer.Argument(help="Records, or folders of them.")],
    format: Annotated[str, typer.Option(help="phh or liars-bar-llm.")],
    out: Annotated[Path, typer.Option(help="A file for phh, and a folder for liars-bar-llm. Nothing is overwritten.")],
) -> None:
    """Write records in another format."""
    from liarsarena.records.files import WRITERS, read_all

    if format.lower() not in WRITERS:
        raise ValueError(unknown("format", format, WRITERS))
    episodes, skipped = read_all(*paths)
    out.parent.mkdir(parents=True, exist_ok=True)
    typer.echo(printable(resolve_name(WRITERS[format.lower()])(episodes, out)))
    if skipped:
        typer.echo(f"Left out {len(skipped):,} that are not games we play: `liarsarena verify` lists them")
