"""`link`."""

import click

from handrail_core.base import own_command
from handrail_desktop import path_entry


@click.command()
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@click.option("--remove", is_flag=True, help="Take it off the PATH again.")
def link(dry_run: bool, remove: bool) -> None:
    """Put the handrail command on your PATH."""
    if dry_run and remove:
        raise click.UsageError("Choose --dry-run or --remove, not both.")
    if remove:
        click.echo("Took it off the PATH." if path_entry.remove() else "There is nothing to undo.")
        return
    steps = path_entry.plan()
    for step in steps:
        click.echo(step)
    if not (steps and dry_run):
        path_entry.add()
        where = "" if own_command.is_on_path() else " in a new terminal"
        click.echo(f"You can type handrail{where}.")
