"""Keeping forgotten projects out of the archive."""

from collections.abc import Iterable
from functools import partial

from handrail_core.contracts import records
from handrail_core.history import days
from handrail_core.history.forgetting import project_rows, visitors
from handrail_core.history.found import Found
from handrail_core.store import copies, forgotten
from handrail_core.store.database import db, opened
from handrail_core.store.forgotten import holds
from handrail_core.store.tables import SessionRow, identity


def leave_out(agent: str, found: Found) -> None:
    """Takes the records of forgotten projects from those of one log."""
    for folder, known in forgotten.listed().items():
        ids = _ids_in(
            folder, known, agent, [row for rows in found.by_type.values() for row in rows]
        )
        if not ids <= known:
            with forgotten.changing() as kept:
                kept[folder] = kept.get(folder, set()) | ids
        for rows in found.by_type.values() if ids else ():
            rows[:] = [row for row in rows if ids.isdisjoint(_owners(agent, row))]
    visitors.leave_out(agent, found)


@opened()
def sweep(marked_only: bool) -> None:
    """After an import: a session's side logs may be read before the one that names its project."""
    for folder, known in forgotten.listed().items():
        ids = project_rows.ids(db.connection(), folder)
        visiting = visitors.Visitors(folder, marked_only)
        quoting = project_rows.findings(db.connection(), folder, known | visiting.tasks)
        if ids or quoting or visiting.have_text():
            with forgotten.changing() as kept:
                kept[folder] |= ids
            copies.erase(partial(project_rows.delete, folder=folder, visitors=visiting))
            days.refresh()


def _ids_in(folder: str, known: set[int], agent: str, found: list[records.Record]) -> set[int]:
    ids = known & {owner for row in found for owner in _owners(agent, row)}
    tasks = [row for row in found if isinstance(row, records.Task)]
    ids |= _begun_in(folder, agent, {task.session for task in tasks}, found)
    return ids | {identity(agent, row.key) for row in tasks if identity(agent, row.session) in ids}


def _begun_in(folder: str, agent: str, prompted: set[str], found: list[records.Record]) -> set[int]:
    """A session belongs where it began. A subagent, or a later prompt, may be in another folder."""
    named = (row for row in found if isinstance(row, records.SessionHeader) and row.project)
    first = {row.key: row for row in sorted(named, key=lambda row: -row.at) if row.key in prompted}
    inside = {identity(agent, key): row for key, row in first.items() if holds(folder, row.project)}
    stored = SessionRow.select().where(SessionRow.id.in_(list(inside)), SessionRow.project != "")
    return inside.keys() - {
        row.id for row in stored if row.at <= inside[row.id].at and not holds(folder, row.project)
    }


def _owners(agent: str, row: records.Record) -> Iterable[int]:
    if isinstance(row, records.SessionHeader):
        return [identity(agent, row.key)]
    if isinstance(row, records.PastReflection):
        return [identity(agent, task) for task in row.tasks]
    session = getattr(row, "session", None)
    return [identity(agent, session)] if session else []
