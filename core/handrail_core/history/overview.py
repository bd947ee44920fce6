"""The Activity report's time line and records, for the window and the command line alike."""

from contextlib import closing
from datetime import date

from msgspec import Struct
from peewee import JOIN

from handrail_core.base import clock
from handrail_core.history import daily, days, plan_limits, totals, working_time
from handrail_core.history.plan_limits import Window
from handrail_core.history.totals import Scope
from handrail_core.store.database import db, opened
from handrail_core.store.tables import SessionRow, Task


class LongestTask(Struct):
    session: str
    project: str
    at: int
    elapsed: int  # less the time that it waited
    task: str


class Timeline(Struct):
    today: date
    calendar: list[daily.Day]  # always the last 52 weeks, whatever the period
    days: list[daily.Day]  # the period's days with any activity
    peak: daily.Day | None
    streaks: daily.Streaks  # over all history
    longest_task: LongestTask | None
    plan_limits: list[Window]


@opened()
def timeline(scope: Scope, now: clock.Clock = clock.now) -> Timeline:
    every_day = totals.by_day(scope._replace(since=None, until=None))
    today = days.day_of(now())
    first, last = scope.since or date.min, scope.until or date.max
    period = {day: sums for day, sums in every_day.items() if first <= day <= last}
    return Timeline(
        today,
        daily.last_weeks(every_day, today),
        [daily.Day(day, sums) for day, sums in period.items()],
        daily.peak(period),
        daily.streaks({day for day, sums in every_day.items() if sums.tasks}, today),
        _longest_task(scope, min(period), max(period)) if period else None,
        _plan_limits(scope, now()),
    )


def today(now: clock.Clock = clock.now) -> totals.Totals:
    day = days.day_of(now())
    return totals.summarize(Scope(day, day)).totals


def _longest_task(scope: Scope, first: date, last: date) -> LongestTask | None:
    """No task worked for longer than it lasted, so only those that lasted longest are timed."""
    elapsed, (starts, ends) = Task.ended_at - Task.at, days.span(first, last)
    started = Task.at + 0  # so that SQLite walks the index of durations
    query = (
        Task.select(Task.id, Task.session, SessionRow.project, Task.at, Task.ended_at)
        .join(SessionRow, JOIN.CROSS)  # in SQLite, this fixes the order of the loops
        .where(SessionRow.id == Task.session, *totals.within(scope))
        .where(elapsed > 0, started >= starts, started < ends)
        .order_by(elapsed.desc(), Task.at)
    )
    query = query if scope.branch is None else query.where(Task.branch == scope.branch)
    best = LongestTask("", "", 0, 0, "")
    with closing(db.execute(query)) as rows:
        for id, session, project, at, ended_at in rows:
            if ended_at - at <= best.elapsed:
                break
            if (worked := working_time.worked(session, at, ended_at)) > best.elapsed:
                best = LongestTask(str(session), project, at, worked, str(id))
    return best if best.elapsed else None


def _plan_limits(scope: Scope, now: int) -> list[Window]:
    return [
        window
        for window in plan_limits.current(now)
        if scope.agent in (None, window.agent)
        and not window.limit_id
        and window.used_percent is not None
    ]
