"""The Activity page, down to a day's sessions and a session's tasks."""

from datetime import date
from typing import Annotated, Any

from litestar import Router, get, post
from litestar.di import NamedDependency, Provide
from litestar.exceptions import NotFoundException, ValidationException
from litestar.params import FromPath, FromQuery, PathParameter, QueryParameter

from handrail_core.agents import readers
from handrail_core.base import paths
from handrail_core.history import importer, overview, sessions, totals
from handrail_core.history.daily import Day
from handrail_core.history.totals import Scope
from handrail_web.host import Host

_PROBLEMS_SHOWN = 50

SessionId = Annotated[int, PathParameter(ge=0, le=(1 << 63) - 1)]


@get("/summary", sync_to_thread=True)
def summary(period: NamedDependency[Scope]) -> totals.Summary:
    return totals.summarize(period)


@get("/timeline", sync_to_thread=True)
def timeline(period: NamedDependency[Scope]) -> overview.Timeline:
    return overview.timeline(period)


@get("/by-agent", sync_to_thread=True)
def days_by_agent(period: NamedDependency[Scope]) -> dict[str, list[Day]]:
    """Each agent's active days in the period, if it has any."""
    names = {agent for agent, _ in totals.agents_and_projects() if period.agent in (None, agent)}
    found = {name: totals.by_day(period._replace(agent=name)) for name in sorted(names)}
    return {name: [Day(*one) for one in days.items()] for name, days in found.items() if days}


@get("/sources", sync_to_thread=True)
def sources() -> dict[str, Any]:
    """What there is to filter by, and what could not be read."""
    problems = importer.problems(readers())
    return {
        "pairs": totals.agents_and_projects(),
        "rejected_lines": sum(problem.rejected_lines for problem in problems),
        "unreadable_files": sum(problem.unreadable for problem in problems),
        "problems": [
            problem._asdict() | {"path": paths.shorten(problem.path)}
            for problem in problems[:_PROBLEMS_SHOWN]
        ],
    }


@get("/days/{day:date}", sync_to_thread=True)
def day_sessions(
    day: FromPath[date], period: NamedDependency[Scope]
) -> list[sessions.ListedSession]:
    if not 1971 < day.year < 9999:
        raise ValidationException("That day is out of range.")
    return sessions.on_day(day, period)


@get("/sessions/{session:int}", sync_to_thread=True)
def session_detail(
    session: SessionId, page: Annotated[int, QueryParameter(ge=0, lt=1 << 32)] = 0
) -> sessions.SessionDetail:
    if (detail := sessions.detail(session, page)) is None:
        raise NotFoundException("There is no such session. Go back to Activity.")
    return detail


@post("/sync", status_code=204, sync_to_thread=True)
def sync(host: Host) -> None:
    host.import_now()


async def _period(
    since: FromQuery[date | None] = None,
    until: FromQuery[date | None] = None,
    agent: FromQuery[str | None] = None,
    project: FromQuery[str | None] = None,
) -> Scope:
    return Scope(since, until, agent, project)


ROUTES = [
    Router(
        "/activity",
        route_handlers=[
            summary,
            timeline,
            days_by_agent,
            sources,
            day_sessions,
            session_detail,
            sync,
        ],
        dependencies={"period": Provide(_period)},
    )
]
