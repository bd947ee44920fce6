import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from handrail_core.agents import readers
from handrail_core.base import paths
from handrail_core.guard import record
from handrail_core.history import importer
from handrail_core.privacy import scrub
from handrail_core.store import backups, copies, meta, rescrub
from support.app.program import wait_for
from support.app.used_home import UsedHome
from support.logs.agent_logs import column, imported
from support.logs.transcript import Transcript

PASSWORD = "Qv7!xk29Lm"


@contextmanager
def older_scrubber():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scrub, "_SPELLINGS", ())
        patch.setattr(rescrub, "scrubber_version", lambda: "older")
        yield


@pytest.fixture
def used(home, chat):
    with older_scrubber():
        used = UsedHome(home, chat)
        log = Transcript(home, "later", cwd=str(used.shop)).task(f"Try {PASSWORD}", PASSWORD)
        log.tool("Bash", {"command": f"unlock {PASSWORD}"})
        importer.sync(readers())
        with closing(sqlite3.connect(paths.database_file())) as connection:
            with connection:
                connection.execute("UPDATE finding SET evidence = ?", [PASSWORD])
                spoil = "UPDATE journal SET entry = replace(entry, 'walrus', ?)"
                connection.execute(spoil, [f"walrus {PASSWORD} "])
            backups.make(connection, backups.listed()[0].version)
    for path in used.holding("walrus"):
        if path.parent.name in ("stop", "logs"):
            path.write_text(path.read_text().replace("walrus", f"walrus {PASSWORD} "))
    assert len(used.holding(PASSWORD)) == 4
    return used


def test_a_new_scrubber_cleans_all_that_is_stored_and_changes_nothing_else(used):
    def kept():
        stops = [(stop.id, stop.cwd, stop.fingerprint) for stop in record.recent()]
        return stops, column("SELECT count(*) FROM tool_call"), column("SELECT key FROM session")

    before = kept()
    imported()
    assert not used.holding(PASSWORD)
    assert "Try [redacted password]" in column("SELECT prompt FROM excerpt")
    assert kept() == before


def test_it_is_done_once(used, monkeypatch):
    rescrub.catch_up()
    monkeypatch.setattr(copies, "erase", pytest.fail)
    assert rescrub.catch_up() == []


@pytest.mark.parametrize(
    ("module", "step"),
    [(copies, "_apply"), (copies, "_compact"), (copies, "_erase_copy"), (meta, "write")],
)
def test_it_is_finished_after_an_interruption(used, module, step):
    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, step, interrupt)
        with pytest.raises(KeyboardInterrupt):
            rescrub.catch_up()
    assert rescrub.is_outdated()
    rescrub.catch_up()
    assert not used.holding(PASSWORD)


def test_the_app_does_it_though_no_log_has_changed(used, handrail):
    handrail.serve()
    wait_for(lambda: not rescrub.is_outdated())
    assert column("SELECT DISTINCT evidence FROM finding") == ["[redacted password]"]


@pytest.mark.parametrize("name", ["scrub.py", "shapes.py", "vocabulary.py"])
def test_any_edit_of_the_rules_makes_a_new_scrubber(name, monkeypatch):
    before, read = rescrub.scrubber_version(), Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: read(path) + b"#" * (path.name == name))
    assert rescrub.scrubber_version.__wrapped__() != before
