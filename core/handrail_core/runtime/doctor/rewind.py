"""Whether checkpoints can be taken, and what they leave out."""

import shutil
import sqlite3

from handrail_core import settings
from handrail_core.base import paths
from handrail_core.base.wording import counted
from handrail_core.rewind import comparison, turns
from handrail_core.runtime.doctor.check import Check, Link
from handrail_core.snapshots import checkpoints

_MOST_TRIED = 8
_STOPPED = " With the app stopped, each call waits longer, and there is no syntax check."


def check(link: Link, app_running: bool) -> Check:
    if not settings.last_good().reflexes.rewind:
        return link.off("It is switched off.", "Run `handrail config set reflexes.rewind true`.")
    stopped = "" if app_running else _STOPPED
    if not checkpoints.file().exists():
        return link.ok(f"It is on, and has taken no checkpoint yet.{stopped}")
    try:
        with checkpoints.opened() as book:
            _try(book)
            roots = book.roots()
            gaps = {root: turns.gaps(book, root) for root in roots[:_MOST_TRIED]}
    except sqlite3.DatabaseError as error:
        place = paths.shorten(checkpoints.file())
        is_damaged = not isinstance(error, sqlite3.OperationalError)
        return link.fault(
            f"No checkpoint is taken, since {place} cannot be used: {error}.",
            "Run `handrail stop`, and delete that file. Earlier turns go with it."
            if is_damaged
            else "Free some space, correct its permissions, or close the program that holds it.",
        )
    if (free := shutil.disk_usage(paths.home()).free) < comparison.LEAST_FREE:
        detail = f"With {free >> 20} MB left on the disk, it copies only what editing tools name."
        return link.warning(detail + stopped, "Free some space.")
    said = [f"In {paths.shorten(root)}: {' '.join(some)}" for root, some in gaps.items() if some]
    if said:
        return link.warning(" ".join(said) + stopped, "Keep your own backup of those.")
    return link.ok(f"It has checkpoints of {counted(len(roots), 'project')}.{stopped}")


def _try(book: checkpoints.Book) -> None:
    if book.db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
        raise sqlite3.DatabaseError("it is damaged")
    book.db.executescript("BEGIN IMMEDIATE; DELETE FROM listener; ROLLBACK")
