"""Daily mode, as the app's timer drives it, on a fake clock."""

import pytest

from handrail_core.base.clock import DAY, HOUR, MINUTE
from handrail_core.findings import feed
from handrail_core.settings import file
from handrail_desktop.scheduler import DailyReflection, Timers
from support.app.program import wait_for
from support.logs.agent_logs import imported
from support.logs.transcript import Transcript
from support.models.chat_server import FINDING, completion


@pytest.fixture
def daily(home, reflect, now):
    Transcript(home).tasks(40)
    imported()
    file.update({"reflection.auto": True})
    return DailyReflection(lambda: reflect(scheduled=True), forced=False, now=now)


@pytest.fixture
def calls_after(daily, chat, now):
    def tick(milliseconds):
        now.advance(milliseconds)
        daily.check()
        return len(chat.bodies)

    return tick


def test_the_scheduler_runs_it_when_the_clock_says_so(daily, chat, now):
    timers = Timers()
    timers.repeat(daily.check, 0.02)
    with timers:
        wait_for(lambda: feed.latest(1))
        now.advance(DAY)
        wait_for(lambda: len(feed.latest(2)) == 2)
    assert len(chat.bodies) == 2


def test_one_success_per_24_hours(calls_after):
    assert [calls_after(0), calls_after(2 * HOUR), calls_after(22 * HOUR - 1)] == [1, 1, 1]
    assert calls_after(1) == 2


def test_after_a_week_asleep_it_runs_once(calls_after):
    assert [calls_after(0), calls_after(7 * DAY), calls_after(2 * HOUR)] == [1, 2, 2]


def test_an_hours_floor_after_a_failure_holds_for_a_new_process(calls_after, chat, reflect, now):
    chat.status = 500
    assert calls_after(0) == 1
    now.advance(59 * MINUTE)
    assert reflect(scheduled=True).status == "not_due"
    assert calls_after(MINUTE) == 2


def test_the_providers_retry_after_is_honoured(calls_after, chat):
    chat.status, chat.headers = 429, {"Retry-After": 3 * 3600}
    assert [calls_after(0), calls_after(2 * HOUR), calls_after(HOUR)] == [1, 1, 2]


def test_three_billed_failures_pause_it_until_a_manual_success(calls_after, chat, reflect, now):
    chat.body = completion(content="nonsense")
    assert [calls_after(HOUR) for _ in range(5)] == [1, 2, 3, 3, 3]
    assert "3 runs" in feed.status(now()).paused
    chat.body = completion(FINDING)
    assert reflect().status == "success"
    assert [calls_after(HOUR), calls_after(DAY)] == [4, 5]


def test_it_is_off_unless_switched_on_or_forced(calls_after, chat, reflect, now):
    file.update({"reflection.auto": False})
    assert calls_after(DAY) == 0
    DailyReflection(lambda: reflect(scheduled=True), forced=True, now=now).check()
    assert len(chat.bodies) == 1
