"""Forgetting a project: all that Handrail holds of it goes, and it is not imported again."""

import os
import re
import sqlite3
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

from handrail_core.agents import readers
from handrail_core.base import clock, paths
from handrail_core.base.errors import HandrailError
from handrail_core.base.locks import lock
from handrail_core.base.wording import counted
from handrail_core.findings import lease
from handrail_core.history import days, importer, places, repositories, visits
from handrail_core.history.forgetting import project_rows, visitors
from handrail_core.history.forgetting.visitors import Visitors
from handrail_core.history.tasks import project_label
from handrail_core.rewind import forgetting
from handrail_core.snapshots import manifests
from handrail_core.store import copies, fields, files, forgotten, journal
from handrail_core.store.database import db, opened, writing


class Plan(NamedTuple):
    """What forgetting deletes."""

    folder: str
    projects: list[str]  # the folder itself, and those inside it, that have history
    sessions: int
    tasks: int
    findings: int
    records: int  # of the guard and the reflexes
    snapshots: int
    left: tuple[str, ...] = ()  # afterwards: files that may still hold its text
    visits: int = 0  # tasks of other projects that worked in it, and lose their text
    checkpoints: int = 0  # the turns that Rewind has of it
    visiting_checkpoints: int = 0  # those of other projects that lose their text

    def summary(self) -> str:
        counts = ((self.sessions, "session"), (self.tasks, "task"), (self.findings, "finding"))
        return (
            f"{', '.join(counted(*count) for count in counts)}, "
            f"{counted(self.records, 'guard or reflex record')}, "
            f"{counted(self.checkpoints, 'Rewind turn')} and "
            f"{counted(self.snapshots, 'undo snapshot')}"
        )

    def note(self) -> str:
        """On what goes from other projects; empty if nothing does."""
        counts = ((self.visits, "task"), (self.visiting_checkpoints, "Rewind turn"))
        if not (what := " and ".join(counted(*count) for count in counts if count[0])):
            return ""
        return (
            f"The text of {what} that began elsewhere and worked in it "
            "is deleted too. Other projects' totals do not change."
        )


@opened()
def projects() -> list[str]:
    """The folders that have history."""
    query = "SELECT DISTINCT project FROM session WHERE project != '' ORDER BY 1"
    return [project for (project,) in db.execute_sql(query)]


@opened()
def plan(project: str, cwd: str = "") -> Plan:
    """`project` is a folder, or the name of exactly one. This deletes nothing.

    A relative path needs a `cwd`, which the window does not have.
    """
    importer.finish_upgrade(readers())
    repositories.settle()
    known = projects()
    journal.drain()
    entries = [entry for _, entry in journal.drained()]
    cwds = {entry.get("cwd", "") for entry in entries} | forgetting.roots()
    folder = _folder(_trimmed(project, [*known, *cwds]), {*known, *forgotten.folders()}, cwds, cwd)
    gone = project_rows.ids(db.connection(), folder)
    sessions = sum(id in gone for (id,) in db.execute_sql("SELECT id FROM session"))
    visiting = Visitors(folder).tasks - gone
    turns = forgetting.held(folder, partial(_names, folder))
    return Plan(
        folder,
        [one for one in known if forgotten.holds(folder, one)],
        sessions,
        len(gone) - sessions,
        len(project_rows.findings(db.connection(), folder, gone | visiting)),
        sum(_is_about(folder, fields.ENTRY, entry) for entry in entries),
        sum(map(_holding(folder), manifests.listed())),
        visits=len(visiting),
        checkpoints=len(turns.own),
        visiting_checkpoints=len(turns.visiting),
    )


@opened()
def forget(project: str) -> Plan:
    """Waits for an import under way. If it is cut short, running it again finishes it."""
    importer.finish_upgrade(readers())  # it takes the same lock
    with lock("import"), lease.held(clock.now) as held:
        if held is None:
            raise HandrailError("A reflection is running. Wait for it to end, and try again.")
        found = plan(project)
        with forgotten.changing() as kept:
            ids = project_rows.ids(db.connection(), found.folder)
            ids |= repositories.marks(found.folder)
            kept[found.folder] = kept.get(found.folder, set()) | ids
        _forget_files(found.folder)
        delete = partial(_forget_rows, found.folder, Visitors(found.folder))
        left = copies.erase(delete, always_compact=True)
        days.refresh()
    return found._replace(left=tuple(map(str, [*left, *files.debug_logs()])))


