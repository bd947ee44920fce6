"""The files beside the database that hold text: the guard's and the reflexes' records, and logs."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from handrail_core import settings
from handrail_core.base import paths
from handrail_core.base.files import write_atomically

Row = dict[str, Any]


def records() -> list[Path]:
    """Each line of each is one JSON object."""
    home = paths.home()
    globs = ("guard/stops/*.json", "guard/passes/*.json", "reflexes/*.jsonl", "savings/*.json")
    return sorted(path for glob in globs for path in home.glob(glob))


def debug_logs() -> list[Path]:
    """The classifier's, which are JSON lines too."""
    if not (chosen := settings.last_good().classifier.debug_log):
        return []
    path = paths.home() / Path(chosen).expanduser()
    return [file for file in (path, Path(f"{path}.1")) if file.is_file()]


def logs() -> list[Path]:
    return sorted([*paths.home().glob("logs/handrail.log*"), *paths.home().glob("logs/window.log")])


def rows(path: Path) -> Iterator[Row]:
    with suppress(FileNotFoundError):
        yield from filter(None, map(_row, path.read_bytes().splitlines()))


def edit_rows(path: Path, edit: Callable[[Row], Row | None]) -> None:
    """None drops a row. A line that is no row, as after a crash, goes if its text would change."""

    def edited(line: bytes) -> bytes:
        if (row := _row(line)) is None:
            torn = {"text": line.decode(errors="replace")}
            return line if edit(torn) == torn else b""
        new = edit(row)
        return b"" if new is None else line if new == row else f"{json.dumps(new)}\n".encode()

    _edit(path, edited)


def edit_lines(path: Path, edit: Callable[[str], str]) -> None:
    _edit(path, lambda line: edit(line.decode(errors="replace")).encode())


def _row(line: bytes) -> Row | None:
    with suppress(ValueError):
        row = json.loads(line)
        return row if isinstance(row, dict) else None
    return None


def _edit(path: Path, edit: Callable[[bytes], bytes]) -> None:
    with suppress(FileNotFoundError):  # each is cut back as it grows
        before = path.read_bytes()
        after = b"".join(map(edit, before.splitlines(keepends=True)))
        if after == before:
            return
        if path.suffix != ".json":
            path.write_bytes(after)  # in place, since the app holds its log open
        elif after:
            write_atomically(path, after)
        else:
            path.unlink()
