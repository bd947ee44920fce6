"""Kills while the files of a home from before the journal are moved in, and while a drain runs."""

import json
import os
import shutil
import signal
import sqlite3
from contextlib import closing
from itertools import count

import pytest

from handrail_core.agents.calls import last_call
from handrail_core.base import clock, paths
from handrail_core.guard import record
from handrail_core.runtime.data import purge
from handrail_core.snapshots import choice, manifests
from handrail_core.steering.savings import report
from handrail_core.store import database, journal, spool
from handrail_core.store.database import db, opened
from handrail_core.store.migrations import MIGRATIONS
from support.app.faults import dies, killed_at

CALLED = 1_700_000_000


def write(name, *rows):
    path = paths.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


@pytest.fixture
def old_home(home, monkeypatch):
    """Gives a function that lays it out afresh."""
    with monkeypatch.context() as patch:
        patch.setattr(database, "MIGRATIONS", MIGRATIONS[:5])
        with opened():
            pass
    monkeypatch.setitem(spool.KINDS, "stop", spool.Bounds(1000))  # so that each leaves the spool
    now = clock.now()
    for id, verdict in (("0a", "ask"), ("0b", "pass")):
        stop = record.Stop(id, now, "pi", str(home), f"rm {id}", verdict, "Why.", "f1")
        write(f"guard/stops/{now:014}-{id}.json", stop._asdict())
        write(f"guard/snapshots/{now:014}-{id}.json", [id, now, [], [], 0, [], []])
    firing = journal.Firing(now, "loops", "pi", str(home), "Again.")._asdict()
    write("reflexes/loops.old.jsonl", firing | {"detail": "First."}, firing)
    with write("reflexes/loops.jsonl", firing, firing | {"detail": "Last."}).open("a") as torn:
        torn.write('\n{"at": 1')
    changes = [{"at": now, "reflex": "effort", "detail": "Low."}]
    session = {"agent": "pi", "session": "one", "cwd": str(home), "requests": 7, "changes": changes}
    write(f"savings/{'a' * 32}.json", session | {"plan": {"effort": "low"}})
    os.utime(write("last-call/pi"), (CALLED, CALLED))
    shutil.copytree(paths.home(), home / "old")

    def afresh():
        shutil.rmtree(paths.home())
        shutil.copytree(home / "old", paths.home())

    return afresh


def places():
    return [(one.id, one.cwd, one.occasion) for one in choice.placed(manifests.listed())]


def check_whole(home):
    for _ in range(2):  # before the next drain, and after it
        assert places() == [("0b", str(home), "pass"), ("0a", str(home), "stop")]
        assert [stop.command for stop in record.recent(passes=True)] == ["rm 0b", "rm 0a"]
        details = [one.detail for one in journal.firings("loops")]
        assert details == ["Last.", "Again.", "Again.", "First."]
        assert [(one.requests, len(one.changes)) for one in report.accounts()] == [(7, 1)]
        assert last_call.read("pi") == CALLED * 1000
        journal.drain()
    with opened():
        assert len(journal.drained()) == 8
    for old in ("guard/stops", "reflexes", "last-call"):
        assert not (paths.home() / old).exists()


def test_a_kill_before_any_change_to_a_file(old_home, home):
    for step in count():
        old_home()
        was_killed = killed_at(step, journal.drain)
        check_whole(home)
        if not was_killed:
            break
    assert step > 20


def test_a_kill_before_any_statement_that_writes(old_home, home):
    def drain(left):
        def trace(statement):
            nonlocal left
            left -= not statement.startswith(("SELECT", "PRAGMA", "--"))
            if left < 0:
                os.kill(os.getpid(), signal.SIGKILL)

        def traced():
            connection = connect()
            connection.set_trace_callback(trace)
            return connection

        connect, db._connect = db._connect, traced
        journal.drain()

    for step in count():
        old_home()
        was_killed = dies(lambda step=step: drain(step))
        check_whole(home)
        if not was_killed:
            break
    assert step > 20


def test_old_snapshots_know_their_folder_with_no_database(old_home, home):
    before = places()
    with closing(sqlite3.connect(paths.database_file())) as untouched:
        assert untouched.execute("PRAGMA user_version").fetchone() == (5,)
    journal.drain()
    paths.database_file().write_bytes(b"damaged" * 1000)
    assert places() == before == [("0b", str(home), "pass"), ("0a", str(home), "stop")]


def test_a_purge_knows_the_old_files(old_home):
    purge.purge()
    assert not paths.home().exists()
