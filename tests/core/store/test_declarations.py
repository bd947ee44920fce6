"""Forgetting, scrubbing again, export and purge know only what is declared."""

import json

import pytest
from peewee import TextField

from handrail_core.agents import connect
from handrail_core.agents.calls import failure, last_call
from handrail_core.base import paths
from handrail_core.contracts.events import Origin, Prompt
from handrail_core.guard import grants, pause
from handrail_core.rewind import keeper
from handrail_core.runtime.data import forget, purge
from handrail_core.settings import file, known_secrets
from handrail_core.snapshots import manifests
from handrail_core.snapshots.undo import undo
from handrail_core.steering.savings import state
from handrail_core.store import copies, journal, rescrub, tables
from handrail_core.store.database import db, opened


def test_every_table_and_text_column_is_declared():
    declared = tables.declared()
    with opened():
        assert copies.columns(db.connection()).keys() == declared.keys()
        for name, table in declared.items():
            columns = {one.name: one.data_type == "TEXT" for one in db.get_columns(name)}
            fields = table._meta.columns.items()
            assert columns == {column: isinstance(one, TextField) for column, one in fields}
            assert not [column for column, one in fields if type(one) is TextField], name


@pytest.fixture
def full(used):
    """With the word in each place that holds text, and one of each other file that is at hand."""
    said = f"{used.shop}/aardvark.py"
    connect.connect("claude-code")
    last_call.note("claude-code")
    failure.report("claude-code", b"{}", PermissionError(13, "Permission denied", said))
    file.update({"reflection.api_key": "a-key-to-keep", "classifier.debug_log": "~/debug.jsonl"})
    (used.home / "debug.jsonl").write_text(json.dumps({"request": {"state": [said]}}) + "\n")
    origin = Origin("claude-code", "one", str(used.shop))
    plan, changes = state.Plan(edits={"a.b": said}), [state.Change(1, "dispatch", said)]
    state.save(origin, state.State(origin.agent, "one", origin.cwd, plan, changes=changes))
    journal.drain()
    commits = manifests.SavedCommits(origin.cwd, "refs/heads/one", "a1", "Feed the aardvark", "b2")
    manifests.save(manifests.Snapshot("c3", manifests.listed()[0].at, commits=[commits]))
    assert len(used.holding("aardvark")) == 4
    keeper.alone(Prompt(origin, {}, "Feed the aardvark", True))("pass", 60)
    assert len(used.holding("aardvark")) == 5
    return used


def test_every_file_of_a_used_home_is_declared(full, handrail):
    grants.allow()
    pause.pause()
    (full.blog / "notes.txt").unlink()
    undo(cwd=full.blog)
    known_secrets.remember("mine", "a secret of mine")
    forget.forget("shop.blog")
    handrail.serve()
    there = {path for path in paths.home().rglob("*") if not path.is_dir()}
    assert [path for path in there - {*purge.own_files(paths.home())} if path.exists()] == []


def test_a_later_secret_leaves_every_place_and_the_rest_stays(full):
    failed_at, _ = failure.latest("claude-code")
    known_secrets.remember("word", "aardvark")
    rescrub.catch_up()
    assert not full.holding("aardvark")
    assert "[redacted key]" in (full.home / "debug.jsonl").read_text()
    assert manifests.listed()[0].commits[0].subject == "Feed the [redacted key]"
    assert failure.latest("claude-code")[0] == failed_at
    assert len(list(journal.read("savings", dict))) == 1


def test_a_forgotten_project_leaves_every_place(full):
    forget.forget("shop")
    assert not full.holding("aardvark")
    assert not (full.home / "debug.jsonl").exists()
