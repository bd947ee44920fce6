"""`connect`, `disconnect` and `agents`."""

import click

from handrail_core import agents, connect
from handrail_core.connect import changes
from handrail_core.errors import ConnectError
from handrail_desktop.cli.output import iso, json_option, local, print_json, print_table

_names = click.argument("names", metavar="[AGENT]...", nargs=-1)
_dry_run = click.option("--dry-run", is_flag=True, help="Show the change and make none.")


@click.command("connect")
@_names
@_dry_run
def connect_command(names: tuple[str, ...], dry_run: bool) -> None:
    """Install the hook in these agents, or in every agent found."""
    chosen = names or [status.agent for status in connect.statuses() if status.installed]
    if not chosen:
        raise ConnectError("No agent was found. Install one and run it once, then connect again.")
    _carry_out({name: connect.plan_connect(name) for name in chosen}, "connected", dry_run)


@click.command("disconnect")
@_names
@_dry_run
def disconnect_command(names: tuple[str, ...], dry_run: bool) -> None:
    """Remove the hook from these agents, or from all."""
    chosen = names or [status.agent for status in connect.statuses() if status.connected]
    if not chosen:
        click.echo("No agent is connected.")
    _carry_out({name: connect.plan_disconnect(name) for name in chosen}, "disconnected", dry_run)


@click.command("agents")
@json_option
def agents_command(as_json: bool) -> None:
    """Show which agents are here, which are connected and when each last called."""
    statuses = connect.statuses()
    if as_json:
        print_json([row._asdict() | {"last_event_at": iso(row.last_event_at)} for row in statuses])
        return
    answer = {True: "yes", False: "no"}
    print_table(
        ("Agent", "Found", "Connected", "Last call"),
        (
            (row.agent, answer[row.installed], answer[row.connected], local(row.last_event_at))
            for row in statuses
        ),
    )


def _carry_out(plans: dict[str, list[changes.Change]], outcome: str, dry_run: bool) -> None:
    for name, plan in plans.items():
        title = agents.get(name).title
        for change in plan:
            click.echo(change.diff())
        if not plan:
            click.echo(f"{title} is already {outcome}.")
        elif not dry_run:
            changes.apply(plan)
            click.echo(f"{title} is {outcome}. Sessions that are open now need a restart.")
