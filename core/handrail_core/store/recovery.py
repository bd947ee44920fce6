"""Going back to a backup. The database that could not be used is kept."""

import contextlib
import shutil
import sqlite3
import tempfile
from datetime import date
from pathlib import Path
from typing import NamedTuple

from handrail_core.base import paths
from handrail_core.base.errors import DamagedStoreError
from handrail_core.base.locks import lock
from handrail_core.store import backups, failures
from handrail_core.store.migrations import MIGRATIONS


class Restored(NamedTuple):
    backup: backups.Backup | None  # None if there was no sound one
    kept_in: Path


def problem() -> DamagedStoreError | None:
    """Why the database needs restoring, if it does. It reads the whole file."""
    try:
        path = paths.database_file()
        version = backups.check(path, thoroughly=True) if path.exists() else 0
    except sqlite3.DatabaseError as error:
        if isinstance(found := failures.explain(error), DamagedStoreError):
            return found
        raise found from error
    if version > len(MIGRATIONS):
        return failures.too_new()
    return failures.lost() if version == 0 and backups.listed() else None


def restore() -> Restored:
    """Call it with the app stopped. After a kill, calling it again finishes the job."""
    path, draft = paths.database_file(), paths.home() / "restore.draft"
    with lock("import"), lock("migrate"):
        usable = backups.listed(len(MIGRATIONS))
        backup = next(filter(_is_sound, usable), None)
        try:
            if backup:
                shutil.copy(backup.path, draft)  # first, so that a full disk changes nothing
            aside = Path(tempfile.mkdtemp(prefix=f"set-aside-{date.today()}-", dir=path.parent))
            passed_over = [one.path for one in backups.listed() if not backup or one > backup]
            for file in [*path.parent.glob(f"{path.name}*"), *passed_over]:
                file.rename(aside / file.name)
            if backup:
                with contextlib.closing(sqlite3.connect(draft)) as copy:
                    copy.execute("PRAGMA journal_mode = wal")
                draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    return Restored(backup, aside)


def _is_sound(backup: backups.Backup) -> bool:
    try:
        return backups.check(backup.path, thoroughly=True) == backup.version
    except sqlite3.DatabaseError:
        return False
