"""Copies of the database: one for each of the last two schema versions, the current one daily."""

import contextlib
import os
import sqlite3
from pathlib import Path
from typing import NamedTuple

from handrail_core.base import clock, paths
from handrail_core.base.locks import lock

VERSIONS_KEPT = 2


class Backup(NamedTuple):
    version: int
    at: int
    path: Path


def listed(up_to_version: float = float("inf")) -> list[Backup]:
    """The latest schema first."""
    found = []
    for path in paths.home().glob(_path("*").name):
        with contextlib.suppress(OSError, ValueError):
            version = int(path.stem.rpartition("-v")[2])
            found.append(Backup(version, path.stat().st_mtime_ns // 1_000_000, path))
    return sorted((one for one in found if one.version <= up_to_version), reverse=True)


def is_due(version: int) -> bool:
    own = (one for one in listed() if one.version == version)
    return not any(abs(clock.now() - one.at) < clock.DAY for one in own)


def make(source: sqlite3.Connection, version: int) -> None:
    """The last backup stays until the new one is whole and sound, so damage never replaces it."""
    draft = paths.home() / "backup.draft"
    with lock("backup"):
        try:
            draft.unlink(missing_ok=True)
            draft.touch(mode=0o600)
            # Unlike a copy of the pages, this takes no deleted text along.
            source.execute("VACUUM INTO CAST(? AS TEXT)", (os.fsencode(draft),))
            check(draft)
            with draft.open("ab") as file:
                os.fsync(file.fileno())
            draft.replace(_path(version))
        finally:
            draft.unlink(missing_ok=True)
    for old in listed(version)[VERSIONS_KEPT:]:
        old.path.unlink(missing_ok=True)


def check(path: Path, thoroughly: bool = False) -> int:
    """Its schema version. Raises SQLite's own error if it is damaged."""
    with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True)) as connection:
        pragma = "integrity_check" if thoroughly else "quick_check"
        if connection.execute(f"PRAGMA {pragma}(1)").fetchone() != ("ok",):
            error = sqlite3.DatabaseError("database disk image is malformed")
            error.sqlite_errorcode = sqlite3.SQLITE_CORRUPT
            raise error
        return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _path(version: int | str) -> Path:
    return paths.home() / f"handrail.backup-v{version}.sqlite"
