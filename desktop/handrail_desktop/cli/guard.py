"""`check`, `stops`, `allow` and `undo`."""

import textwrap
from typing import Any

import click

from handrail_core.base import paths
from handrail_core.base.errors import StoreError
from handrail_core.contracts.events import Shell
from handrail_core.guard import grants, record
from handrail_core.privacy.terminal import printable
from handrail_core.store import journal
from handrail_desktop.cli.completion import snapshot_ids, stop_ids
from handrail_desktop.cli.output import (
    current_folder,
    few_paths,
    iso,
    json_option,
    local,
    print_json,
    print_table,
    read_stdin,
    say,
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
        say(f"{found.verdict}: {found.reason}" if found.reason else found.verdict)


@click.command()
@json_option
def stops(as_json: bool) -> None:
    """List what the guard has stopped, newest first."""
    found: list[record.Stop] = []
    try:
        found.extend(journal.read("stop", record.Stop))
    except StoreError as error:
        if not found:
            raise
        say(f"Only the latest are listed. {error}", err=True)
    if as_json:
        keys = ("id", "agent", "cwd", "command", "verdict", "reason")
        print_json([{k: getattr(stop, k) for k in keys} | {"at": iso(stop.at)} for stop in found])
    elif found:
        rows = [(s.id, local(s.at), s.verdict, s.command, s.reason) for s in found[:_STOPS_SHOWN]]
        print_table(("Id", "When", "Verdict", "Command", "Reason"), rows)
    else:
        say("The guard has stopped nothing. Try it with `handrail check COMMAND`.")


@click.command()
@click.argument("id", required=False, shell_complete=stop_ids)
@click.option("--withdraw", is_flag=True, help="Take it back. With no ID, all that are unused.")
def allow(id: str | None, withdraw: bool) -> None:
    """Let the latest stopped command, or the one with this ID, run once."""
    if withdraw:
        for stop in grants.withdraw(id):
            click.echo(f"No longer allowed in {_folder(stop)}:\n{_indented(stop.command)}")
        return
    stop = grants.allow(id)
    click.echo(f"Allowed once in {_folder(stop)}, within {grants.MINUTES} minutes:")
    click.echo(f"{_indented(stop.command)}\nTell the agent to run the same command again.")
    say(f"`handrail allow --withdraw {stop.id}` takes this back.")


def _folder(stop: record.Stop) -> str:
    return printable(paths.shorten(stop.cwd))


def _indented(command: str) -> str:
    return textwrap.indent(printable(command, lines=True), "  ")


@click.command("undo")
@click.argument("id", required=False, shell_complete=snapshot_ids)
@click.option("--list", "listing", is_flag=True, help="List the snapshots, and change nothing.")
@json_option
def undo_command(id: str | None, listing: bool, as_json: bool) -> None:
    """Put back the latest loss in this repository or folder, or the snapshot with this ID."""
    from handrail_core.snapshots.undo import NothingHere, undo

    if listing:
        _list_snapshots(as_json)
        return
    if not id:
        from handrail_core.rewind.restore import review_open_steps

        review_open_steps(current_folder())
    try:
        done = undo(id, current_folder())
    except NothingHere:
        if not as_json:
            _list_snapshots(as_json)
        raise
    if as_json:
        print_json(done._asdict())
    else:
        say(done.summary())
    if done.failed:
        raise SystemExit(1)


def _list_snapshots(as_json: bool) -> None:
    from handrail_core.snapshots import choice, manifests

    found, commands = choice.placed(manifests.listed()), record.commands()
    commands |= {one.id: f"handrail undo {one.undoes}" for one in found if one.undoes}
    if as_json:
        print_json(
            [
                {"id": one.id, "at": iso(one.at), "command": commands.get(one.id, "")}
                | {"holds": one.names(), "lacks": one.lacks, "cwd": one.cwd}
                for one in found
            ]
        )
    elif found:
        rows = [
            (
                one.id,
                local(one.at),
                one.cwd and paths.shorten(one.cwd),
                commands.get(one.id, ""),
                few_paths(one.names()) + (f"\nNo copy of {one.lacks}" if one.lacks else ""),
            )
            for one in found
        ]
        print_table(("Id", "When", "Where", "Command", "Holds"), rows)
    else:
        click.echo("There is no snapshot. One is taken whenever a command would lose work.")
