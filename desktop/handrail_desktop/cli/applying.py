"""`reflect apply` and `reflect undo`."""

import sys

import click

from handrail_core.agents.connect.changes import Change
from handrail_core.base import clock
from handrail_core.runtime import applying
from handrail_desktop.cli.output import json_option, print_json, say

_key = click.argument("key", metavar="ID")
_yes = click.option("--yes", is_flag=True, help="Do not ask first, even in a terminal.")
_dry_run = click.option("--dry-run", is_flag=True, help="Show the change and make none.")


@click.command()
@_key
@_yes
@_dry_run
@json_option
def apply(key: str, yes: bool, dry_run: bool, as_json: bool) -> None:
    """Write a finding's line, skill or setting, and follow it up."""
    plan = applying.plan(key)
    _show(plan, as_json, asks=not (yes or dry_run))
    if not dry_run:
        applying.apply(key, clock.now(), [change.stamp() for change in plan])
        done = (
            f"Applied. `handrail reflect undo {key}` takes it out." if plan else "It is all there."
        )
        say(f"{done} It holds from your next session, and the follow-up has started.", err=as_json)
    if as_json:
        _print(plan, dry_run)


@click.command()
@_key
@_yes
@_dry_run
@json_option
def undo(key: str, yes: bool, dry_run: bool, as_json: bool) -> None:
    """Take out what `apply` wrote, and end its follow-up."""
    plan = applying.plan_undo(key)
    _show(plan, as_json, asks=not (yes or dry_run))
    if not dry_run:
        applying.undo(key, [change.stamp() for change in plan])
        say(
            "Undone." if plan else "It has been edited or removed, so no file changed.", err=as_json
        )
    if as_json:
        _print(plan, dry_run)


def _show(plan: list[Change], as_json: bool, asks: bool) -> None:
    for change in plan:
        click.echo(f"{change.summary()}\n{change.diff()}", err=as_json)
    if plan and asks and sys.stdin.isatty() and not click.confirm("Make this change?", err=True):
        raise click.ClickException("Nothing was changed.")


def _print(plan: list[Change], dry_run: bool) -> None:
    changes = [{"path": str(change.path), "diff": change.diff()} for change in plan]
    print_json({"written": not dry_run, "changes": changes})
