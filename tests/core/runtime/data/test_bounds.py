"""Nothing that Handrail keeps beside the archive grows without end."""

import logging

from handrail_core.base import clock, paths
from handrail_core.contracts.events import BeforeTool, Origin, Shell, ToolCall
from handrail_core.guard import reflex
from handrail_core.snapshots import contents, manifests
from handrail_core.store import backups, spool
from handrail_core.store.database import db, opened
from handrail_desktop import logs


def sizes(*folder):
    return [path.stat().st_size for path in paths.home().joinpath(*folder).iterdir()]


def test_the_log_rotates(monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logs, "LARGEST_LOG", 2000)
    logs.start_logging()
    for number in range(200):
        logging.getLogger("handrail").warning("Line %d %s", number, "of the log " * 9)
    logging.root.handlers[0].close()
    assert [size <= 2000 for size in sizes("logs")] == [True] * 3
    assert "Line 199" in (paths.home() / "logs" / "handrail.log").read_text()


def test_stops_and_snapshots_give_way_by_number_with_no_app(home, monkeypatch):
    monkeypatch.setitem(spool.KINDS, "stop", spool.Bounds(8))
    monkeypatch.setattr(manifests, "MOST_SNAPSHOTS", 5)
    start, call = clock.now(), ToolCall("call", "tool", {}, (Shell("rm notes.txt"),))
    for number in range(30):
        monkeypatch.setattr(clock, "now", lambda number=number: start + number * clock.MINUTE)
        (home / "notes.txt").write_text(f"Draft {number}")
        origin = Origin("some-agent", "one", str(home))
        reflex.decide(BeforeTool(origin, {"HOME": str(home)}, call, True))
    assert len(sizes("spool", "stop")) == 8
    assert 5 <= len(sizes("guard", "blobs")) == len(sizes("guard", "snapshots")) <= 6
    assert contents.read(manifests.listed()[0].files[0].blob) == b"Draft 29"


def test_daily_backups_and_upgrades_leave_two_backups():
    with opened():
        for version in (1, 1, 2, 3, 3, 3, 4):
            backups.make(db.connection(), version)
    assert [backup.version for backup in backups.listed()] == [4, 3]
