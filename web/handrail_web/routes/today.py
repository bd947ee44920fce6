"""The Today page."""

from datetime import date, timedelta

from litestar import get
from msgspec import Struct

from handrail_core import agents, settings
from handrail_core.base import clock
from handrail_core.contracts.events import Verdict
from handrail_core.findings import board
from handrail_core.guard import record, way_back
from handrail_core.history import days, sessions, totals, trend
from handrail_core.history.totals import Scope, Totals
from handrail_core.history.trend import Trend
from handrail_web.host import Host

_DAYS_SHOWN = 14
_STOPS_SHOWN = 3


class Stop(Struct):
    at: int
    agent: str
    command: str
    verdict: Verdict
    stake: str
    warning: str


class Today(Struct):
    advice: list[board.Advice]
    can_reflect: bool
    has_history: bool
    day: date
    trend: Trend
    totals: Totals
    week: Totals
    sessions: list[sessions.ListedSession]
    stops: list[Stop]
    stop_count: int


@get("/today", sync_to_thread=True)
def today(host: Host) -> Today:
    host.want_patterns()
    now = clock.now()
    day = days.day_of(now)
    recent = Scope(day - timedelta(_DAYS_SHOWN - 1), day)
    stops = record.recent(days.bounds(day)[0])
    return Today(
        board.worth_changing(agents, now),
        bool(settings.last_good().reflection.model),
        bool(totals.agents_and_projects() or totals.by_day(recent)),
        day,
        trend.trend(recent, day, "daily", "cost", by_agent=False),
        totals.summarize(Scope(day, day)).totals,
        totals.summarize(Scope(day - timedelta(6), day)).totals,
        sessions.on_day(day, Scope()),
        list(map(_brief, stops[:_STOPS_SHOWN])),
        len(stops),
    )


def _brief(stop: record.Stop) -> Stop:
    stake, _, warning = way_back.parts(stop.reason)
    return Stop(stop.at, stop.agent, stop.command, stop.verdict, stake, warning)


ROUTES = [today]
