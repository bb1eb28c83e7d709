"""`liarsarena verify`."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Annotated

import typer

from liarsarena.core.text import printable

_EXAMPLES = 3


def verify(paths: Annotated[list[Path], typer.Argument(help="Records, or folders of them.")]) -> None:
    """Replay records through the rules. Exits with 1 if any breaks them."""
    from liarsarena.records import verify as checker
    from liarsarena.records.files import record_files

    counts: Counter[str] = Counter()
    origins: dict[tuple[str, str], list[str]] = defaultdict(list)
    for file in record_files(*paths):
        for origin, status, notes in checker.verify(file):
            counts[status] += 1
            for note in notes:
                if status == "failed":
                    typer.echo(printable(f"FAILED {origin}: {note}"))
                else:
                    origins[status, note].append(origin)
    for (verdict, note), named in sorted(origins.items()):
        more = f" and {len(named) - _EXAMPLES:,} more" * (len(named) > _EXAMPLES)
        typer.echo(printable(f"{len(named):,} {verdict}: {note}"))
        typer.echo(printable(f"    {', '.join(named[:_EXAMPLES])}{more}"))
    typer.echo(", ".join(f"{counts[status]:,} {status}" for status in ("match", "explained", "skipped", "failed")))
    if counts["failed"]:
        raise typer.Exit(1)
