"""Whether the guard can read the projects that are being worked in."""

import contextlib
import os
from itertools import islice

from handrail_core.base import clock, paths, places
from handrail_core.base.errors import StoreError
from handrail_core.base.wording import counted
from handrail_core.guard import limits, record
from handrail_core.guard.model.world import World
from handrail_core.runtime.doctor.check import Check, Link
from handrail_core.store.database import opened
from handrail_core.store.tables import SessionRow

_MOST_TRIED = 8
_RECENT = 7 * clock.DAY


def check(link: Link) -> Check | None:
    folders = list(islice(filter(_may_exist, dict.fromkeys(_recent_folders())), _MOST_TRIED))
    found = dict(filter(None, map(_look, folders)))
    if not found:
        return None
    problems = [f"{paths.shorten(root)}, because {cause}" for root, cause in found.items() if cause]
    if not problems:
        return link.ok(f"The guard can read {counted(len(found), 'recent project')}.")
    detail = f"The guard cannot read {'; '.join(problems)}."
    return link.warning(
        f"{detail} If an agent has no better access, it is asked about every discard there.",
        "Run `git status` there, and correct what makes it fail or take a second.",
    )


def _recent_folders() -> list[str]:
    since = clock.now() - _RECENT
    folders = [stop.cwd for stop in islice(record.newest_first(since), 100)]
    with contextlib.suppress(OSError):
        folders.insert(0, os.getcwd())
    if paths.database_file().exists():
        with contextlib.suppress(StoreError), opened():  # the database's own check says so
            latest = SessionRow.select(SessionRow.project).where(SessionRow.at >= since)
            folders += latest.order_by(SessionRow.at.desc()).limit(100).scalars()
    return [places.real(folder) for folder in folders if folder]


def _may_exist(folder: str) -> bool:
    try:
        os.stat(folder)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


def _look(folder: str) -> tuple[str, str] | None:
    """The project, and why the guard cannot read it. None for a readable folder with no git."""
    try:
        os.scandir(folder).close()
    except OSError as error:
        return folder, f"reading it fails ({error.strerror})"
    repository = World(os.environ, limits.TimeLimit(limits.SECONDS)).repository(folder)
    if repository is None:
        return None
    try:
        repository.status([""])
    except limits.Blind as cause:
        return repository.root, str(cause)
    return repository.root, ""
