"""Handrail's folder, its settings, its database, and the logs that feed it."""

import os
import shutil
import stat
import tempfile

from handrail_core import settings
from handrail_core.base import paths
from handrail_core.base.wording import counted
from handrail_core.privacy import exact
from handrail_core.runtime.doctor.check import Check, Link
from handrail_core.store import backups
from handrail_core.store.database import db, opened
from handrail_core.store.tables import Request

LEAST_FREE = 200 << 20


def check_folder(link: Link) -> Check:
    home, shown = paths.home(), paths.shorten(paths.home())
    nearest = next(folder for folder in (home, *home.parents) if os.path.exists(folder))
    try:
        with tempfile.TemporaryFile(dir=nearest, buffering=0) as file:
            file.write(bytes(4096))
    except OSError as error:
        return link.fault(
            f"Nothing can be written in {shown}: {error.strerror}.",
            "Free some space, correct its permissions, or set HANDRAIL_HOME to another folder.",
        )
    if (free := shutil.disk_usage(nearest).free) < LEAST_FREE:
        return link.warning(f"Its disk has {free >> 20} MB left.", "Free some, for snapshots.")
    if os.name == "posix" and nearest == home and home.stat().st_mode & stat.S_IWOTH:
        return link.warning(f"Other users can write in {shown}.", f"Run `chmod 700 {shown}`.")
    return link.ok(shown)


def check_settings(link: Link) -> Check:
    settings.current()
    if problem := exact.refresh().problem:
        return link.failed(problem, "Correct that file. Until then no text goes to any model.")
    path = paths.settings_file()
    return link.ok(paths.shorten(path) if path.exists() else "All are at their defaults.")


def check_database(link: Link) -> Check:
    path = paths.database_file()
    if not (os.path.lexists(path) or backups.listed()):
        return link.off("Nothing has been imported yet.", "Run `handrail sync`.")
    with opened():
        backups.check(path)
        with db.transaction("IMMEDIATE") as trial:
            db.execute_sql("REPLACE INTO meta VALUES ('doctor', '')")
            trial.rollback()
        requests = counted(Request.select().count(), "request")
        size = db.pragma("page_count") * db.pragma("page_size")  # the file lags behind its log
    return link.ok(f"{requests} in {size / 1e6:,.1f} MB.")


def check_exclusions(link: Link) -> Check | None:
    if settings.mistake() or not settings.current().privacy.excluded_projects:
        return None
    from handrail_core.runtime.data import exclusions

    found = exclusions.matches()
    idle = [match for match in found if not match.is_found]
    detail = " ".join(f'"{match.entry}": {match.text}' for match in idle or found)
    if idle:
        return link.warning(detail, "Correct it in Settings, which offers the known projects.")
    return link.ok(detail)


def check_logs(link: Link) -> Check | None:
    if not paths.database_file().exists():
        return None
    from handrail_core.agents import readers
    from handrail_core.history import importer

    if not (problems := importer.problems(readers())):
        return link.ok("The last import skipped nothing.")
    first = f"{paths.shorten(problems[0].path)}: {problems[0].reason}"
    return link.warning(
        f"{counted(len(problems), 'log')} could not be read in full, such as {first}.",
        "Totals leave out what was skipped. The Activity page and `handrail sync` list them.",
    )
