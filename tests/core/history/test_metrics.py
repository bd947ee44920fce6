import time
from datetime import date, datetime, timedelta

import pytest

from handrail_core.base.clock import DAY
from handrail_core.history import daily, totals
from handrail_core.history.totals import Scope, Totals
from support.logs.agent_logs import imported
from support.logs.transcript import START, Transcript

TODAY = date(2026, 3, 4)  # a Wednesday


def at(text):
    return int(datetime.fromisoformat(text).timestamp() * 1000)


@pytest.fixture
def zone(monkeypatch):
    def move_to(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    return move_to


def requests_by_day():
    return {str(day): sums.requests for day, sums in totals.by_day(Scope()).items()}


@pytest.mark.posix
def test_days_are_local_across_a_change_of_clocks_and_of_zones(home, zone):
    zone("America/New_York")
    # 1 November 2026 has 25 hours there: from 04:00 UTC to 05:00 UTC on the 2nd.
    for moment in ("11-01T03:50", "11-01T04:10", "11-02T04:50", "11-02T05:10"):
        Transcript(home, at=at(f"2026-{moment}Z")).task()
    imported()
    assert requests_by_day() == {"2026-10-31": 1, "2026-11-01": 2, "2026-11-02": 1}
    zone("Asia/Kathmandu")
    assert requests_by_day() == {"2026-11-01": 2, "2026-11-02": 2}
    zone("Pacific/Honolulu")
    assert requests_by_day() == {"2026-10-31": 2, "2026-11-01": 2}


def test_a_request_belongs_to_its_own_day_and_a_task_to_its_first(home):
    log = Transcript(home, at=at("2026-03-04T23:59:58Z"))
    log.task()
    imported()
    found = totals.by_day(Scope())
    assert [(sums.tasks, sums.requests) for sums in found.values()] == [(1, 0), (0, 1)]


def test_an_earlier_copy_moves_a_request_to_its_true_day(home):
    same = {"id": "msg_0123456789abcdefghij"}
    Transcript(home, "replay", at=START + 3 * DAY).response(message=same)
    imported()
    Transcript(home).response(message=same)
    imported()
    assert requests_by_day() == {"2026-03-04": 1}


def test_a_scope_narrows_by_period_agent_and_project(home):
    Transcript(home, "a", cwd="/work/shop").tasks(1)
    Transcript(home, "b", at=START + DAY, cwd="C:\\work\\shop").tasks(2)
    Transcript(home, "c", at=START + 2 * DAY, cwd="/work/work%shop").tasks(4)
    imported()

    def tasks(**scope):
        return totals.summarize(Scope(**scope)).totals.tasks

    assert tasks(since=TODAY + timedelta(1)) == 6
    assert tasks(until=TODAY + timedelta(1)) == 3
    assert (tasks(project="shop"), tasks(project="/work/shop"), tasks(project="%")) == (3, 1, 0)
    assert (tasks(agent="claude-code"), tasks(agent="pi")) == (7, 0)


def test_the_calendar_is_52_weeks_from_a_sunday_with_its_empty_days():
    days = daily.last_weeks({TODAY: Totals(requests=3)}, TODAY)
    assert days[0].day == date(2025, 3, 9)
    assert [one.totals.requests for one in days] == [0] * (51 * 7 + 3) + [3]


@pytest.mark.parametrize(
    ("days_ago", "current", "longest"),
    [((), 0, 0), ((0,), 1, 1), ((1, 2), 2, 2), ((2, 3), 0, 2), ((0, 1, 5, 6, 7), 2, 3)],
)
def test_streaks(days_ago, current, longest):
    days = {TODAY - timedelta(back) for back in days_ago}
    assert daily.streaks(days, TODAY) == daily.Streaks(current, longest)


def test_the_earliest_of_equal_days_is_the_peak():
    costs = {TODAY - timedelta(back): cost for back, cost in enumerate((5.0, 5.0, 1.0, None))}
    days = {day: Totals(requests=1, cost_usd=cost) for day, cost in costs.items()}
    assert daily.peak(days).day == TODAY - timedelta(1)
