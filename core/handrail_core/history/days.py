"""Sums per local day, so that reports never read the raw rows.

Each quarter of an hour in which a row changed is noted. `refresh` sums those days again, and
all days if the time zone is no longer the one that they were cut by.
"""

import time
from datetime import date, datetime, timedelta

from handrail_core.base.clock import MINUTE
from handrail_core.contracts.records import TIMES
from handrail_core.store.database import db, writing

SLOT = 15 * MINUTE  # every zone's midnight falls on one of these
_ROWS = "AS row JOIN session ON session.id = row.session WHERE row.at >= ?2 AND row.at < ?3"
_BUSY = f"""WHERE at >= ?2 AND at < ?3
    AND session IN (SELECT session FROM busy WHERE slot >= ?2 / {SLOT} AND slot < ?3 / {SLOT})"""
# The large tables are summed by session first, which their indexes make cheap.
_SUMS = (
    f"""INSERT INTO day_usage SELECT agent, project, branch, model, effort, tier, kind, ?1,
        sum(requests), sum(input), sum(output), sum(cache_read), sum(cache_write), sum(cost),
        sum(requests - priced), sum(requests - final)
        FROM (SELECT session, model, effort, tier, kind, branch, count(*) AS requests,
            sum(input) AS input, sum(output) AS output, sum(cache_read) AS cache_read,
            sum(cache_write) AS cache_write, sum(cost) AS cost, count(cost) AS priced,
            sum(final) AS final
            FROM request {_BUSY} GROUP BY 1, 2, 3, 4, 5, 6)
        JOIN session ON id = session GROUP BY 1, 2, 3, 4, 5, 6, 7""",
    f"""INSERT INTO day_count SELECT 'tool', name, agent, project, '', ?1, sum(calls), sum(failed),
        sum(refused), sum(cancelled)
        FROM (SELECT session, name, count(*) AS calls, sum(outcome IS 'failed') AS failed,
            sum(outcome IS 'refused' OR outcome IS 'denied') AS refused,
            sum(outcome IS 'cancelled') AS cancelled
            FROM tool_call {_BUSY} GROUP BY 1, 2)
        JOIN session ON id = session GROUP BY 2, 3, 4""",
    f"""INSERT INTO day_count SELECT 'task', '', agent, project, branch, ?1, count(*), 0, 0, 0
        FROM task {_ROWS} GROUP BY 3, 4, 5""",
    f"""INSERT INTO day_count SELECT 'skill', name, agent, project, branch, ?1, count(*), 0, 0, 0
        FROM mark {_ROWS} AND kind = 'skill_used' GROUP BY 2, 3, 4, 5""",
)


def day_of(at: int) -> date:
    return date.fromtimestamp(at // 1000)


def bounds(day: date) -> tuple[int, int]:
    """A day's first millisecond and the next day's; 23 or 25 hours apart when clocks change."""
    midnight = datetime(day.year, day.month, day.day)
    return int(midnight.timestamp()) * 1000, int((midnight + timedelta(1)).timestamp()) * 1000


def span(since: date | None, until: date | None) -> tuple[int, int]:
    """From the start of one day to the end of another. No record lies outside `TIMES`."""
    first, last = day_of(TIMES.start), day_of(TIMES.stop)
    since, until = (min(max(day, first), last) for day in (since or first, until or last))
    return bounds(since)[0], bounds(until)[1]


def refresh() -> None:
    """Writes nothing when the sums are current."""
    if hasattr(time, "tzset"):
        time.tzset()  # a laptop changes zones while the app runs
    if not _stale_days():
        return
    with writing():
        for day in _stale_days():
            _sum_again(day)
        db.execute_sql("DELETE FROM stale_slot")


def _stale_days() -> set[date]:
    stale = {day_of(slot * SLOT) for (slot,) in db.execute_sql("SELECT slot FROM stale_slot")}
    for name, starts, ends in db.execute_sql("SELECT day, starts, ends FROM day"):
        day = date.fromisoformat(name)
        if bounds(day) != (starts, ends):
            stale |= {day, day_of(starts), day_of(ends - 1)}
    return stale


def _sum_again(day: date) -> None:
    span = (day.isoformat(), *bounds(day))
    for table in ("day", "day_usage", "day_count"):
        db.execute_sql(f"DELETE FROM {table} WHERE day = ?", span[:1])
    if sum([db.execute_sql(statement, span).rowcount for statement in _SUMS]):
        db.execute_sql("INSERT INTO day VALUES (?, ?, ?)", span)
