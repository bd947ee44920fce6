"""The Today page."""

from datetime import timedelta

from litestar import get
from msgspec import Struct

from handrail_core import clock, settings
from handrail_core.guard import record
from handrail_core.history import days, sessions, totals
from handrail_core.history.daily import Day
from handrail_core.reflection import feed
from handrail_core.reflection.findings import MOST_FINDINGS

_DAYS_SHOWN = 14
_STOPS_SHOWN = 5


class Stop(Struct):
    at: int
    agent: str
    command: str
    reason: str


class Today(Struct):
    findings: list[feed.Card]
    can_reflect: bool
    days: list[Day]  # today last
    sessions: list[sessions.SessionRow]
    stops: list[Stop]
    stop_count: int


@get("/today", sync_to_thread=True)
def today() -> Today:
    now = clock.now()
    day = days.day_of(now)
    span = [day - timedelta(back) for back in reversed(range(_DAYS_SHOWN))]
    sums = totals.by_day(totals.Scope(span[0], day))
    stops = record.recent(days.bounds(day)[0])
    return Today(
        feed.latest(MOST_FINDINGS),
        bool(settings.last_good().reflection.model),
        [Day(one, sums.get(one) or totals.Totals()) for one in span],
        sessions.on_day(day, totals.Scope()),
        [Stop(stop.at, stop.agent, stop.command, stop.reason) for stop in stops[:_STOPS_SHOWN]],
        len(stops),
    )


ROUTES = [today]
