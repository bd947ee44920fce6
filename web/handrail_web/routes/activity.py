"""The Activity page, down to a day's sessions and a session's tasks."""

from datetime import date
from typing import Annotated, Any

from litestar import Router, get, post
from litestar.di import NamedDependency, Provide
from litestar.exceptions import ValidationException
from litestar.params import FromQuery, QueryParameter
from msgspec.structs import asdict

from handrail_core import agents
from handrail_core.base import paths
from handrail_core.history import (
    importer,
    overview,
    periods,
    pull_requests,
    repositories,
    story,
    totals,
    trend,
)
from handrail_core.history.totals import Scope, Totals
from handrail_core.runtime.data import breakdowns, export
from handrail_core.runtime.data.breakdowns import Report
from handrail_web.host import Host

_PROBLEMS_SHOWN = 50
_MOST_SESSIONS = 500
_LARGEST_ID = (1 << 63) - 1
_COMPARED = ("cost_usd", "tasks", "requests", "tokens")


@get("/summary", sync_to_thread=True)
def summary(report: NamedDependency[Report]) -> dict[str, Any]:
    found = report.summary
    return asdict(found) | {
        "totals": _in_full(found.totals),
        "by": {by: {row["name"]: row for row in _ranked(report, by)} for by in found.by},
        "unpriced_models": found.unpriced_models,
        "before": report.before and _compared(found.totals, report.before),
    }


@get("/timeline", sync_to_thread=True)
def timeline(
    period: NamedDependency[Scope],
    view: FromQuery[trend.View | None] = None,
    measure: FromQuery[trend.Measure | None] = None,
    compare: FromQuery[bool] = False,
) -> dict[str, Any]:
    period = periods.so_far(period) if compare else period
    line = overview.timeline(period)
    chart = trend.trend(period, line.today, view, measure, by_agent=period.agent is None)
    longest = line.longest_task
    label = longest and repositories.known().get(repositories.of(longest.project))
    return asdict(line) | {
        "trend": chart,
        "calendar": trend.shaded(line.calendar, chart.measure),
        "days": [one.day for one in line.days],
        "peak": line.peak and trend.point(line.peak.day, line.peak.totals, chart.measure),
        "longest_task": longest and asdict(longest) | {"label": label},
    }


@get("/choices", sync_to_thread=True)
def choices(period: NamedDependency[Scope]) -> dict[str, Any]:
    """What there is to filter by."""
    return {
        "agents": trend.agents(),
        "repositories": sorted(repositories.known().items(), key=lambda one: one[1].casefold()),
        "branches": totals.branches(period),
    }


@get("/sources", sync_to_thread=True)
def sources() -> dict[str, Any]:
    """Whether anything was read, and what could not be."""
    problems = importer.problems(agents.readers())
    return {
        "has_history": totals.first_day() is not None,
        "rejected_lines": sum(problem.rejected_lines for problem in problems),
        "unreadable_files": sum(problem.unreadable for problem in problems),
        "problems": [
            problem._asdict() | {"path": paths.shorten(problem.path)}
            for problem in problems[:_PROBLEMS_SHOWN]
        ],
    }


@get("/pull-requests", sync_to_thread=True)
def pulls(report: NamedDependency[Report]) -> list[dict[str, Any]]:
    return _ranked(report, "pr")


@get("/sessions", sync_to_thread=True)
def session_list(
    period: NamedDependency[Scope], pr: FromQuery[str | None] = None
) -> dict[str, Any]:
    found = breakdowns.listed(period, pr)
    label = pr and pull_requests.label(pr)
    return {"sessions": found[:_MOST_SESSIONS], "count": len(found), "pull_request": label}


@get("/session", sync_to_thread=True)
def session_story(
    id: FromQuery[int] = -1,
    page: Annotated[int | None, QueryParameter(ge=0)] = None,
    task: FromQuery[int | None] = None,
    day: FromQuery[date | None] = None,
) -> dict[str, Any] | None:
    if not 0 <= id <= _LARGEST_ID or not (told := story.of(id, page, task, day)):
        return None
    session = told.session
    return asdict(told) | {
        "totals": _in_full(session.totals),
        "largest_context": max((size for _, _, size in told.curve), default=None),
        "resume": agents.resume_command(session.agent, session.key, session.project),
    }


@get("/csv", sync_to_thread=True)
def as_csv(
    report: NamedDependency[Report], by: FromQuery[str], pr: FromQuery[str | None] = None
) -> dict[str, str]:
    return {"name": _file_name(report.scope, by), "text": report.as_csv(by, pr)}


@post("/csv", status_code=200, sync_to_thread=True)
def save_csv(
    report: NamedDependency[Report], by: FromQuery[str], pr: FromQuery[str | None] = None
) -> dict[str, str]:
    name = _file_name(report.scope, by)
    return {"path": str(export.save(report.as_csv(by, pr), name))}


@post("/sync", status_code=204, sync_to_thread=True)
def sync(host: Host) -> None:
    host.import_now()


def _ranked(report: Report, by: str) -> list[dict[str, Any]]:
    """`size` is the length of a row's bar."""
    found = []
    for row in report.rows(by):
        size = (row.totals.cost_usd or 0) if report.summary.totals.cost_usd else row.totals.requests
        about = {"name": row.name, "label": row.label, "share": row.share, "size": size}
        compared = {"before": row.before, "change": row.change} if row.before else {}
        found.append(asdict(row.totals) | about | compared)
    return found


def _compared(now: Totals, before: periods.Before) -> dict[str, Any]:
    then = before.summary.totals
    return {
        "since": before.scope.since,
        "until": before.scope.until,
        "history_starts": before.history_starts,
        "totals": _in_full(then),
        "changes": {name: before.change(now, then, name) for name in _COMPARED},
    }


def _in_full(sums: Totals) -> dict[str, Any]:
    return asdict(sums) | {"tokens": sums.tokens, "cache_hit_rate": sums.cache_hit_rate}


def _file_name(period: Scope, by: str) -> str:
    if by not in breakdowns.NAMES:
        raise ValidationException(f"`by` must be one of {', '.join(breakdowns.NAMES)}.")
    days = dict.fromkeys(str(day) for day in (period.since, period.until) if day)
    return f"handrail-by-{by}-{'-to-'.join(days) or 'all-time'}.csv"


async def scope_of(
    days: Annotated[int | None, QueryParameter(ge=1, le=periods.MOST_DAYS)] = None,
    since: FromQuery[date | None] = None,
    until: FromQuery[date | None] = None,
    agent: FromQuery[str | None] = None,
    project: FromQuery[str | None] = None,
    branch: FromQuery[str | None] = None,
) -> Scope:
    """What the filters in `parts/filters.js` say. `days` counts back from the app's today."""
    if any(day and not 1900 < day.year < 9999 for day in (since, until)):
        raise ValidationException("That day is out of range.")
    return Scope(*(periods.last(days) if days else (since, until)), agent, project, branch)


def _report(period: NamedDependency[Scope], compare: FromQuery[bool] = False) -> Report:
    return breakdowns.report(period, compare)


_READING = (summary, timeline, choices, sources, pulls, session_list, session_story, as_csv)

ROUTES = [
    Router(
        "/activity",
        route_handlers=[*_READING, save_csv, sync],
        dependencies={"period": Provide(scope_of), "report": Provide(_report, sync_to_thread=True)},
    )
]
