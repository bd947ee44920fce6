"""Agents' databases are read in every state in which they are found, and left as they were."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from handrail_core.history import sqlite_log
from support.logs.agent_logs import change

AGENT = """
import sqlite3, sys
database = sqlite3.connect(sys.argv[1], isolation_level=None)
for statement in sys.stdin:
    database.executescript(statement)
    print(flush=True)
"""


@pytest.fixture
def path(home):
    folder = home / "odd #name 100%"
    folder.mkdir()
    change(
        folder / "a.db", "PRAGMA journal_mode = wal; CREATE TABLE t (n); INSERT INTO t VALUES (1)"
    )
    return folder / "a.db"


@contextmanager
def agent_using(path):
    def run(statement):
        print(statement, file=process.stdin, flush=True)
        assert process.stdout.readline()

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", AGENT, path], **pipes) as process:
        yield run


def total(path):
    with sqlite_log.opened(path) as database:
        return next(database.rows("SELECT sum(n) FROM t"))[0]


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def test_committed_rows_are_seen_while_the_agent_writes(path):
    with agent_using(path) as run:
        run("INSERT INTO t VALUES (2); BEGIN IMMEDIATE; INSERT INTO t VALUES (4)")
        assert total(path) == 3


def test_reading_does_not_hold_up_the_agent(path):
    with agent_using(path) as run:
        run("INSERT INTO t VALUES (2)")
        with sqlite_log.opened(path) as database:
            run("PRAGMA busy_timeout = 0; INSERT INTO t VALUES (4); PRAGMA wal_checkpoint")
            assert list(database.rows("SELECT sum(n) FROM t")) == [(3,)]
        assert total(path) == 7


@pytest.mark.parametrize("left", [("", "-wal"), ("", "-wal", "-shm")])
def test_a_copy_is_read_with_its_log_and_left_unchanged(path, home, left):
    (home / "copy").mkdir()
    with agent_using(path) as run:
        run("INSERT INTO t VALUES (2)")
        for ending in left:
            shutil.copyfile(f"{path}{ending}", home / "copy" / f"a.db{ending}")
    before = contents(home / "copy")
    assert total(home / "copy/a.db") == 3
    assert contents(home / "copy") == before


def test_a_closed_database_that_changes_under_the_reader_is_not_trusted(path):
    with sqlite_log.opened(path) as database:
        change(path, "INSERT INTO t VALUES (zeroblob(9000))")
        with pytest.raises(OSError, match="changed"):
            database.confirm()


def test_a_locked_database_is_reported(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as agent:
        agent.executescript("PRAGMA journal_mode = delete; BEGIN EXCLUSIVE")
        with pytest.raises(OSError, match="locked"):
            total(path)
