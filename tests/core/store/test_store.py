import sqlite3
from contextlib import closing

import pytest

from handrail_core.base import paths
from handrail_core.base.errors import StoreError
from handrail_core.store import tables
from handrail_core.store.database import db, opened
from handrail_core.store.migrations import MIGRATIONS
from support.logs.agent_logs import column, imported
from support.logs.transcript import Transcript
from support.systems import is_private


@pytest.fixture
def later_step():
    """Adds a migration, as a later release would."""
    count = len(MIGRATIONS)
    yield MIGRATIONS.append
    del MIGRATIONS[count:]


def test_a_new_database_is_private_and_in_wal_mode():
    with opened():
        assert db.journal_mode == "wal"
        tables.Meta.insert(name="a", value="b").execute()
        made = list(paths.home().glob("handrail.sqlite*"))
        assert len(made) == 3
        assert all(is_private(path) for path in [paths.home(), *made])
    assert not list(paths.home().glob("*backup*"))


def test_a_migration_keeps_the_rows_and_is_preceded_by_a_backup(home, later_step):
    Transcript(home).tasks(2)
    before = imported()
    version = len(MIGRATIONS)
    later_step(lambda db: db.execute_sql("ALTER TABLE task ADD COLUMN note TEXT"))
    assert imported() == before
    assert column("PRAGMA user_version") == [version + 1]
    backup = paths.home() / f"handrail.backup-v{version}.sqlite"
    assert is_private(backup)
    with closing(sqlite3.connect(backup)) as old:
        assert old.execute("PRAGMA user_version").fetchone() == (version,)
        assert old.execute("SELECT count(*) FROM task").fetchone() == (2,)


def test_a_failed_migration_changes_nothing(home, later_step):
    Transcript(home).tasks(2)
    imported()
    later_step(lambda db: [db.execute_sql(sql) for sql in ("DROP TABLE task", "NONSENSE")])
    with pytest.raises(StoreError), opened():
        pass
    assert column("SELECT count(*) FROM task") == [2]
    assert column("PRAGMA user_version") == [len(MIGRATIONS) - 1]
