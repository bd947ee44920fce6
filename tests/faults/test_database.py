"""A database that is damaged, too new, read-only, locked or out of room."""

import os
import shutil
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count

import pytest
from click.testing import CliRunner

from handrail_core.agents import readers
from handrail_core.base import clock, paths
from handrail_core.base.errors import DamagedStoreError, StoreError
from handrail_core.history import importer
from handrail_core.settings import known_secrets
from handrail_core.store import backups, database, recovery
from handrail_core.store.database import back_up_if_due, db, opened, writing
from handrail_core.store.migrations import MIGRATIONS
from handrail_desktop.cli.restore import restore
from support.app.faults import dies, disk_full_at, guard_is_right, killed_at, permissions_apply
from support.app.program import api, wait_for
from support.logs.agent_logs import column, imported
from support.logs.transcript import Transcript

PAGE = 16384
DAMAGE = {
    "not a database": lambda data: b"garbage" * 1000,
    "cut short": lambda data: data[: len(data) // 2],
    "emptied": lambda data: b"",
    "pages zeroed": lambda data: data[:PAGE] + bytes(len(data) - PAGE),
    "newer version": lambda data: data[:60] + (999).to_bytes(4) + data[64:],
}


@pytest.fixture
def archive(home):
    """Three tasks that are in the backup and in no log, and two that are only in a log."""
    old = Transcript(home, "old").tasks(3)
    imported()
    back_up_if_due()
    old.path.unlink()
    Transcript(home, "new").tasks(2)
    return paths.database_file()


def damage(archive, how="not a database"):
    archive.write_bytes(content := DAMAGE[how](archive.read_bytes()))
    return content


@pytest.mark.parametrize("how", DAMAGE)
def test_a_damaged_database_is_kept_and_its_backup_is_offered_and_restored(how, archive):
    content = damage(archive, how)
    with pytest.raises(DamagedStoreError, match="`handrail restore` to go back to the backup of"):
        importer.sync(readers())
    assert archive.read_bytes() == content
    assert recovery.problem()

    done = recovery.restore()

    assert (done.kept_in / archive.name).read_bytes() == content
    assert imported().tasks == 5
    assert recovery.problem() is None
    assert column("PRAGMA journal_mode") == ["wal"]
    assert archive.stat().st_mode & 0o077 == 0


def test_the_running_app_backs_up_and_guards_through_damage_and_a_restore(home, handrail, project):
    log = Transcript(home).tasks(3)
    app = handrail.serve()
    wait_for(backups.listed)
    handrail.end_all()
    log.path.unlink()
    damage(paths.database_file())
    app = handrail.serve()

    assert guard_is_right(project)
    assert "handrail restore" in api(app.link, "activity/summary")["error"]
    assert "Restored the backup" in handrail.run("restore").stdout
    assert app.wait() == 0
    assert imported().tasks == 3
    assert "nothing was changed" in CliRunner().invoke(restore).output


def test_with_no_sound_backup_the_logs_are_imported_again(archive):
    damage(archive)
    backups.listed()[0].path.write_text("torn")
    done = recovery.restore()
    assert (done.backup, len(list(done.kept_in.iterdir()))) == (None, 2)
    assert imported().tasks == 2


def test_a_backup_is_daily_and_damage_never_replaces_it(archive, monkeypatch):
    (backup,) = backups.listed()
    content = backup.path.read_bytes()
    imported()
    back_up_if_due()
    assert backup.path.read_bytes() == content
    monkeypatch.setattr(clock, "now", lambda: backup.at + clock.DAY)
    back_up_if_due()
    assert content != (content := backup.path.read_bytes())

    (page,) = column("SELECT rootpage FROM sqlite_schema WHERE name = 'excerpt'")
    with archive.open("r+b") as file:
        file.seek((page - 1) * PAGE)
        file.write(bytes(PAGE))
    monkeypatch.setattr(clock, "now", lambda: backup.at + 3 * clock.DAY)
    with pytest.raises(DamagedStoreError):
        back_up_if_due()
    assert backup.path.read_bytes() == content


def test_a_secret_that_becomes_known_leaves_the_backups_too(home):
    Transcript(home).task("The word is tangerine-otter")
    imported()
    back_up_if_due()
    (backup,) = backups.listed()
    assert b"tangerine-otter" in backup.path.read_bytes()
    shutil.copy(backup.path, paths.home() / "handrail.backup-v1.sqlite")
    known_secrets.remember("word", "tangerine-otter")
    imported()
    assert {b"tangerine-otter" in one.path.read_bytes() for one in backups.listed()} == {False}


def test_a_kill_at_any_step_of_a_restore_loses_nothing(archive):
    for step in count():
        content = damage(archive)
        was_killed = killed_at(step, recovery.restore)
        if recovery.problem():
            recovery.restore()
        assert imported().tasks == 5
        (kept,) = paths.home().glob(f"set-aside-*/{archive.name}")
        assert kept.read_bytes() == content
        kept.unlink()
        if not was_killed:
            break
    assert step > 3


def test_a_kill_at_any_step_of_a_migration_loses_nothing(archive, monkeypatch):
    def wipe_then_die(db):
        db.cache_size = 1  # so that the unfinished transaction reaches the disk
        db.execute_sql("DELETE FROM task")
        db.execute_sql("CREATE TABLE filler AS SELECT zeroblob(500000)")
        os.kill(os.getpid(), signal.SIGKILL)

    monkeypatch.setattr(database, "MIGRATIONS", [*MIGRATIONS, wipe_then_die])
    assert dies(lambda: importer.sync(readers()))
    monkeypatch.setattr(database, "MIGRATIONS", [*MIGRATIONS, lambda db: None])
    for step in count():
        assert column("SELECT count(*) FROM task") == [3]
        assert backups.check(backups.listed()[0].path) == len(MIGRATIONS)
        if not killed_at(step, opened()(lambda: None)):
            break
    assert column("PRAGMA user_version") == [len(MIGRATIONS) + 1]
    assert imported().tasks == 5
    assert not list(paths.home().glob("*draft*"))


def test_a_read_only_database_says_so_and_works_again_once_it_is_writable(archive):
    archive.chmod(0o400)
    with permissions_apply():
        with pytest.raises(StoreError, match=r"readonly.* writable for you"):
            importer.sync(readers())
        assert recovery.problem() is None
        archive.chmod(0o600)
        assert imported().tasks == 5


def test_a_locked_database_says_so_and_is_not_taken_for_damaged(archive, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0)
    with closing(sqlite3.connect(archive)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(StoreError, match=r"locked.* Close any other program"):
            importer.sync(readers())
    assert imported().tasks == 5


def test_the_app_starts_and_guards_while_the_database_is_locked(archive, handrail, project):
    with closing(sqlite3.connect(archive)) as other:
        other.executescript("PRAGMA locking_mode = exclusive; BEGIN EXCLUSIVE")
        app = handrail.serve()
        assert "http://" in app.link
        assert guard_is_right(project)
    wait_for(lambda: column("SELECT count(*) FROM task") == [5])
    app.terminate()
    assert app.communicate()[0] == ""  # it never gave up on the database


def test_a_full_disk_is_named_even_though_sqlite_has_rolled_back_already(archive):
    @writing()
    def overfill():
        db.pragma("max_page_count", 1)
        db.execute_sql("INSERT INTO meta VALUES ('filler', zeroblob(500000))")

    with pytest.raises(StoreError, match=r"disk is full.* Free some space"):
        overfill()
    assert imported().tasks == 5


def test_an_import_that_runs_out_of_room_says_so_and_loses_nothing(archive, handrail):
    failed = handrail.run("sync", check=False, **disk_full_at(40_000))
    assert failed.returncode == 1
    assert "free space" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert imported().tasks == 5


def test_a_thread_that_stays_connected_still_explains_a_failure_and_then_lets_go(archive):
    def work():
        database.stay_connected()
        importer.sync(readers())
        assert not db.is_closed()
        with pytest.raises(StoreError, match="no such table"), opened():
            db.execute_sql("SELECT * FROM nowhere")
        assert db.is_closed()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(work).result()
