"""The Today page."""

from datetime import timedelta

from litestar import get
from msgspec import Struct

from handrail_core import settings
from handrail_core.base import clock
from handrail_core.contracts.events import Verdict
from handrail_core.findings import board
from handrail_core.guard import record, way_back
from handrail_core.history import days, sessions, totals
from handrail_core.history.daily import Day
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
    days: list[Day]  # today last
    week: totals.Totals
    sessions: list[sessions.ListedSession]
    stops: list[Stop]
    stop_count: int


@get("/today", sync_to_thread=True)
def today(host: Host) -> Today:
    host.want_patterns()
    now = clock.now()
    day = days.day_of(now)
    span = [day - timedelta(back) for back in reversed(range(_DAYS_SHOWN))]
    sums = totals.by_day(totals.Scope(span[0], day))
    stops = record.recent(days.bounds(day)[0])
    return Today(
        board.worth_changing(now),
        bool(settings.last_good().reflection.model),
        bool(sums or totals.agents_and_projects()),
        [Day(one, sums.get(one) or totals.Totals()) for one in span],
        totals.summarize(totals.Scope(span[-7], day)).totals,
        sessions.on_day(day, totals.Scope()),
        list(map(_brief, stops[:_STOPS_SHOWN])),
        len(stops),
    )


def _brief(stop: record.Stop) -> Stop:
    stake, _, warning = way_back.parts(stop.reason)
    return Stop(stop.at, stop.agent, stop.command, stop.verdict, stake, warning)


ROUTES = [today]
