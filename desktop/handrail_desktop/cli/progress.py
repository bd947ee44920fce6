"""An import with a progress bar on stderr."""

import contextlib
import sys

import click

from handrail_core.agents import readers
from handrail_core.history import importer
from handrail_core.settings import quick


def sync_with_bar(for_search: bool = False) -> importer.Report:
    quick.current()  # a mistake could hide a further home or a price, so it stops the report
    if not sys.stderr.isatty():
        return importer.sync(readers(), for_search=for_search)
    with contextlib.ExitStack() as stack:
        bar = None

        def on_progress(done: int, total: int) -> None:
            nonlocal bar
            bar = bar or stack.enter_context(
                click.progressbar(length=total, label="Importing", file=sys.stderr)
            )
            bar.update(done - bar.pos)

        return importer.sync(readers(), on_progress, for_search=for_search)
