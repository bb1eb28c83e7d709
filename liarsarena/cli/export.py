"""`liarsarena export`."""

from pathlib import Path
from typing import Annotated

import typer

from liarsarena.core.text import printable


def export(
    paths: Annotated[list[Path], typer.Argument(help="Records, or folders of them.")],
    format: Annotated[str, typer.Option(help="parquet, csv, npz, chat, phh or liars-bar-llm.")],
    out: Annotated[
        Path, typer.Option(help="A file for npz, chat and phh, and otherwise a folder. Nothing is overwritten.")
    ],
    player: Annotated[
        list[str] | None, typer.Option(help="For npz and chat: only this player's decisions. Can be repeated.")
    ] = None,
) -> None:
    """Write records as tables, as training data, or in another project's format."""
    from liarsarena.analysis import exports
    from liarsarena.analysis.run import Run
    from liarsarena.records.files import read_all

    exports.checked_format(format)
    run = Run(*read_all(*paths))
    typer.echo(printable(exports.export(run, out, format, player or ())))
    if run.skipped:
        typer.echo(f"Left out {len(run.skipped):,} that are not games we play: `liarsarena verify` lists them")
