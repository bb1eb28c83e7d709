"""An append-only file of lines that a kill or a full disk cannot garble."""

from pathlib import Path


class LineFile:
    def __init__(self, path: Path, must_be_new: bool = False) -> None:
        self.path = path
        self._file = path.open("xb" if must_be_new else "ab", buffering=0)
        self.size = self._file.tell()

    def lines(self) -> list[bytes]:
        """The whole lines. A last one that was cut short is taken off the file."""
        with self.path.open("rb") as file:
            lines = list(file)
        if lines and not lines[-1].endswith(b"\n"):
            self.drop(lines.pop())
        return lines

    def append(self, lines: bytes) -> None:
        """Hand all of `lines` to the system, or none."""
        try:
            written = self._file.write(lines)
            while written < len(lines):
                written += self._file.write(lines[written:])
        except OSError as error:
            self.drop(b"")
            error.filename = str(self.path)
            raise
        self.size += written

    def drop(self, last_line: bytes) -> None:
        self.size -= len(last_line)
        self._file.truncate(self.size)
        self._file.seek(self.size)

    def close(self) -> None:
        self._file.close()