@opened()
def remember(project: str, cwd: str = "") -> str:
    """The next import reads its logs again. What no log holds any more does not come back."""
    listed = forgotten.folders()
    project = _trimmed(project, listed)
    wanted = _matching(project, listed, cwd)
    meant = [wanted] if wanted else _spellings(project, cwd)
    for outer in listed:
        if outer != wanted and any(forgotten.holds(outer, place) for place in meant):
            raise HandrailError(
                f"{project} is inside {outer}, which is forgotten as a whole. "
                "Import that folder again first."
            )
    if wanted is None:
        raise HandrailError(
            f"{project} is not forgotten. `handrail forget --list` shows which are."
        )
    with lock("import"):
        with writing():
            db.execute_sql("UPDATE log_file SET stamp = '', bookmark = x'80'")  # an empty bookmark
            db.execute_sql("DELETE FROM searched_log")
            visitors.unmark(wanted)
        with forgotten.changing() as kept:
            del kept[wanted]
    return wanted


def _trimmed(project: str, folders: list[str]) -> str:
    """Spaces come along with a pasted name, unless a folder really has them."""
    return project if project in (*folders, *map(project_label, folders)) else project.strip()


def _folder(project: str, known: set[str], cwds: set[str], cwd: str) -> str:
    """A name is a repository's before it is that of a worktree or a subfolder."""
    tops = set(map(repositories.Map().of, known))
    for folders in (tops, known, cwds):
        if found := _matching(project, folders, cwd):
            return found
    for path in _spellings(project, cwd):
        if os.path.isdir(path) or any(forgotten.holds(path, one) for one in known | cwds):
            return path.encode(errors="replace").decode()
    if found := _matching(project, _only_visited(project, known), cwd):
        return found
    raise HandrailError(
        f"No project is called {project!r}. Give its whole folder. The Activity page and "
        "`handrail activity --by project` list them."
    )


def _only_visited(name: str, known: set[str]) -> set[str]:
    """Folders of that name in which turns have worked, outside every project that has sessions."""
    ends = re.compile(rf"(?:.*?/)??{re.escape(name.rstrip('/'))}(?=/|$)")
    named = {end[0] for end in map(ends.match, visits.paths()) if end}
    return {path for path in named if not any(forgotten.holds(one, path) for one in known)}


def _matching(project: str, folders: Iterable[str], cwd: str) -> str | None:
    name, folders = project.rstrip("/\\") or project, sorted(filter(None, folders))
    named = [folder for folder in folders if name in (folder, project_label(folder))]
    if len(named) > 1:
        raise HandrailError(f"{name} could be {' or '.join(named)}. Give the whole folder.")
    spellings = (name, *_spellings(project, cwd)) if name else ()
    same = (folder for path in spellings for folder in folders if forgotten.is_same(folder, path))
    return named[0] if named else next(same, None)


def _spellings(project: str, cwd: str) -> list[str]:
    if not project.strip() or "\0" in project:
        return []
    path = os.path.join(cwd, os.path.expanduser(project))
    return [os.path.realpath(path), os.path.abspath(path)] if os.path.isabs(path) else []


def _mentions(folder: str, text: str) -> bool:
    """A folder that holds every project is in most paths, so naming it counts for nothing."""
    spellings = () if forgotten.holds_every_project(folder) else (folder, paths.shorten(folder))
    return any(project_rows.names(text, spelling) for spelling in spellings)


def _is_about(folder: str, declared: fields.Fields, row: Any) -> bool:
    homes, texts = fields.strings(row, declared.project), fields.strings(row, declared.text)
    named = (path for text in texts for path in places.in_text("".join(homes[:1]), text))
    is_inside = forgotten.inside(folder)
    return (
        any(map(is_inside, homes[:2]))  # a third is where a folder belonged before
        or any(_mentions(folder, text) for text in texts)
        or (not forgotten.holds_every_project(folder) and any(map(is_inside, named)))
    )


def _names(folder: str, cwd: str, text: str) -> bool:
    return _is_about(folder, fields.ENTRY, {"cwd": cwd, "command": text})


def _without(folder: str, declared: fields.Fields, row: Any) -> Any:
    return None if _is_about(folder, declared, row) else row


def _holding(folder: str) -> Callable[[manifests.Snapshot], bool]:
    """A snapshot has real paths, and its stop has the folder as the agent spelled it."""
    entries = (entry for _, entry in journal.drained())
    ids = {one.get("id") for one in entries if forgotten.holds(folder, one.get("cwd", ""))}
    return lambda snapshot: (
        snapshot.id in ids
        or any(forgotten.holds(folder, path) for path in (snapshot.cwd, *snapshot.paths()))
        or any(forgotten.holds(folder, commits.root) for commits in snapshot.commits)
    )


def _forget_files(folder: str) -> None:
    manifests.discard(_holding(folder))
    forgetting.forget(folder, partial(_names, folder))
    files.rewrite(
        partial(_without, folder),
        lambda line: "" if _mentions(folder, line) else line,
        but=files.SNAPSHOTS,  # one that only names it holds another project's work
    )
    for path in files.matching(paths.home(), files.PENDING):
        path.unlink(missing_ok=True)


def _forget_rows(folder: str, visiting: Visitors, copy: sqlite3.Connection) -> int:
    deleted = project_rows.delete(copy, folder, visiting)
    return deleted + copies.rewrite_json(copy, partial(_without, folder))
