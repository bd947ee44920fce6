"""The series of each plan limit's readings and hits, and what it says of the present."""

import re
from collections.abc import Iterator

from msgspec import Struct

from handrail_core.base.clock import HOUR, MINUTE
from handrail_core.contracts.records import TIMES, PlanLimit
from handrail_core.store.database import db, opened

FEWEST_READINGS = 3  # for a forecast, as are the next three
SHORTEST_SPAN = 10 * MINUTE
SMALLEST_RISE = 3  # in points, since readings are rounded to one
FURTHEST_AHEAD = 4  # times the span of its readings

_RECENT = 0.3  # of a window: 90 minutes of five hours, or two days of a week
_SAME_REQUEST = MINUTE
_COLUMNS = "window_minutes, at, used_percent, resets_at, limit_id, name"
_OWN = "agent = ? AND limit_id = ? AND window_minutes = ?"


class Window(Struct):
    """One that has not reset yet, as last seen."""

    agent: str
    window_minutes: int
    used_percent: float | None  # None where only a hit is known
    seen_at: int
    resets_at: int | None
    limit_id: str  # empty for the plan's own limit
    name: str
    reached: bool

    @property
    def length(self) -> int:
        return self.window_minutes * MINUTE

    @property
    def ends_at(self) -> int:
        """At the latest."""
        return self.resets_at or self.seen_at + self.length

    @property
    def key(self) -> tuple[str, str, int]:
        return self.agent, self.limit_id, self.window_minutes

    def resets_near(self, at: int | None) -> bool:
        """One window's reset time wavers from reading to reading."""
        return not (at and self.resets_at) or abs(at - self.resets_at) < self.length / 100


def row(agent: str, limit: PlanLimit) -> tuple[object, ...]:
    """For `upserts.PLAN_LIMIT`."""
    resets_at = limit.resets_at if (limit.resets_at or 0) in TIMES else None
    names = (
        re.sub(r"[^\w .-]", "", name, flags=re.A)[:64] for name in (limit.limit_id, limit.name)
    )
    is_hit = limit.used_percent is None
    return agent, is_hit, limit.window_minutes, limit.at, limit.used_percent, resets_at, *names


@opened()
def current(now: int) -> list[Window]:
    """A reading from a window that has since ended says nothing of the present."""
    found = (_window(agent, latest) for agent, latest in _latest(now) if latest.window_minutes)
    return [window for window in found if now < window.ends_at][::-1]


def is_news(agent: str, limit: PlanLimit) -> bool:
    """Whether it can only be newer than what is stored: use never falls within a window."""
    window = _as_window(agent, limit)
    query = f"SELECT resets_at FROM plan_limit WHERE {_OWN} AND at > ? AND used_percent >= ?"
    as_high = db.execute_sql(query, (*window.key, limit.at - window.length, limit.used_percent))
    return limit.at < window.ends_at and not any(
        window.resets_near(at) for (at,) in as_high.fetchall()
    )


def runs_out_at(window: Window, now: int) -> int | None:
    """At the recent pace, pauses included, if that is before the reset."""
    used, since = window.used_percent, now - window.length * _RECENT
    if used is None or window.reached or not window.resets_at or window.seen_at < since:
        return None
    query = f"""SELECT at, used_percent FROM plan_limit WHERE {_OWN} AND at BETWEEN ? AND ?
        AND NOT hit AND abs(resets_at - ?) < ? ORDER BY at LIMIT {FEWEST_READINGS}"""
    for start in (since, window.resets_at - window.length):  # where few are recent, all count
        bounds = (start, window.seen_at, window.resets_at, window.length / 100)
        first = db.execute_sql(query, window.key + bounds).fetchall()
        if len(first) == FEWEST_READINGS and window.seen_at - first[0][0] >= SHORTEST_SPAN:
            span, rise = max(now, window.seen_at) - first[0][0], used - first[0][1]
            if rise < SMALLEST_RISE or not 0 < 100 - used < rise * FURTHEST_AHEAD:
                return None
            at = now + round(span * (100 - used) / rise)
            return at if at < window.resets_at else None
    return None


def times_reached(window: Window, since: int) -> int:
    """Each retry is a hit, so this counts the windows that had any."""
    query = f"SELECT at, resets_at FROM plan_limit WHERE {_OWN} AND at >= ? AND hit ORDER BY at"
    count = until = 0
    for at, resets_at in db.execute_sql(query, (*window.key, since)):
        if at >= until:
            count, until = count + 1, resets_at or at + window.length
    return count


def _latest(now: int) -> Iterator[tuple[str, PlanLimit]]:
    """One look-up for each limit, however long its series is."""
    query = f"""SELECT agent, {_COLUMNS} FROM plan_limit
        WHERE (agent, limit_id, window_minutes) < (?, ?, ?) AND at < ?
        ORDER BY agent DESC, limit_id DESC, window_minutes DESC, at DESC LIMIT 1"""
    before = ("~", "", 0)
    while found := db.execute_sql(query, (*before, now + HOUR)).fetchone():
        latest = PlanLimit(*found[1:])
        yield found[0], latest
        before = (found[0], latest.limit_id, latest.window_minutes)


def _window(agent: str, latest: PlanLimit) -> Window:
    """A refused request gives a hit and a reading, in either order."""
    window = _as_window(agent, latest)
    query = f"SELECT {_COLUMNS} FROM plan_limit WHERE {_OWN} AND at BETWEEN ? AND ? ORDER BY at"
    for found in db.execute_sql(query, (*window.key, latest.at - _SAME_REQUEST, latest.at)):
        if window.resets_near((one := PlanLimit(*found)).resets_at):
            if one.used_percent is not None:
                window.used_percent = one.used_percent
            window.reached = _is_full(one) or (window.reached and (one.used_percent or 0) >= 99)
    if window.reached and (window.used_percent or 0) < 99:
        window.used_percent = None  # from before the hit
    return window


def _as_window(agent: str, one: PlanLimit) -> Window:
    figures = (one.window_minutes, one.used_percent, one.at, one.resets_at)
    return Window(agent, *figures, one.limit_id, one.name, _is_full(one))


def _is_full(one: PlanLimit) -> bool:
    return one.used_percent is None or one.used_percent >= 100
