"""`restore`."""

import click

from handrail_core.base import paths
from handrail_core.base.wording import counted
from handrail_core.store import recovery
from handrail_desktop import instance
from handrail_desktop.cli.output import local, say
from handrail_desktop.cli.progress import sync_with_bar


@click.command()
def restore() -> None:
    """Replace a damaged database with its backup, and import what has come since.

    The damaged file is kept. A sound database is left alone.
    """
    if recovery.problem() is None:
        click.echo("The database is sound, so nothing was changed.")
        return
    running = instance.find()
    instance.stop(paths.home())
    done = recovery.restore()
    if done.backup:
        click.echo(f"Restored the backup of {local(done.backup.at)}.")
    else:
        click.echo("There was no sound backup, so the database starts afresh.")
    click.echo(f"What was there before is kept in {paths.shorten(done.kept_in)}.")
    click.echo(f"Imported {counted(sync_with_bar().new_requests, 'request')} from the logs.")
    if running and running.has_display:
        instance.start_in_background()
    elif running:
        say("Handrail was stopped for this. Start it again with `handrail serve`.")
