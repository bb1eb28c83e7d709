"""A run as one HTML file that works offline, and as a summary for a notebook."""

import base64
import hashlib
import os
from collections.abc import Iterable
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from liarsarena import __version__
from liarsarena.analysis.report.replays import Replays, pack
from liarsarena.analysis.report.sections import notices, sections
from liarsarena.analysis.run import Run
from liarsarena.core.files import expanded
from liarsarena.core.text import printable

__all__ = ["REPORT_NAME", "run_html", "write_report"]

REPORT_NAME = "report.html"

_ASSETS = Path(__file__).with_name("assets")
_SIGNATURE = b'<meta name="generator" content="liarsarena'
_JINJA = Environment(
    loader=FileSystemLoader(_ASSETS),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    finalize=lambda value: printable(value) if type(value) is str else value,
)


def write_report(
    run: Run, path: str | os.PathLike[str], title: str | None = None, replays: Iterable[int] | None = None
) -> Path:
    """Write the report to a file, or into a folder, and return its path. Only an earlier report is ever replaced.

    `replays` are the episodes for the viewer. Without them it has as many as fit.
    """
    path = _checked(expanded(path))
    chosen = {}
    for number in range(len(run.episodes)) if replays is None else replays:
        if not 0 <= number < len(run.episodes):
            raise ValueError(f"there is no episode {number} to replay: they run from 0 to {len(run.episodes) - 1}")
        chosen[int(number)] = run.episodes[number]
    packed, colours = pack(chosen), dict[str, str]()
    script = _script(packed)
    page = _JINJA.get_template("report.html").render(
        title=title or _title(run),
        version=__version__,
        notices=notices(run),
        sections=sections(run, colours),
        colours=colours,
        replays=packed,
        episodes=len(run.episodes),
        index={"index": packed.index, "colours": [(printable(name), colour) for name, colour in colours.items()]},
        style=Markup("\n".join([*_assets("page.css", "figures.css", "viewer.css"), *packed.drawings(".css")])),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_bytes(page.encode())
        return draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def run_html(run: Run) -> str:
    """The standings and the running totals, with no script, in the colours of whatever page they are put in."""
    colours: dict[str, str] = {}
    return _JINJA.get_template("notebook.html").render(
        notices=notices(run),
        sections=sections(run, colours, is_brief=True),
        colours=colours,
        style=Markup(*_assets("figures.css")),
    )


def _checked(path: Path) -> Path:
    path = path / REPORT_NAME if path.is_dir() else path
    if path.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"{path}: the name of a report must end in .html")
    if path.exists():
        with path.open("rb") as file:
            if _SIGNATURE not in file.read(500):
                raise FileExistsError(f"{path} is already there and is not a report, so it is not overwritten")
    return path


def _title(run: Run) -> str:
    folders = {Path(episode.origin).absolute().parent for episode in run.episodes}
    return (Path(os.path.commonpath(folders)).name if folders else "") or "liarsarena"


def _script(replays: Replays) -> str:
    """Each game's drawing is in a block of its own, so that its names stay its own."""
    drawings = (f"{{\n{drawing}}}\n" for drawing in replays.drawings(".js"))
    return "\n".join([*_assets("elements.js", "changes.js", "minds.js"), *drawings, *_assets("viewer.js")])


def _assets(*names: str) -> list[str]:
    return [(_ASSETS / name).read_text("utf-8") for name in names]
