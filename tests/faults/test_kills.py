"""SIGKILL before each change to the disk. Those during an import are with the importer's tests."""

import shutil
from itertools import count

import pytest

from handrail_core.agents import connect
from handrail_core.agents.connect import status
from handrail_core.base import paths
from handrail_core.findings import feed, lease, model
from handrail_core.snapshots import contents, manifests
from handrail_core.snapshots.undo import undo
from support.agents.configs import configure, tree
from support.app.faults import guard_is_right, killed_at
from support.app.program import wait_for
from support.logs.agent_logs import change, column
from support.logs.transcript import Transcript


def test_a_snapshot_is_whole_or_absent(shared):
    files = {str(shared.dirty / name) for name in ("notes.md", "results.csv")}
    shared.judge("rm notes.md")  # so that no fork has to load the guard
    for step in count():
        shutil.rmtree(paths.home() / "guard", ignore_errors=True)
        was_killed = killed_at(step, lambda: shared.before("rm notes.md results.csv"))
        assert all(set(undo(one.id).unchanged) == files for one in manifests.listed())
        assert "handrail undo" in shared.before("rm notes.md results.csv").reason
        assert set(undo(cwd=shared.dirty).unchanged) == files
        if not was_killed:
            break
    assert step > 6


def test_a_copy_torn_by_a_power_cut_is_not_used_again(shared):
    shared.before("rm notes.md")
    next(contents.folder().iterdir()).write_bytes(b"")
    shared.before("rm notes.md")
    assert undo(cwd=shared.dirty).unchanged == [str(shared.dirty / "notes.md")]


@pytest.mark.parametrize(("name", "doing"), [("codex", "connect"), ("antigravity", "disconnect")])
def test_a_config_is_never_torn_and_disconnecting_still_leaves_nothing(name, doing, home):
    config = configure(home, name)
    before, original = tree(home), config.read_bytes()
    connect.connect(name)
    connected = config.read_bytes()
    connect.disconnect(name)
    for step in count():
        if doing == "disconnect":
            connect.connect(name)
        was_killed = killed_at(step, lambda: getattr(connect, doing)(name))
        assert config.read_bytes() in (original, connected)
        if step % 2:
            connect.connect(name)
            assert not status.status(name).outdated
        connect.disconnect(name)
        assert tree(home) == before, step
        if not was_killed:
            break
    assert step > 4


def test_the_tasks_of_a_killed_reflection_go_into_the_next(home, handrail, chat, project):
    Transcript(home).task()
    model.pin("openai-compatible/smol", chat.url)
    chat.gate.clear()
    run = handrail.spawn("reflect", "run")
    wait_for(lambda: chat.bodies)
    run.kill()
    run.wait()
    chat.gate.set()
    assert guard_is_right(project)
    assert column("SELECT task FROM covered") == []

    change(paths.database_file(), f"UPDATE lease SET until = until - {lease.LIFETIME}")
    assert handrail.json("reflect", "run")["status"] == "success"
    assert [run.status for run in feed.runs(10)] == ["success", "aborted"]
    assert len(column("SELECT task FROM covered")) == 1
