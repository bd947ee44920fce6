"""Which turns worked in which places."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from handrail_core.base.clock import MINUTE
from handrail_core.contracts.records import TIMES
from handrail_core.history import places, upserts
from handrail_core.privacy.scrub import scrub_folder
from handrail_core.store.database import db, opened, writing
from handrail_core.store.tables import identity

_TURNS = f"""SELECT DISTINCT session,
    coalesce((SELECT max(at) FROM task WHERE session = visit.session AND at <= visit.at), 0),
    coalesce((SELECT min(at) FROM task WHERE session = visit.session AND at > visit.at),
        {TIMES.stop}),
    (SELECT id FROM task WHERE id = turn)
    FROM visit WHERE path IN (SELECT value FROM json_each(?))"""
_STORED_TEXT = """SELECT task, at, 'command', subject FROM tool_call
    WHERE session = ?1 AND action NOT IN ('read', 'edit')
    UNION ALL SELECT task, at, 'path', subject FROM tool_call
    WHERE session = ?1 AND action IN ('read', 'edit')
    UNION ALL SELECT id, at, 'prompt', prompt FROM task JOIN excerpt ON task = id
    WHERE session = ?1"""


class Turn(NamedTuple):
    """From a prompt to the next. Its task may belong to the session that this one forked from."""

    session: int
    starts: int
    ends: int
    task: int | None


@opened()
def paths(begins: str = "") -> list[str]:
    query = "SELECT DISTINCT path FROM visit WHERE path >= ? AND path < ?"
    return [path for (path,) in db.execute_sql(query, (begins, f"{begins}\U0010ffff"))]


@opened()
def turns(visited: Iterable[str]) -> list[Turn]:
    return [Turn(*row) for row in db.execute_sql(_TURNS, (json.dumps([*visited]),))]


@opened()
def tasks(found: Iterable[Turn]) -> set[int]:
    query, ids = "SELECT id FROM task WHERE session = ? AND at >= ? AND at < ? OR id = ?", set()
    for turn in found:
        ids |= {id for (id,) in db.execute_sql(query, turn)}
    return ids


@opened()
def onwards(visited: Iterable[str]) -> list[Turn]:
    """The turns that worked there, each drawn out to the end of its session."""
    found = sorted(turns(visited), key=lambda turn: -turn.starts)
    first = {turn.session: turn.starts for turn in found}
    return [*{Turn(one.session, first[one.session], TIMES.stop, one.task) for one in found}]


@opened()
def of_session(agent: str, session: str) -> list[str]:
    query = "SELECT DISTINCT path FROM visit WHERE session = ?"
    return [path for (path,) in db.execute_sql(query, (identity(agent, session),))]


@opened()
def add_from_stored_text() -> None:
    """For sessions that were imported with no visits, and whose logs are gone."""
    query = "SELECT id, project FROM session WHERE id NOT IN (SELECT session FROM visit)"
    for session, project in db.execute_sql(query).fetchall():
        rows = [
            (scrub_folder(path), session, task or at // MINUTE, at)
            for task, at, name, text in db.execute_sql(_STORED_TEXT, (session,))
            for path in places.in_arguments(project, {name: text})
        ]
        with writing():
            db.cursor().executemany(upserts.VISIT, rows)
