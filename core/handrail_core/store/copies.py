"""Taking text out of the database for good: its rows, its free pages and its backups."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from handrail_core.base import paths
from handrail_core.base.errors import StoreError
from handrail_core.base.locks import lock
from handrail_core.store import backups, tables
from handrail_core.store.database import BUSY_SECONDS, db, opened, writing
from handrail_core.store.fields import Edit, Json
from handrail_core.store.migrations import MIGRATIONS

Erasure = Callable[[sqlite3.Connection], int]
"""Gives the number of rows changed. A backup may have an older schema."""


@opened()
def erase(erasure: Erasure, always_compact: bool = False) -> list[Path]:
    """Returns the copies that could not be changed, such as a damaged database that was kept."""
    with writing():
        changed = _apply(erasure, db.connection())
    is_held = (changed or always_compact) and not _compact(db.connection())
    with lock("backup"):  # one that is being made may have read the text already
        set_aside = paths.home().glob("set-aside-*/handrail*.sqlite")
        others = [*(backup.path for backup in backups.listed()), *sorted(set_aside)]
        left = [path for path in others if not _erase_copy(erasure, path)]
    if is_held and always_compact:
        raise StoreError(
            f"Its rows are deleted, but a program that is reading {paths.database_file()} keeps "
            "their old pages alive. Close it, and do this again."
        )
    return left


def columns(connection: sqlite3.Connection) -> dict[str, list[str]]:
    """Every table's, but for the search index, which empties itself when a passage changes."""
    query = """SELECT name FROM sqlite_master
        WHERE type = 'table' AND name NOT LIKE 'sqlite%' AND name NOT GLOB 'passage_index*'"""
    return {
        table: [row[1] for row in connection.execute(f'PRAGMA table_info("{table}")')]
        for (table,) in connection.execute(query).fetchall()
    }


def declared_as(kind: type, connection: sqlite3.Connection) -> Iterator[tuple[str, str, Any]]:
    """The table, name and field of each column of that kind in this copy."""
    present = columns(connection)
    for name, table in tables.declared().items():
        for column, field in table._meta.columns.items():
            if isinstance(field, kind) and column in present.get(name, ()):
                yield name, column, field


def rewrite_json(connection: sqlite3.Connection, edit: Edit) -> int:
    before = connection.total_changes
    for table, column, field in declared_as(Json, connection):
        query = f"SELECT rowid, {column} FROM {table} WHERE {column} NOT NULL"
        for id, text in connection.execute(query).fetchall():
            if (new := edit(field.fields, row := json.loads(text))) is None:
                connection.execute(f"DELETE FROM {table} WHERE rowid = ?", (id,))
            elif new != row:
                statement = f"UPDATE {table} SET {column} = ? WHERE rowid = ?"
                connection.execute(statement, (json.dumps(new), id))
    return connection.total_changes - before


def _apply(erasure: Erasure, connection: sqlite3.Connection) -> int:
    if changed := erasure(connection):
        # The patterns' report quotes the archive. It is made again when it is missed.
        connection.execute("DELETE FROM meta WHERE name LIKE 'patterns%'")
        connection.execute("REPLACE INTO meta VALUES ('erasure', ?)", (os.urandom(8).hex(),))
    return changed


def _compact(connection: sqlite3.Connection) -> bool:
    """False if a reader holds on to the old pages."""
    connection.execute("VACUUM")
    return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


def _erase_copy(erasure: Erasure, path: Path) -> bool:
    try:
        before = path.stat()
        if backups.check(path) > len(MIGRATIONS):
            return False
        with closing(sqlite3.connect(path, timeout=BUSY_SECONDS)) as connection:
            with connection:
                changed = _apply(erasure, connection)
            if changed or connection.execute("PRAGMA freelist_count").fetchone()[0]:
                _compact(connection)
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))  # its date says what it holds
    except (sqlite3.Error, OSError):
        return False
    return True
