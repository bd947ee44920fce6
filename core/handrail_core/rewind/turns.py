"""The turns that changed files, for the command line and the window."""

import contextlib
import os
import re
import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from handrail_core.base import checkouts, paths, places
from handrail_core.base.errors import RewindError
from handrail_core.base.wording import few
from handrail_core.privacy.terminal import printable
from handrail_core.rewind import survey, versions
from handrail_core.rewind.project import facts_of
from handrail_core.snapshots import checkpoints
from handrail_core.snapshots.checkpoints import STAGED, Book, Change, Step, Turn

REWINDER = "handrail"  # the agent of a turn that is itself a rewind
CHANGED = "id IN (SELECT turn FROM step WHERE id IN (SELECT step FROM change))"


class Told(NamedTuple):
    """A turn, or one step of it, with what it changed."""

    turn: Turn
    steps: list[Step]
    changes: list[Change]

    def by_step(self) -> list["Told"]:
        made: dict[str, list[Change]] = {}
        for change in self.changes:
            made.setdefault(change.step, []).append(change)
        return [Told(self.turn, [step], made[step.id]) for step in self.steps if step.id in made]

    def files(self) -> list[str]:
        """Those that it left different from how it found them."""
        first, last = dict[str, Change](), dict[str, Change]()
        for change in self.changes:
            first.setdefault(change.path, change)
            last[change.path] = change
        changed = (p for p in first if not versions.is_same(first[p].before, last[p].after))
        return sorted(path for path in changed if not path.endswith(STAGED))


@contextlib.contextmanager
def opened() -> Iterator[Book]:
    """For the user's own commands, which must say what has gone wrong."""
    try:
        with checkpoints.opened() as book:
            yield book
    except sqlite3.Error as error:
        place = paths.shorten(checkpoints.file())
        raise RewindError(
            f"Rewind cannot use {place}: {error}."
            " Free some disk space or, if that file is damaged, run `handrail stop` and delete it."
        ) from error


def root_at(book: Book, cwd: str) -> str:
    """Outside git, the nearest folder in which a session began."""
    root, known = survey.root_of(cwd, os.environ), book.roots()
    above = () if checkouts.is_root(root) else places.lineage(root)
    return next((folder for folder in above if folder in known), root)


def listed(book: Book, root: str, most: int) -> list[Told]:
    """The latest to change a file comes first."""
    latest = """(SELECT max(change.rowid) FROM step JOIN change ON change.step = step.id
        WHERE step.turn = turn.id)"""
    query = f"SELECT id FROM turn WHERE root = ? AND {CHANGED} ORDER BY {latest} DESC"
    found: list[Told] = []
    for (id,) in book.db.execute(query, [os.fsencode(root)]).fetchall():
        if len(found) < most and (told := find(book, id)).files():
            found.append(told)
    return found


def find(book: Book, id: str) -> Told:
    steps = book.steps("turn = ? OR id = ?", id, id)
    turns = book.turns("id = ?", steps[0].turn if steps else id)
    if not turns:
        raise RewindError(f"No turn or step has the id {id}. `handrail rewind --list` shows them.")
    changes = book.changes("step IN (SELECT id FROM step WHERE turn = ? OR id = ?)", id, id)
    return Told(turns[0], steps, changes)


def looks_like_id(book: Book, word: str) -> bool:
    """A file may have such a name too."""
    if not re.fullmatch(r"[0-9a-f]{8}", word):
        return False
    return bool(book.turns("id = ?", word) or book.steps("id = ?", word)) or not os.path.lexists(
        word
    )


def history(book: Book, root: str, path: str) -> list[Change]:
    """A file's changes, the latest first."""
    found = book.changes("path = ? AND root = ?", os.fsencode(path), os.fsencode(root))
    return list({(one.at, one.before, one.after): one for one in reversed(found)}.values())


def uncovered(book: Book, root: str) -> dict[str, str]:
    """The files and folders of which there is no copy, each with the cause."""
    facts = facts_of(book, root)
    files = book.files(root)
    unread = (path for path, file in files.items() if versions.is_unread(file.version))
    found = dict.fromkeys(unread, "it is too large or unreadable, or there was no room or time")
    return found | (facts.gaps if facts else {})


def gaps(book: Book, root: str) -> list[str]:
    """The same in words, a sentence for each cause."""
    by_cause: dict[str, list[str]] = {}
    for path, cause in sorted(uncovered(book, root).items()):
        by_cause.setdefault(cause, []).append(shown(path, root))
    said = (f"Not covered: {few(names, 5)}, because {cause}." for cause, names in by_cause.items())
    return list(map(printable, said))


def shown(path: str, root: str) -> str:
    path = path.removesuffix(STAGED)
    return path[len(root) + 1 :] if path.startswith(f"{root}/") else paths.shorten(path)
