"""`connect`, `disconnect` and `agents`."""

from collections.abc import Callable, Sequence

import click

from handrail_core import agents
from handrail_core.agents import connect
from handrail_core.agents.connect import status
from handrail_core.agents.connect.changes import Change
from handrail_core.base.errors import ConnectError
from handrail_desktop.cli.completion import agent_names
from handrail_desktop.cli.output import iso, json_option, local, print_json, print_table, say

_names = click.argument("names", metavar="[AGENT]...", nargs=-1, shell_complete=agent_names)
_dry_run = click.option("--dry-run", is_flag=True, help="Show the change and make none.")


@click.command("connect")
@_names
@_dry_run
def connect_command(names: tuple[str, ...], dry_run: bool) -> None:
    """Install the hook in these agents, or in every agent found."""
    chosen = names or [one.name for one in agents.having("connect") if connect.is_installed(one)]
    if not chosen:
        raise ConnectError("No agent was found. Install one and run it once, then connect again.")
    _carry_out(chosen, connect.plan_connect if dry_run else connect.connect, "connected", dry_run)


@click.command("disconnect")
@_names
@_dry_run
def disconnect_command(names: tuple[str, ...], dry_run: bool) -> None:
    """Remove the hook from these agents, or from all."""
    chosen = names or [one.name for one in agents.having("connect") if connect.has_traces(one)]
    if not chosen:
        click.echo("No agent is connected.")
    step = connect.plan_disconnect if dry_run else connect.disconnect
    _carry_out(chosen, step, "disconnected", dry_run)


@click.command("agents")
@json_option
def agents_command(as_json: bool) -> None:
    """Show which agents are here, which are connected and when each last called."""
    statuses = status.statuses()
    if as_json:
        print_json([row.as_json() | {"last_event_at": iso(row.last_event_at)} for row in statuses])
        return
    answer = {True: "yes", False: "no"}
    print_table(
        ("Agent", "Found", "Connected", "Last call"),
        (
            (row.agent, answer[row.installed], answer[row.connected], local(row.last_event_at))
            for row in statuses
        ),
    )
    for row in statuses:
        _advise(row)


def _carry_out(
    names: Sequence[str], step: Callable[[str], list[Change]], outcome: str, dry_run: bool
) -> None:
    """One agent's failure does not hold up the others."""
    failures = []
    for agent in [agents.get(name) for name in dict.fromkeys(names)]:
        try:
            plan = step(agent.name)
        except ConnectError as error:
            failures.append(str(error))
            continue
        for change in plan:
            click.echo(change.summary())
            is_edit = change.kind == "theirs" and None not in (change.before, change.after)
            if (dry_run or is_edit) and (diff := change.diff()):
                click.echo(diff)
        if not plan:
            click.echo(f"{agent.title} is already {outcome}.")
        elif not dry_run:
            click.echo(f"{agent.title} is {outcome}. Sessions that are open now need a restart.")
        if outcome == "connected" and not dry_run:
            _advise(status.status(agent.name))
    if failures:
        raise ConnectError("\n".join(failures))


def _advise(row: status.AgentStatus) -> None:
    for line in filter(None, (row.problem, *row.notices)):
        say(f"{row.title}: {line}")
