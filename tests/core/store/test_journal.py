import json
import os
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest

from handrail_core.agents.calls import last_call
from handrail_core.base import clock, paths
from handrail_core.base.errors import StoreError
from handrail_core.contracts.events import Origin
from handrail_core.guard import grants, record
from handrail_core.store import database, journal, spool
from support.app.program import wait_for
from support.logs.agent_logs import column, imported
from support.logs.transcript import Transcript


def stop(number):
    origin = Origin("some-agent", "one", "/work")
    record.add(f"{number:08x}", origin, f"rm {number}", "deny", "No.", f"{number:016x}")


def numbers(kind):
    return [entry["number"] for entry in journal.read(kind, dict)]


def test_entries_keep_their_order_and_bounds_wherever_they_are(monkeypatch):
    monkeypatch.setitem(spool.KINDS, "firing", spool.Bounds(5, 2))
    spool.add("firing.rare", "only", {"number": -1})
    for number in range(20):
        monkeypatch.setattr(clock, "now", lambda number=number: 1000 - number)  # it runs backwards
        spool.add("firing.loops", f"key{number}", {"number": number})
        if number % 3 == 0:
            journal.drain()
        assert numbers("firing.loops") == [*range(number, -1, -1)][:5]
    journal.drain()
    assert column("SELECT count(*) FROM journal") == [6]
    assert len(spool.files("firing.loops")) == 2
    assert numbers("firing.rare") == [-1]


def test_an_entry_takes_the_place_of_the_last_with_its_key():
    for number, key in enumerate("abaa"):
        spool.add("savings", key, {"number": number})
        if number == 1:
            journal.drain()
    assert (numbers("savings"), len(spool.files("savings"))) == ([3, 1], 1)
    journal.drain()
    assert (numbers("savings"), spool.files("savings")) == ([3, 1], {})


def test_writers_and_drains_that_race_lose_nothing_and_repeat_nothing():
    def write(first):
        for number in range(first, first + 100):
            spool.add("firing.loops", f"key{number}", {"number": number})
            spool.add("savings", f"key{first}", {"number": number})

    def drain():
        while any(writer.is_alive() for writer in writers):
            journal.drain()

    writers = [threading.Thread(target=write, args=(first,)) for first in (0, 100, 200)]
    threads = [*writers, threading.Thread(target=drain), threading.Thread(target=drain)]
    for thread in threads:
        thread.start()
    seen = []
    while any(thread.is_alive() for thread in threads):
        before, seen = seen, numbers("firing.loops")
        assert len(set(seen)) == len(seen)
        assert set(before) <= set(seen)
    journal.drain()
    assert sorted(numbers("firing.loops")) == [*range(300)]
    assert sorted(numbers("savings")) == [99, 199, 299]


def test_a_file_that_cannot_be_removed_yet_brings_back_no_older_entry(monkeypatch):
    def in_use(path, missing_ok=False):
        if path.name == first:
            raise PermissionError
        unlink(path, missing_ok)

    spool.add("savings", "one", {"number": 1})
    [first], unlink = spool.files("savings"), Path.unlink
    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", in_use)
        spool.add("savings", "one", {"number": 2})
        journal.drain()
    journal.drain()
    assert (numbers("savings"), spool.files("savings")) == ([2], {})


def test_only_a_drain_with_news_needs_the_write_lock(monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0)
    stop(1)
    last_call.note("codex")
    journal.drain()
    with closing(sqlite3.connect(paths.database_file())) as importer:
        importer.execute("BEGIN IMMEDIATE")
        dates = {path: os.stat(path).st_mtime_ns for path in spool.folder().rglob("*")}
        journal.drain()
        assert dates == {path: os.stat(path).st_mtime_ns for path in spool.folder().rglob("*")}
        stop(2)
        assert [one.command for one in record.recent()] == ["rm 2", "rm 1"]
        with pytest.raises(StoreError, match="locked"):
            journal.drain()
    journal.drain()
    assert column("SELECT count(*) FROM journal WHERE kind = 'stop'") == [2]


def test_an_import_and_the_app_each_drain_the_spool(home, handrail):
    spool.add("firing.loops", "first", {"number": 1})
    Transcript(home).task()
    imported()
    assert spool.files("firing.loops") == {}
    spool.add("firing.loops", "second", {"number": 2})
    handrail.serve()
    wait_for(lambda: not spool.files("firing.loops"))
    assert numbers("firing.loops") == [2, 1]


def test_a_damaged_database_costs_no_recent_stop_and_is_not_taken_for_none(handrail):
    for number in range(60):
        stop(number)
    last_call.note("codex")
    journal.drain()
    paths.database_file().write_bytes(b"damaged" * 1000)
    assert grants.waiting().command == grants.allow().command == "rm 59"
    assert last_call.read("codex")
    with pytest.raises(StoreError, match="damaged"):
        grants.allow("00000000")
    listed = handrail.run("stops", "--json")
    assert (len(json.loads(listed.stdout)), "damaged" in listed.stderr) == (50, True)
