"""The Activity page, down to a day's sessions and a session's tasks."""

from datetime import date
from typing import Annotated, Any

from litestar import Router, get, post
from litestar.di import NamedDependency, Provide
from litestar.exceptions import NotFoundException, ValidationException
from litestar.params import FromPath, FromQuery, PathParameter, QueryParameter
from msgspec.structs import asdict

from handrail_core.agents import readers
from handrail_core.base import paths
from handrail_core.history import importer, overview, sessions, story, totals, trend
from handrail_core.history.totals import Scope, Totals
from handrail_web.host import Host

_PROBLEMS_SHOWN = 50

SessionId = Annotated[int, PathParameter(ge=0, le=(1 << 63) - 1)]


@get("/summary", sync_to_thread=True)
def summary(period: NamedDependency[Scope]) -> dict[str, Any]:
    found = totals.summarize(period)
    whole = found.totals

    def ranked(part: Totals) -> dict[str, Any]:
        size = (part.cost_usd or 0) if whole.cost_usd else part.requests
        return asdict(part) | {"share": part.requests / (whole.requests or 1), "size": size}

    by = {name: {key: ranked(group[key]) for key in group} for name, group in found.by.items()}
    return asdict(found) | {"totals": _in_full(whole), "by": by}


@get("/timeline", sync_to_thread=True)
def timeline(
    period: NamedDependency[Scope],
    view: FromQuery[trend.View | None] = None,
    measure: FromQuery[trend.Measure | None] = None,
) -> dict[str, Any]:
    line = overview.timeline(period)
    _check_range(period.until or line.today)
    chart = trend.trend(period, line.today, view, measure, by_agent=period.agent is None)
    return asdict(line) | {
        "trend": chart,
        "calendar": trend.shaded(line.calendar, chart.measure),
        "days": [one.day for one in line.days],
        "peak": line.peak and trend.point(line.peak.day, line.peak.totals, chart.measure),
    }


@get("/sources", sync_to_thread=True)
def sources() -> dict[str, Any]:
    """What there is to filter by, and what could not be read."""
    problems = importer.problems(readers())
    return {
        "agents": trend.agents(),
        "projects": sorted({project for _, project in totals.agents_and_projects()}),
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
    _check_range(day)
    return sessions.on_day(day, period)


@get("/sessions/{session:int}", sync_to_thread=True)
def session_detail(
    session: SessionId, page: Annotated[int, QueryParameter(ge=0, lt=1 << 32)] = 0
) -> dict[str, Any]:
    if (detail := story.of(session, page)) is None:
        raise NotFoundException("There is no such session. Go back to Activity.")
    largest = max((size for _, _, size in detail.curve), default=None)
    tasks = [chapter.task for chapter in detail.chapters]
    return asdict(detail) | {
        "tasks": tasks,
        "totals": _in_full(detail.session.totals),
        "largest_context": largest,
    }


@post("/sync", status_code=204, sync_to_thread=True)
def sync(host: Host) -> None:
    host.import_now()


def _in_full(sums: Totals) -> dict[str, Any]:
    return asdict(sums) | {"tokens": sums.tokens, "cache_hit_rate": sums.cache_hit_rate}


def _check_range(day: date) -> None:
    if not 1971 < day.year < 9999:
        raise ValidationException("That day is out of range.")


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
        route_handlers=[summary, timeline, sources, day_sessions, session_detail, sync],
        dependencies={"period": Provide(_period)},
    )
]
