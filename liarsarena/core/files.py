"""Reading a text file that a user brings."""

import io
import os
from pathlib import Path


def expanded(path: str | os.PathLike[str]) -> Path:
    """With `~` as the home folder. Unlike `Path.expanduser`, it leaves a name such as `~draft.phh` alone."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def read_text(path: Path, most_mib: int) -> str:
    """The text, with any line ends as `\\n`. Raises ValueError if it is too large or is not UTF-8."""
    with path.open("rb") as file:
        content = file.read((most_mib << 20) + 1)
    if len(content) > most_mib << 20:
        raise ValueError(f"{path} is larger than the limit of {most_mib:,} MiB")
    try:
        text = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig").read()
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8 text (byte {error.start:,}): save it as UTF-8") from None
    if "\0" in text:
        raise ValueError(f"{path} holds NUL characters: save it as plain UTF-8 text")
    return text
