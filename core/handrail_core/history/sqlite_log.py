"""Reading an agent's SQLite database without changing it or leaving a file beside it."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

_LOCK_WAIT_SECONDS = 1
_WAL_FORMAT = b"\x02\x02"  # bytes 18 and 19 of the header


class Database:
    """One consistent view. Tables are asked for by name, since others hold credentials."""

    def __init__(self, connection: sqlite3.Connection, unlocked: Path | None) -> None:
        self._connection = connection
        self._unlocked = unlocked
        self._stamp = _stamp(unlocked)
        connection.text_factory = lambda text: text.decode(errors="replace")
        connection.execute("BEGIN")
        self.tables = {name for (name,) in self.rows("SELECT name FROM sqlite_master")}

    def rows(self, sql: str, *values: object) -> Iterator[Any]:
        return self._connection.execute(sql, values)

    def columns(self, table: str, names: str) -> str:
        """A select list of the space-separated names, with NULL for any that this version lacks."""
        present = {row[1] for row in self.rows(f"PRAGMA table_info({table})")}
        return ", ".join(name if name in present else "NULL" for name in names.split())

    def confirm(self) -> None:
        """Call before moving a bookmark: a file read without locks must have stood still."""
        if _stamp(self._unlocked) != self._stamp:
            raise OSError("the database changed while it was being read")


@contextmanager
def opened(path: Path) -> Iterator[Database]:
    """A locked or damaged database raises `OSError`, like any unreadable file."""
    try:
        with ExitStack() as stack:
            uri, unlocked = _address(path.resolve(), stack)
            connection = sqlite3.connect(uri, uri=True, timeout=_LOCK_WAIT_SECONDS)
            yield Database(stack.enter_context(closing(connection)), unlocked)
    except (sqlite3.Error, UnicodeDecodeError) as error:  # the second: a damaged schema's message
        raise OSError(f"the database cannot be read: {error}") from error


def _address(path: Path, stack: ExitStack) -> tuple[str, Path | None]:
    """Even a read-only connection creates a missing `-wal` or `-shm` file, and then leaves it."""
    log, index = Path(f"{path}-wal"), Path(f"{path}-shm")
    if log.exists() and index.exists():
        return f"{_uri(path)}?mode=ro&readonly_shm=1", None
    if log.exists() and log.stat().st_size:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="handrail-"))
        for file in (path, log):
            shutil.copyfile(file, Path(folder, file.name))
        return f"{_uri(Path(folder, path.name))}?mode=ro", None
    with open(path, "rb") as header:
        if header.read(20)[18:] == _WAL_FORMAT:
            return f"{_uri(path)}?immutable=1", path
    return f"{_uri(path)}?mode=ro", None


def _uri(path: Path) -> str:
    r"""SQLite refuses a host in a URI, so that of a share such as \\wsl$ moves into the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def _stamp(path: Path | None) -> tuple[int, int] | None:
    return ((status := path.stat()).st_size, status.st_mtime_ns) if path else None
