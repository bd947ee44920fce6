"""The options that narrow history, which `activity` and `search` share."""

import functools
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

import click

from handrail_core import agents
from handrail_core.history import periods, repositories
from handrail_core.history.past_reflections import OWN
from handrail_core.history.totals import Scope
from handrail_desktop.cli.completion import agent_names, project_names

_DAY = click.DateTime(["%Y-%m-%d"])
_OPTIONS = (
    click.option("--since", type=_DAY, help="The first local day."),
    click.option("--until", type=_DAY, help="The last local day, included."),
    click.option(
        "--days", type=click.IntRange(1, periods.MOST_DAYS), help="This many days, up to today."
    ),
    click.option("--agent", shell_complete=agent_names, help="One agent, such as claude-code."),
    click.option(
        "--project", shell_complete=project_names, help="A repository's folder, or its name."
    ),
    click.option("--branch", help="One branch, by name."),
)


def options(command: Callable[..., None]) -> Callable[..., None]:
    """The command gets them as one argument, `scope`."""

    @functools.wraps(command)
    def run(
        since: datetime | None,
        until: datetime | None,
        days: int | None,
        agent: str | None,
        project: str | None,
        branch: str | None,
        **others: Any,
    ) -> None:
        if days and (since or until):
            raise click.UsageError("Choose --days, or --since and --until, not both.")
        if since and until and since > until:
            raise click.UsageError("--since is after --until. Swap them.")
        period = periods.last(days) if days else (since and since.date(), until and until.date())
        if agent not in (None, OWN):
            agent = agents.get(str(agent).lower()).name
        command(scope=Scope(*period, agent, project, branch), **others)

    return functools.reduce(lambda made, option: option(made), reversed(_OPTIONS), run)


def located(scope: Scope) -> Scope:
    """With a relative project as a full path. Import first, so that its repository is known."""
    if (project := scope.project) is None:
        return scope
    if project.rstrip("/\\") == ".":
        return scope._replace(project=repositories.of(str(Path.cwd().resolve())))
    if project == ".." or project.startswith(("./", "../", "~")):
        return scope._replace(project=str(Path(project).expanduser().resolve()))
    return scope._replace(project=project.rstrip("/\\") or project)
