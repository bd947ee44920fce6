"""`sync` and `activity`."""

from datetime import date, datetime
from pathlib import Path

import click
import msgspec

from handrail_core import agents
from handrail_core.agents import readers
from handrail_core.base import paths
from handrail_core.base.wording import counted
from handrail_core.history import importer, overview, periods, repositories, totals
from handrail_core.history.past_reflections import OWN
from handrail_core.runtime.data import breakdowns
from handrail_core.store.database import back_up_if_due
from handrail_desktop.cli import activity_tables
from handrail_desktop.cli.completion import agent_names, project_names
from handrail_desktop.cli.output import json_option, print_json
from handrail_desktop.cli.progress import sync_with_bar

_DAY = click.DateTime(["%Y-%m-%d"])
_PROBLEMS_SHOWN = 10


@click.command()
@json_option
def sync(as_json: bool) -> None:
    """Import what is new in the agents' logs."""
    report = sync_with_bar(for_search=True)
    back_up_if_due()
    if as_json:
        print_json(report._asdict())
    else:
        click.echo(report.summary())
    _warn(importer.problems(readers()))


@click.command()
@click.option("--since", type=_DAY, help="The first local day.")
@click.option("--until", type=_DAY, help="The last local day, included.")
@click.option(
    "--days", type=click.IntRange(1, periods.MOST_DAYS), help="This many days, up to today."
)
@click.option("--agent", shell_complete=agent_names, help="One agent, such as claude-code.")
@click.option("--project", shell_complete=project_names, help="A repository's folder, or its name.")
@click.option("--branch", help="One branch, by name.")
@click.option("--by", type=click.Choice(breakdowns.NAMES), help="Print only this breakdown.")
@click.option("--compare", is_flag=True, help="Set the period beside the one before it.")
@click.option("--no-sync", is_flag=True, help="Report without importing first.")
@click.option(
    "--csv", "as_csv", is_flag=True, help="Print one breakdown as CSV; by day by default."
)
@json_option
def activity(
    since: datetime | None,
    until: datetime | None,
    days: int | None,
    agent: str | None,
    project: str | None,
    branch: str | None,
    by: str | None,
    compare: bool,
    no_sync: bool,
    as_csv: bool,
    as_json: bool,
) -> None:
    """Report cost, tokens and tasks, for all history unless narrowed."""
    period = _period(since and since.date(), until and until.date(), days, compare)
    if as_csv and as_json:
        raise click.UsageError("Choose --csv or --json, not both.")
    if agent not in (None, OWN):
        agent = agents.get(str(agent).lower()).name
    if not no_sync:
        synced = sync_with_bar()
        _warn(
            importer.problems(readers()) if synced.rejected_lines or synced.unreadable_files else []
        )
    report = breakdowns.report(totals.Scope(*period, agent, _folder(project), branch), compare)
    if as_json:
        print_json(_as_json(report, by))
    elif as_csv:
        click.echo(report.as_csv(by or "day"), nl=False, color=True)  # or it would strip escapes
    else:
        activity_tables.print_report(report, by)


def _period(
    since: date | None, until: date | None, days: int | None, compare: bool
) -> tuple[date | None, date | None]:
    if days and (since or until):
        raise click.UsageError("Choose --days, or --since and --until, not both.")
    if since and until and since > until:
        raise click.UsageError("--since is after --until. Swap them.")
    if compare and not (days or since):
        raise click.UsageError("--compare needs a period. Add --days or --since.")
    return periods.last(days) if days else (since, until)


def _folder(project: str | None) -> str | None:
    if project is None:
        return None
    if project.rstrip("/\\") == ".":
        return repositories.of(str(Path.cwd().resolve()))
    if project == ".." or project.startswith(("./", "../", "~")):
        return str(Path(project).expanduser().resolve())
    return project.rstrip("/\\") or project


def _as_json(report: breakdowns.Report, by: str | None) -> object:
    """Sessions and pull requests are not in the daily sums, so they come only when asked for."""
    timeline, extra = overview.timeline(report.scope), [by] if by in ("pr", "session") else []
    found = {
        **_figures(report, extra),
        "peak_day": timeline.peak and timeline.peak.day,
        "streaks": timeline.streaks,
        "longest_task": timeline.longest_task,
        "plan_limits": timeline.plan_limits,
    }
    if before := report.before:
        earlier = breakdowns.Report(before.scope, before.summary)
        days = {"since": before.scope.since, "until": before.scope.until}
        found["previous"] = days | _figures(earlier, extra)
    return msgspec.to_builtins(found)


def _figures(report: breakdowns.Report, extra: list[str]) -> dict[str, object]:
    alone, summary = breakdowns.Report(report.scope, report.summary), report.summary
    groups = {
        f"by_{by}": {row.name: row.fields(by) for row in alone.rows(by)}
        for by in (*totals.DIMENSIONS, "day", *extra)
    }
    return {"totals": summary.totals, **groups, "tools": summary.tools, "skills": summary.skills}


def _warn(problems: list[importer.Problem]) -> None:
    for problem in problems[:_PROBLEMS_SHOWN]:
        what = "" if problem.unreadable else f"{counted(problem.rejected_lines, 'line')} in "
        click.echo(f"Skipped {what}{paths.shorten(problem.path)}: {problem.reason}", err=True)
    if len(problems) > _PROBLEMS_SHOWN:
        click.echo(f"{len(problems) - _PROBLEMS_SHOWN} more logs have such faults.", err=True)
