"""Turns of other projects' sessions that worked in a forgotten folder.

They lose their text and keep their counts, which belong to the project that they began in. Each
keeps one visit with a mark for its path, by which later lines of that turn are known.
"""

import json
import sqlite3
from zlib import crc32

from handrail_core.contracts import records
from handrail_core.contracts.records import FORGOTTEN
from handrail_core.history import places, visits
from handrail_core.history.found import Found
from handrail_core.store import forgotten
from handrail_core.store.database import db
from handrail_core.store.tables import identity

_DURING = "session = ? AND at >= ? AND at < ?"
_PULL_REQUESTS = f"kind = 'pull_request' AND {_DURING}"
_OF_TASKS = """session IN (SELECT session FROM task WHERE id IN (SELECT value FROM json_each(?1)))
    AND task IN (SELECT value FROM json_each(?1))"""
_EXCERPTS = f"""task IN (SELECT value FROM json_each(?))
    AND (prompt != '{FORGOTTEN}' OR answer != '')"""


class Visitors:
    """Found in the archive, and then erased from it and from backups, which may lack visits."""

    def __init__(self, folder: str, marked_only: bool = False) -> None:
        self._mark = _mark(folder)
        self._paths = [] if marked_only else _inside(folder, visits.paths())
        self._turns = visits.turns([self._mark, *self._paths])
        self.tasks = visits.tasks(self._turns)

    def have_text(self) -> bool:
        calls = f"SELECT 1 FROM tool_call WHERE subject || reason || files != '' AND {_DURING}"
        marks = f"SELECT 1 FROM mark WHERE {_PULL_REQUESTS}"
        passages = f"SELECT 1 FROM passage WHERE {_DURING}"
        excerpts = f"SELECT 1 FROM excerpt WHERE {_EXCERPTS}"
        return bool(
            self._paths
            or db.execute_sql(excerpts, (json.dumps([*self.tasks]),)).fetchone()
            or any(db.execute_sql(calls, turn[:3]).fetchone() for turn in self._turns)
            or any(db.execute_sql(marks, turn[:3]).fetchone() for turn in self._turns)
            or any(db.execute_sql(passages, turn[:3]).fetchone() for turn in self._turns)
        )

    def erase(self, connection: sqlite3.Connection, tables: dict[str, list[str]]) -> None:
        tasks = (json.dumps([*self.tasks]),)
        blank = f"UPDATE excerpt SET prompt = '{FORGOTTEN}', answer = '' WHERE {_EXCERPTS}"
        connection.execute(blank, tasks)
        spans = [turn[:3] for turn in self._turns]
        for text in {"subject", "reason", "files"}.intersection(tables["tool_call"]):
            blank = f"UPDATE tool_call SET {text} = '' WHERE {text} != '' AND {_DURING}"
            connection.executemany(blank, spans)
        connection.executemany(f"DELETE FROM mark WHERE {_PULL_REQUESTS}", spans)
        if "passage" in tables:
            connection.executemany(f"DELETE FROM passage WHERE {_DURING}", spans)
            connection.execute(f"DELETE FROM passage WHERE {_OF_TASKS}", tasks)
        if "visit" not in tables:
            return
        connection.executemany(
            "UPDATE OR REPLACE visit SET path = ? WHERE path = ?",
            [(self._mark, path) for path in self._paths],
        )
        connection.execute(
            """INSERT OR IGNORE INTO visit SELECT ?, session, id, at FROM task
            WHERE id IN (SELECT value FROM json_each(?))""",
            (self._mark, *tasks),
        )


def leave_out(agent: str, found: Found) -> None:
    """Takes the text of such turns from the records of one log."""
    seen: list[records.Visit] = found.by_type[records.Visit]
    query = "SELECT turn FROM visit WHERE path IN (SELECT value FROM json_each(?))"
    marks = json.dumps([*map(_mark, forgotten.folders())])
    gone = {turn for (turn,) in db.execute_sql(query, (marks,))}
    for folder in forgotten.folders():
        inside = set(_inside(folder, [*{path for visit in seen for path in visit.paths}]))
        for visit in seen:
            if visit.paths & inside:
                visit.paths = visit.paths - inside | {_mark(folder)}
                gone.add(identity(agent, visit.turn))
    found.forgotten_turns = gone
    for task in found.by_type[records.Task]:
        if identity(agent, task.key) in gone:
            task.prompt = FORGOTTEN
    for key, course in found.courses.items():
        if identity(agent, key) in gone:
            course.answer = ""
    results = {result.call: result for result in found.by_type[records.ToolResult]}
    for call in found.by_type[records.ToolCall]:
        if identity(agent, places.turn(call.session, call.at, call.task)) in gone:
            call.subject = call.files = ""
            if call.key in results:
                results[call.key].reason = ""


def unmark(folder: str) -> None:
    db.execute_sql("DELETE FROM visit WHERE path = ?", (_mark(folder),))


def _inside(folder: str, paths: list[str]) -> list[str]:
    if forgotten.holds_every_project(folder):
        return []
    return list(filter(forgotten.inside(folder), paths))


def _mark(folder: str) -> str:
    return f"{FORGOTTEN} {crc32(folder.encode(errors='replace')):08x}"
