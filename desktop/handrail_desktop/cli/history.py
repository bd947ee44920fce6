"""`sync` and `activity`."""

import click
import msgspec

from handrail_core.agents import readers
from handrail_core.base import paths
from handrail_core.base.wording import counted
from handrail_core.history import importer, overview, totals
from handrail_core.runtime.data import breakdowns
from handrail_core.store.database import back_up_if_due
from handrail_desktop.cli import activity_tables, filters
from handrail_desktop.cli.output import json_option, print_json
from handrail_desktop.cli.progress import sync_with_bar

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
@filters.options
@click.option("--by", type=click.Choice(breakdowns.NAMES), help="Print only this breakdown.")
@click.option("--compare", is_flag=True, help="Set the period beside the one before it.")
@click.option("--no-sync", is_flag=True, help="Report without importing first.")
@click.option(
    "--csv", "as_csv", is_flag=True, help="Print one breakdown as CSV; by day by default."
)
@json_option
def activity(
    scope: totals.Scope,
    by: str | None,
    compare: bool,
    no_sync: bool,
    as_csv: bool,
    as_json: bool,
) -> None:
    """Report cost, tokens and tasks, for all history unless narrowed."""
    if compare and not scope.since:
        raise click.UsageError("--compare needs a period. Add --days or --since.")
    if as_csv and as_json:
        raise click.UsageError("Choose --csv or --json, not both.")
    if not no_sync:
        synced = sync_with_bar()
        _warn(
            importer.problems(readers()) if synced.rejected_lines or synced.unreadable_files else []
        )
    report = breakdowns.report(filters.located(scope), compare)
    if as_json:
        print_json(_as_json(report, by))
    elif as_csv:
        click.echo(report.as_csv(by or "day"), nl=False, color=True)  # or it would strip escapes
    else:
        activity_tables.print_report(report, by)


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
