"""`export`, `forget` and `uninstall`."""

import shlex
import sys
from pathlib import Path

import click

from handrail_core.base import paths
from handrail_core.base.errors import HandrailError
from handrail_core.base.wording import counted
from handrail_core.rewind import turns
from handrail_core.runtime.data import forget
from handrail_core.runtime.data.export import export
from handrail_core.runtime.data.purge import purge as delete_all
from handrail_core.snapshots import checkpoints, manifests
from handrail_core.store import forgotten
from handrail_desktop.cli.completion import project_names
from handrail_desktop.cli.output import (
    current_folder,
    few_paths,
    json_option,
    local,
    print_json,
    say,
)
from handrail_desktop.cli.progress import sync_with_bar
from handrail_desktop.uninstall import uninstall

_yes = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")


@click.command("export")
@click.argument("target", default=".", type=click.Path(path_type=Path))
@click.option("--no-sync", is_flag=True, help="Export without importing first.")
@json_option
def export_command(target: Path, no_sync: bool, as_json: bool) -> None:
    """Write all your data to a ZIP file. It holds no keys. TARGET is a file or folder."""
    if not no_sync:
        sync_with_bar()
    written = export(target.expanduser())
    if as_json:
        print_json(written._asdict())
    else:
        click.echo(f"Wrote {counted(sum(written.rows.values()), 'row')} to {written.path}.")


@click.command("forget")
@click.argument("project", required=False, shell_complete=project_names)
@click.option("--dry-run", is_flag=True, help="Say what would go, and delete nothing.")
@click.option("--undo", is_flag=True, help="Import it again, from the logs that still exist.")
@click.option("--list", "listing", is_flag=True, help="List the forgotten projects.")
@_yes
@json_option
def forget_command(
    project: str | None, dry_run: bool, undo: bool, listing: bool, yes: bool, as_json: bool
) -> None:
    """Delete all that is kept of a project. Name its folder; it is imported no more."""
    value: object
    if dry_run and undo:
        raise click.UsageError("Choose --dry-run or --undo, not both.")
    if listing:
        value, text = forgotten.folders(), "\n".join(forgotten.folders()) or "None is forgotten."
    elif project is None:
        raise click.UsageError("Name a project. `handrail activity --by project` lists them.")
    elif undo:
        folder = forget.remember(project, current_folder())
        value, text = {"folder": folder}, f"The next `handrail sync` imports {folder} again."
    else:
        value, text = _forget(project, dry_run, yes)
    print_json(value) if as_json else say(text)


def _forget(project: str, dry_run: bool, yes: bool) -> tuple[object, str]:
    plan = forget.plan(project, current_folder())
    inside = [one for one in plan.projects if one != plan.folder]
    what = f"{plan.summary()} of {plan.folder}."
    what += "".join(["\nThat includes:", *(f"\n  {one}" for one in inside)] if inside else [])
    what += f"\n{plan.note()}" if plan.note() else ""
    if dry_run:
        return plan._asdict(), f"This would delete {what}"
    if not yes and sys.stdin.isatty():
        click.confirm(f"This deletes {what}\nForget it?", abort=True, err=True)
    elif not yes and len(plan.projects) > 1:
        raise HandrailError(f"This would delete {what}\nAdd --yes to forget them all.")
    done = forget.forget(plan.folder)
    undo = shlex.join(["handrail", "forget", "--undo", plan.folder])
    lines = [f"Deleted {what}", f"It is not imported again, until `{undo}`."]
    lines += [f"{path} may still hold its text. Delete that file yourself." for path in done.left]
    return done._asdict(), "\n".join(lines)


@click.command("uninstall")
@click.option("--purge", is_flag=True, help="Also delete Handrail's data and keys.")
@_yes
def uninstall_command(purge: bool, yes: bool) -> None:
    """Take Handrail out of your agents and your desktop. Your data stays, unless you --purge."""
    home = paths.shorten(paths.home())
    if purge:
        click.echo(f"This deletes the history, findings, settings and keys in {home}.")
        say("Agents delete their old logs, so `handrail export` may be your only copy.")
        click.echo(_checkpoints_at_stake())
        click.echo(_snapshots_at_stake())
        if not yes and sys.stdin.isatty():
            click.confirm("Delete it all?", abort=True, err=True)
    uninstall(click.echo)
    if purge:
        click.echo("\n".join([*delete_all(), "Deleted Handrail's data and keys."]))
    else:
        say(f"Your data and keys stay, in {home}. `handrail uninstall --purge` deletes them.")
    click.echo("Now remove the program: `uv tool uninstall handrail`, or delete its folder.")


def _checkpoints_at_stake() -> str:
    if not checkpoints.file().exists():
        return "There is no checkpoint."
    try:
        with turns.opened() as book:
            kept, roots = len(book.turns(turns.CHANGED)), len(book.roots())
    except HandrailError:
        return "It also deletes Rewind's checkpoints, which cannot be counted."
    return (
        f"It also deletes Rewind's checkpoints of {counted(kept, 'turn')} in"
        f" {counted(roots, 'project')}, perhaps the only copy of what those replaced."
    )


def _snapshots_at_stake() -> str:
    if not (found := manifests.listed()):
        return "There is no undo snapshot."
    lines = [f"  {one.id}  {local(one.at)}  {few_paths(one.names())}" for one in found]
    head = f"It also deletes {counted(len(found), 'undo snapshot')}, perhaps the only copy of:"
    return "\n".join([head, *lines])
