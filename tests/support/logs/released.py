"""An archive as the first release would have left it."""

from peewee import SqliteDatabase

from handrail_core.base import paths
from handrail_core.store.migrations import MIGRATIONS

VERSION = 5


def as_released():
    """Takes the archive back to that schema. It keeps the rows, less what came later."""
    archive, old = SqliteDatabase(paths.database_file()), SqliteDatabase(":memory:")
    with archive.connection_context(), old.connection_context():
        old.page_size = archive.page_size
        for step in MIGRATIONS[:VERSION]:
            step(old)
        for table in old.get_tables():
            names = [column.name for column in old.get_columns(table)]
            rows = archive.execute_sql(f"SELECT {', '.join(names)} FROM {table}")
            insert = f"REPLACE INTO {table} VALUES ({', '.join('?' * len(names))})"
            old.cursor().executemany(insert, rows)
        old.user_version = VERSION
        old.connection().backup(archive.connection())
