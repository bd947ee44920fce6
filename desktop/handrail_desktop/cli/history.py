"""`sync` and `activity`."""

from datetime import datetime
from pathlib import Path

import click
import msgspec

from handrail_core import agents
from handrail_core.agents import readers
from handrail_core.base import paths
from handrail_core.base.wording import counted
from handrail_core.history import importer, overview, repositories, totals
from handrail_core.history.past_reflections import OWN
from handrail_core.store.database import back_up_if_due
from handrail_desktop.cli import activity_tables
from handrail_desktop.cli.completion import agent_names, project_names
from handrail_desktop.cli.output import json_option, print_json
from handrail_desktop.cli.progress import sync_with_bar

_DAY = click.DateTime(["%Y-%m-%d"])
_DIMENSIONS = ("day", *totals.USAGE_DIMENSIONS, "tool", "skill")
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
        requests, tasks = counted(report.new_requests, "request"), counted(report.new_tasks, "task")
        logs = f"{report.files_read:,} of {counted(report.files, 'log')}"
        click.echo(f"Read {logs}. New: {requests}, {tasks}.")
    _warn(importer.problems(readers()))


@click.command()
@click.option("--since", type=_DAY, help="The first local day.")
@click.option("--until", type=_DAY, help="The last local day, included.")
@click.option("--agent", shell_complete=agent_names, help="One agent, such as claude-code.")
@click.option("--project", shell_complete=project_names, help="A project's folder, or its name.")
@click.option("--by", type=click.Choice(_DIMENSIONS), help="Print only this breakdown.")
@click.option("--no-sync", is_flag=True, help="Report without importing first.")
@click.option(
    "--csv", "as_csv", is_flag=True, help="Print one breakdown as CSV; by day by default."
)
@json_option
def activity(
    since: datetime | None,
    until: datetime | None,
    agent: str | None,
    project: str | None,
    by: str | None,
    no_sync: bool,
    as_csv: bool,
    as_json: bool,
) -> None:
    """Report cost, tokens and tasks, for all history unless narrowed."""
    if since and until and since > until:
        raise click.UsageError("--since is after --until. Swap them.")
    if as_csv and as_json:
        raise click.UsageError("Choose --csv or --json, not both.")
    if agent not in (None, OWN):
        agent = agents.get(str(agent).lower()).name
    if not no_sync:
        report = sync_with_bar()
        _warn(
            importer.problems(readers()) if report.rejected_lines or report.unreadable_files else []
        )
    scope = totals.Scope(since and since.date(), until and until.date(), agent, _folder(project))
    summary, timeline = totals.summarize(scope), overview.timeline(scope)
    if as_json:
        print_json(_as_json(summary, timeline))
        return
    if as_csv:
        activity_tables.print_csv(by or "day", summary, timeline)
    else:
        activity_tables.print_report(by, summary, timeline)


def _folder(project: str | None) -> str | None:
    if project is None:
        return None
    if project.rstrip("/\\") == ".":
        return repositories.of(str(Path.cwd().resolve()))
    if project == ".." or project.startswith(("./", "../", "~")):
        return str(Path(project).expanduser().resolve())
    return project.rstrip("/\\") or project


def _as_json(summary: totals.Summary, timeline: overview.Timeline) -> object:
    days = {one.day.isoformat(): one.totals for one in timeline.days}
    groups = {**summary.by, "day": days}
    return msgspec.to_builtins(
        {
            "totals": summary.totals,
            **{f"by_{name}": _known(name, group) for name, group in groups.items()},
            "tools": summary.tools,
            "skills": summary.skills,
            "peak_day": timeline.peak and timeline.peak.day,
            "streaks": timeline.streaks,
            "longest_task": timeline.longest_task,
            "plan_limits": timeline.plan_limits,
        }
    )


def _known(dimension: str, group: dict[str, totals.Totals]) -> object:
    fields = totals.known_by(dimension)
    return {name: {field: getattr(row, field) for field in fields} for name, row in group.items()}


def _warn(problems: list[importer.Problem]) -> None:
    for problem in problems[:_PROBLEMS_SHOWN]:
        what = "" if problem.unreadable else f"{counted(problem.rejected_lines, 'line')} in "
        click.echo(f"Skipped {what}{paths.shorten(problem.path)}: {problem.reason}", err=True)
    if len(problems) > _PROBLEMS_SHOWN:
        click.echo(f"{len(problems) - _PROBLEMS_SHOWN} more logs have such faults.", err=True)
