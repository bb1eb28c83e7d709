"""`liarsarena report`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from liarsarena.core.files import expanded
from liarsarena.core.text import printable


def report(
    paths: Annotated[list[Path], typer.Argument(help="Records, or folders of them.")],
    out: Annotated[Path | None, typer.Option(help="[default: report.html, inside the folder if one is given]")] = None,
    title: Annotated[str | None, typer.Option(help="The heading. [default: the name of the folder]")] = None,
    replays: Annotated[
        str | None, typer.Option(help="The episodes to replay, such as 0-9,42, or none. [default: as many as fit]")
    ] = None,
) -> None:
    """Write one HTML file with the standings, charts and replays. It works offline."""
    from liarsarena.analysis.report import REPORT_NAME, write_report
    from liarsarena.analysis.run import Run
    from liarsarena.records.files import read_all

    spans = None if replays is None else _spans(replays)
    run, home = Run(*read_all(*paths)), expanded(paths[0])
    out = out or (home if len(paths) == 1 and home.is_dir() else Path()) / REPORT_NAME
    chosen = None if spans is None else (number for span in spans for number in span)
    typer.echo(printable(f"The report is {write_report(run, out, title=title, replays=chosen)}"))


def _spans(text: str) -> list[range]:
    spans = []
    for part in [] if text.strip().lower() == "none" else text.split(","):
        ends = re.fullmatch(r"\s*(\d+)\s*(?:-\s*(\d+)\s*)?", part)
        if not ends or not (span := range(int(ends[1]), int(ends[2] or ends[1]) + 1)):
            raise ValueError(f"--replays takes episodes such as 0-9,42, or none, and not {part!r}")
        spans.append(span)
    return spans
