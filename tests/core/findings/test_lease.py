import json
import signal

import pytest

from handrail_core.base.clock import DAY, SECOND
from handrail_core.findings import feed, lease
from support.app.program import wait_for
from support.logs.agent_logs import column, imported
from support.logs.transcript import Transcript


def test_four_rival_processes_never_overlap(home, chat, reflect, handrail):
    Transcript(home).tasks(24)
    imported()
    chat.gate.clear()
    rivals = [handrail.spawn("reflect", "run", "--json") for _ in range(4)]
    wait_for(lambda: sum(rival.poll() is not None for rival in rivals) == 3, seconds=90)
    wait_for(lambda: chat.bodies)
    assert len(chat.bodies) == 1
    chat.gate.set()
    outcomes = sorted(json.loads(rival.communicate()[0])["status"] for rival in rivals)
    assert outcomes == ["busy", "busy", "busy", "success"]
    assert sorted(rival.returncode for rival in rivals) == [0, 1, 1, 1]


@pytest.mark.posix
def test_a_killed_holders_lease_is_recovered(home, chat, reflect, now, handrail):
    Transcript(home).task()
    chat.gate.clear()
    holder = handrail.spawn("reflect", "run")
    wait_for(lambda: chat.bodies)
    holder.kill()
    holder.wait()
    chat.gate.set()
    now.time = column("SELECT until FROM lease")[0] - 1
    assert reflect().status == "busy"
    assert feed.status(now()).lease_holder == holder.pid
    now.advance(1)
    assert reflect().status == "success"
    assert [run.status for run in feed.runs(10)] == ["success", "aborted"]


@pytest.mark.posix
def test_closing_the_terminal_frees_the_lease_at_once(home, chat, reflect, handrail):
    Transcript(home).task()
    chat.gate.clear()
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup
    holder = handrail.spawn("reflect", "run")
    signal.signal(signal.SIGHUP, before)
    wait_for(lambda: chat.bodies)
    holder.send_signal(signal.SIGHUP)
    holder.wait()
    chat.gate.set()
    assert (column("SELECT status FROM attempt"), column("SELECT pid FROM lease")) == (
        ["aborted"],
        [],
    )


def test_a_holder_that_lost_the_lease_commits_only_its_usage(home, chat, reflect, now, monkeypatch):
    Transcript(home).task()
    monkeypatch.setattr(lease, "HEARTBEAT", DAY)  # so that it learns of the loss at the commit

    def sleep_through_the_lease():
        now.advance(lease.LIFETIME)
        assert lease.Lease(now).claim()

    chat.on_call = sleep_through_the_lease
    assert reflect().category == "lease_lost"
    assert column("SELECT task FROM covered") == feed.latest(10) == []
    assert feed.runs(1)[0].output_tokens == 70
    assert lease.holder(now())  # the rival's lease is still there


def test_the_heartbeat_keeps_a_slow_call_alive(home, chat, reflect, now):
    Transcript(home).task()

    def take_three_minutes():
        for _ in range(6):
            now.advance(30 * SECOND)
            wait_for(lambda: column("SELECT until FROM lease") == [now() + lease.LIFETIME])

    chat.on_call = take_three_minutes
    assert reflect().status == "success"


def test_a_lease_from_before_the_clock_was_set_back_does_not_block(now):
    assert lease.Lease(now).claim()
    assert not lease.Lease(now).claim()
    now.advance(-DAY)
    assert lease.Lease(now).claim()
