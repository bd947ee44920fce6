"""The Today page."""

from datetime import timedelta
from typing import Any

from litestar import get

from handrail_core import agents, settings
from handrail_core.base import clock
from handrail_core.findings import board
from handrail_core.guard import record
from handrail_core.history import days, sessions, totals, trend
from handrail_core.history.totals import Scope
from handrail_web.host import Host
from handrail_web.routes import guard

_DAYS_SHOWN = 14
_STOPS_SHOWN = 3


@get("/today", sync_to_thread=True)
def today(host: Host) -> dict[str, Any]:
    host.want_patterns()
    now = clock.now()
    day = days.day_of(now)
    recent = Scope(day - timedelta(_DAYS_SHOWN - 1), day)
    stops = record.recent(days.bounds(day)[0])
    week = totals.summarize(Scope(day - timedelta(6), day))
    return {
        "advice": board.worth_changing(agents, now),
        "can_reflect": bool(settings.last_good().reflection.model),
        "has_history": bool(totals.agents_and_projects() or totals.by_day(recent)),
        "day": day,
        "trend": trend.trend(recent, day, "daily", "cost", by_agent=False),
        "totals": totals.summarize(Scope(day, day)).totals,
        "week": week.totals,
        "unpriced_models": week.unpriced_models,
        "sessions": sessions.on_day(day, Scope()),
        "stops": guard.shown(stops[:_STOPS_SHOWN]),
        "stop_count": len(stops),
    }


ROUTES = [today]
