"""`check`, `stops`, `allow` and `undo`."""

from typing import Any

import click

from handrail_core import paths
from handrail_core.guard import grants, record
from handrail_core.hooks.events import Shell
from handrail_desktop.cli.completion import snapshot_ids, stop_ids
from handrail_desktop.cli.output import (
    few_paths,
    iso,
    json_option,
    local,
    print_json,
    print_table,
    read_stdin,
)

_LANGUAGES = click.Choice(["bash", "powershell", "cmd", "python", "javascript"])
_STOPS_SHOWN = 20


@click.command()
@click.argument("command")
@click.option("--cwd", default=".", metavar="DIR", help="The folder that it would run in.")
@click.option("--language", type=_LANGUAGES, default="bash", show_default=True)
@json_option
def check(command: str, cwd: str, language: Any, as_json: bool) -> None:
    """Show the guard's verdict on a command, without running it. A COMMAND of - is stdin."""
    from handrail_core.guard.preview import preview

    text = read_stdin("replace") if command == "-" else command
    found = preview(Shell(text, language), cwd)
    if as_json:
        print_json({"verdict": found.verdict, "reason": found.reason})
    else:
        click.echo(f"{found.verdict}: {found.reason}" if found.reason else found.verdict)


@click.command()
@json_option
def stops(as_json: bool) -> None:
    """List what the guard has stopped, newest first."""
    found = record.recent(passes=True)
    if as_json:
        keys = ("id", "agent", "cwd", "command", "verdict", "reason")
        print_json([{k: getattr(stop, k) for k in keys} | {"at": iso(stop.at)} for stop in found])
    elif found:
        rows = [(s.id, local(s.at), s.verdict, s.command, s.reason) for s in found[:_STOPS_SHOWN]]
        print_table(("Id", "When", "Verdict", "Command", "Reason"), rows)
    else:
        click.echo("The guard has stopped nothing. Try it with `handrail check COMMAND`.")


@click.command()
@click.argument("id", required=False, shell_complete=stop_ids)
def allow(id: str | None) -> None:
    """Let the latest stopped command, or the one with this ID, run once."""
    stop = grants.allow(id)
    click.echo(f"Allowed once in {paths.shorten(stop.cwd)}, within {grants.MINUTES} minutes:")
    click.echo(f"  {stop.command}\nTell the agent to run the same command again.")


@click.command("undo")
@click.argument("id", required=False, shell_complete=snapshot_ids)
@click.option("--list", "listing", is_flag=True, help="List the snapshots, and change nothing.")
@json_option
def undo_command(id: str | None, listing: bool, as_json: bool) -> None:
    """Put back what the latest snapshot, or the one with this ID, holds."""
    from handrail_core.guard.undo import undo

    if listing:
        _list_snapshots(as_json)
    elif as_json:
        print_json(undo(id)._asdict())
    else:
        click.echo(undo(id).summary())


def _list_snapshots(as_json: bool) -> None:
    from handrail_core.guard import snapshots

    commands = {stop.id: stop.command for stop in record.recent(passes=True)}
    found = [(one, commands.get(one.id, "")) for one in snapshots.listed()]
    if as_json:
        print_json(
            [
                {"id": one.id, "at": iso(one.at), "command": command, "holds": one.names()}
                for one, command in found
            ]
        )
    elif found:
        rows = [(one.id, local(one.at), command, few_paths(one.names())) for one, command in found]
        print_table(("Id", "When", "Command", "Holds"), rows)
    else:
        click.echo("There is no snapshot. One is taken whenever a command would lose work.")
