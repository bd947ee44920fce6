"""What went wrong with the database, and what the user can do about it."""

import sqlite3
from datetime import datetime

from handrail_core.base import paths
from handrail_core.base.errors import DamagedStoreError, StoreError
from handrail_core.store import backups
from handrail_core.store.migrations import MIGRATIONS

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_WRITABLE = "Make it and its folder writable for you."
_ADVICE = {
    sqlite3.SQLITE_FULL: "Free some space on that disk.",
    sqlite3.SQLITE_IOERR: "Check that the disk is connected and has free space.",
    sqlite3.SQLITE_READONLY: _WRITABLE,
    sqlite3.SQLITE_CANTOPEN: _WRITABLE,
    sqlite3.SQLITE_BUSY: "Close any other program that has it open, and try again.",
}


def explain(error: BaseException) -> StoreError:
    code, cause = _first(error)
    if code in _DAMAGE:
        return damaged(cause)
    advice = _ADVICE.get(code, "If this goes on, `handrail restore` checks it for damage.")
    return StoreError(f"{_unusable(cause)} {advice}")


def damaged(cause: str) -> DamagedStoreError:
    return DamagedStoreError(f"{_unusable(f'it is damaged ({cause})')} Run {_offer()}")


def lost() -> DamagedStoreError:
    return DamagedStoreError(
        f"The database {paths.database_file()} is missing or empty. Run {_offer()} "
        "To start afresh instead, delete the handrail.backup files beside it."
    )


def too_new() -> DamagedStoreError:
    return DamagedStoreError(
        f"{paths.database_file()} was written by a newer Handrail, and is left as it is. "
        f"Upgrade Handrail to open it, or run {_offer()}"
    )


def _unusable(cause: str) -> str:
    path = paths.database_file()
    return f"The database {path} cannot be used: {cause}. Handrail has left it as it is."


def _offer() -> str:
    if found := backups.listed(len(MIGRATIONS)):
        date = f"{datetime.fromtimestamp(found[0].at / 1000):%Y-%m-%d %H:%M}"
        return f"`handrail restore` to go back to the backup of {date}, {found[0].path.name}."
    return "`handrail restore` to set it aside and import the logs again; there is no backup."


def _first(error: BaseException) -> tuple[int, str]:
    """On a full disk SQLite rolls back by itself, and our own rollback's error hides the cause."""
    found, link = (0, str(error)), error
    while True:
        if code := getattr(link, "sqlite_errorcode", 0):
            found = (code & 0xFF, str(link))
        if link.__context__ is None:
            return found
        link = link.__context__
