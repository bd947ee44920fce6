"""The clock jumps, ahead or back."""

import threading
from datetime import datetime, timedelta

import pytest
from apscheduler.schedulers import base

from handrail_core import agents
from handrail_core.agents import readers
from handrail_core.base import clock
from handrail_core.base.clock import DAY, HOUR, MINUTE
from handrail_core.findings import model, runner
from handrail_core.guard import grants, pause
from handrail_core.history import importer
from handrail_core.snapshots import manifests
from handrail_core.snapshots.undo import undo
from handrail_core.store import spool
from handrail_desktop import scheduler
from support.app.fake_clock import FakeClock
from support.logs.transcript import Transcript

YEAR = 365 * DAY
both_ways = pytest.mark.parametrize("jump", [YEAR, -YEAR], ids=["ahead", "back"])


@pytest.fixture
def now(monkeypatch):
    monkeypatch.setattr(clock, "now", fake := FakeClock())
    return fake


@pytest.mark.parametrize("days", [20_000, -1])
def test_the_timers_keep_their_pace(days, monkeypatch):
    class Jumped(datetime):
        @classmethod
        def now(cls, zone=None):
            return datetime.now(zone) + timedelta(days)

    runs, timers = threading.Semaphore(0), scheduler.Timers()
    timers.repeat(lambda: runs.release(), 0.02)
    with timers:
        assert runs.acquire(timeout=30)
        monkeypatch.setattr(base, "datetime", Jumped)
        timers.repeat(list, 600)  # wakes it, in case the jump fell within one of its rounds
        assert all(runs.acquire(timeout=30) for _ in range(10))


@both_ways
def test_a_reflection_under_way_is_not_thrown_away(jump, home, chat, now):
    Transcript(home).task()
    importer.sync(readers())
    model.pin("openai-compatible/smol", chat.url)
    chat.on_call = lambda: now.advance(jump)
    assert runner.reflect(agents, threading.Event(), now=now).status == "success"


@pytest.mark.parametrize("jump", [HOUR, -HOUR])
def test_a_pause_ends_and_does_not_come_back_with_the_clock(jump, now):
    pause.pause(now)
    assert pause.paused_until(now)
    now.advance(jump)
    assert not pause.paused_until(now)
    now.advance(-jump)
    assert not pause.paused_until(now)


@pytest.mark.parametrize("jump", [HOUR, -HOUR])
def test_leave_to_run_once_ends_and_does_not_come_back_with_the_clock(jump, shared, now):
    shared.before("rm notes.md", can_ask=False)
    grants.allow()
    now.advance(jump)
    assert grants.waiting() is None
    assert shared.before("rm notes.md").verdict == "ask"
    now.advance(-jump)
    assert shared.before("rm notes.md").verdict == "ask"


def test_the_latest_stop_and_snapshot_are_the_last_made_after_the_clock_went_back(
    shared, now, monkeypatch
):
    monkeypatch.setitem(spool.KINDS, "stop", spool.Bounds(1))
    shared.before("rm notes.md", can_ask=False)
    now.advance(-10 * MINUTE)
    shared.before("rm results.csv", can_ask=False)
    assert grants.waiting().command == grants.allow().command == "rm results.csv"
    assert undo(cwd=shared.dirty).unchanged == [str(shared.dirty / "results.csv")]


@both_ways
def test_a_wrong_clock_costs_no_snapshot(jump, shared, now):
    shared.before("rm notes.md")
    (taken,) = manifests.listed()
    now.advance(jump)
    for _ in range(12):
        manifests.prune_if_due(at_once=True)
        now.advance(HOUR)
    now.advance(-jump)
    manifests.prune_if_due()
    assert undo(taken.id).unchanged == [str(shared.dirty / "notes.md")]
