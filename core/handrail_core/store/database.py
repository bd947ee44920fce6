"""Opening the database, and bringing it up to date."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import peewee

from handrail_core import paths
from handrail_core.errors import StoreError
from handrail_core.locks import lock
from handrail_core.store.migrations import MIGRATIONS

BUSY_SECONDS = 20

_PRAGMAS = {"synchronous": "normal", "temp_store": "memory"}

db = peewee.SqliteDatabase(None, autoconnect=False)


@contextmanager
def opened() -> Iterator[None]:
    """Connects this thread, unless it is connected already. Also works as a decorator."""
    if not db.is_closed():
        yield
        return
    path = paths.database_file()
    try:
        _connect(path)
        yield
    except (peewee.DatabaseError, sqlite3.DatabaseError) as error:
        raise StoreError(
            f"The database {path} cannot be used: {error}. Handrail has left it as it is. Check "
            f"the disk's free space and the file's permissions; backups are in {path.parent}."
        ) from error
    finally:
        if not db.is_closed():
            db.close()


@contextmanager
def writing() -> Iterator[None]:
    """One transaction that holds the write lock from its start, so that its reads stay true."""
    with opened(), db.transaction("IMMEDIATE"):  # when nested it joins; a savepoint is slow
        yield


def _connect(path: Path) -> None:
    if not path.exists():
        (paths.folder() / path.name).touch(mode=0o600)  # the WAL files copy this mode
    if db.database != str(path):
        db.init(str(path), timeout=BUSY_SECONDS, pragmas=_PRAGMAS)
    db.connect()
    if _version(path) < len(MIGRATIONS):
        _migrate(path)


def _version(path: Path) -> int:
    version: int = db.user_version
    if version > len(MIGRATIONS):
        raise StoreError(f"{path} was written by a newer Handrail. Upgrade Handrail to open it.")
    return version


def _migrate(path: Path) -> None:
    with lock("migrate"):
        db.page_size = 16384  # halves the cost of an import's commits; only a new file takes it
        db.journal_mode = "wal"
        is_new = _version(path) == 0
        while (version := _version(path)) < len(MIGRATIONS):
            if not is_new:
                _back_up(path.with_name(f"{path.stem}.backup-v{version}{path.suffix}"))
            with db.atomic("IMMEDIATE"):
                MIGRATIONS[version](db)
                db.user_version = version + 1


def _back_up(target: Path) -> None:
    target.touch(mode=0o600)
    with closing(sqlite3.connect(target)) as copy:
        db.connection().backup(copy)  # a file copy would miss what is still in the WAL
