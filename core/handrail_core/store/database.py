"""Opening the database, and bringing it up to date."""

import sqlite3
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import peewee

from handrail_core.base import paths
from handrail_core.base.locks import lock
from handrail_core.store import backups, failures
from handrail_core.store.migrations import MIGRATIONS

BUSY_SECONDS = 20

_PRAGMAS = [("synchronous", "normal"), ("temp_store", "memory")]

db = peewee.SqliteDatabase(None, _PRAGMAS, autoconnect=False)
_thread = threading.local()


@contextmanager
def opened() -> Iterator[None]:
    """Connects this thread, unless it is connected already. Also works as a decorator."""
    if getattr(_thread, "is_inside", False):
        yield
        return
    _thread.is_inside, stays = True, False
    try:
        if db.is_closed():
            _connect(paths.database_file())
        yield
        stays = getattr(_thread, "stays", False)
    except (peewee.DatabaseError, sqlite3.DatabaseError) as error:
        raise failures.explain(error) from error
    finally:
        _thread.is_inside = False
        if not (stays or db.is_closed()):
            db.close()


def stay_connected() -> None:
    """For a thread that looks every minute: each new connection can touch SQLite's files."""
    _thread.stays = True


@contextmanager
def writing() -> Iterator[None]:
    """One transaction that holds the write lock from its start, so that its reads stay true."""
    with opened(), db.transaction("IMMEDIATE"):  # when nested it joins; a savepoint is slow
        yield


@opened()
def back_up_if_due() -> None:
    """Reading every page also finds damage that no query has met yet."""
    if backups.is_due(len(MIGRATIONS)):
        backups.make(db.connection(), len(MIGRATIONS))


def _connect(path: Path) -> None:
    if not path.exists():
        (paths.folder() / path.name).touch(mode=0o600)  # the WAL files copy this mode
    for helper in (Path(f"{path}-wal"), Path(f"{path}-shm")):
        with suppress(OSError):
            if not helper.stat().st_mode & stat.S_IWUSR:  # made while the database was read-only
                helper.chmod(0o600)
    db.init(str(path), timeout=BUSY_SECONDS)  # each time, as another thread may be halfway through
    db.connect()
    if _version() < len(MIGRATIONS):
        _migrate()


def _version() -> int:
    version: int = db.user_version
    if version > len(MIGRATIONS):
        raise failures.too_new()
    return version


def _migrate() -> None:
    with lock("migrate"):
        if (version := _version()) == len(MIGRATIONS):
            return
        if version:
            backups.make(db.connection(), version)
        elif backups.listed():  # a new database would soon replace the old one's backup
            raise failures.lost()
        db.page_size = 16384  # halves the cost of an import's commits; only a new file takes it
        db.journal_mode = "wal"
        with db.atomic("IMMEDIATE"):
            for step in MIGRATIONS[version:]:
                step(db)
            db.user_version = len(MIGRATIONS)
