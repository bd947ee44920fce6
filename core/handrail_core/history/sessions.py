"""The sessions behind a period's totals."""

from collections.abc import Mapping
from datetime import date
from functools import cache
from typing import Any

from msgspec import Struct
from peewee import Node, fn

from handrail_core.history import days, repositories, totals
from handrail_core.history.totals import Scope, Totals, request_sums, totals_of
from handrail_core.store.database import db, opened
from handrail_core.store.tables import Request, SessionRow, Task

TITLE_CHARACTERS = 140

_DESCRIBED = f"""SELECT id, key, agent, project,
    (SELECT substr(prompt, 1, {TITLE_CHARACTERS}) FROM excerpt
        WHERE task = (SELECT id FROM task WHERE session = session.id ORDER BY at LIMIT 1))
    FROM session WHERE id IN (SELECT value FROM json_each(?))"""


class ListedSession(Struct):
    id: str
    key: str  # the agent's own id
    agent: str
    project: str
    repository: str
    label: str  # of its repository
    at: int
    title: str  # the start of its first prompt
    totals: Totals


def on_day(day: date, scope: Scope) -> list[ListedSession]:
    return in_scope(scope._replace(since=day, until=day))


@opened()
def in_scope(scope: Scope, only: int | None = None) -> list[ListedSession]:
    """Each with what it used within the scope, dearest first."""
    usage, prompts = (
        _per_session(table, rows_in(table, scope), *sums, only=only)
        for table, sums in ((Request, request_sums()), (Task, [fn.COUNT(Task.id)]))
    )
    found = {id: (row[0], totals_of([row])) for id, row in usage.items()}
    for id, (at, count) in prompts.items():
        first, sums = found.get(id, (at, Totals()))
        sums.tasks, found[id] = count, (min(at, first), sums)
    return listed(found)


def between(starts: int, ends: int, *conditions: Node) -> list[ListedSession]:
    """Each with those of its requests in that time that meet the conditions. No task counts."""
    query = _joined(Request).where(*totals.during(Request, starts, ends), *conditions)
    usage = _per_session(Request, query, *request_sums())
    return listed({id: (row[0], totals_of([row])) for id, row in usage.items()})


def listed(found: Mapping[int, tuple[int, Totals]]) -> list[ListedSession]:
    """Given each one's first time and its totals."""
    labels, repository, rows = repositories.known(), cache(repositories.Map().of), []
    for id, key, agent, project, prompt in db.execute_sql(_DESCRIBED, (str([*found]),)):
        (at, sums), top = found[id], repository(project)
        where = (project, top, labels.get(top, top))
        rows.append(ListedSession(str(id), key, agent, *where, at, prompt or "", sums))
    return sorted(rows, key=lambda row: (-(row.totals.cost_usd or 0), row.at))


def within(scope: Scope) -> list[Node]:
    """A scope's agent, project and branch, as conditions on `SessionRow`."""
    if scope.branch is None:
        return totals.within(scope)
    own = Request.select().where(Request.session == SessionRow.id, Request.branch == scope.branch)
    return [*totals.within(scope), fn.EXISTS(own)]


def rows_in(table: type[Request | Task], scope: Scope, *columns: Node) -> Any:
    """A query for a scope's requests or tasks, joined to their sessions."""
    conditions = totals.within(scope)
    if scope.since or scope.until:
        conditions += totals.during(table, *days.span(scope.since, scope.until))
    if scope.branch is not None:
        conditions.append(table.branch == scope.branch)
    return _joined(table, *columns).where(*conditions) if conditions else _joined(table, *columns)


def _joined(table: type[Request | Task], *columns: Node) -> Any:
    return table.select(*columns).join(SessionRow, on=SessionRow.id == table.session)


def _per_session(
    table: type[Request | Task], query: Any, *sums: Node, only: int | None = None
) -> dict[int, tuple[Any, ...]]:
    query = query if only is None else query.where(table.session == only)
    query = query.select(table.session, fn.MIN(table.at), *sums)
    # "+ 0" keeps SQLite from walking the whole index of sessions to save itself a sort.
    return {row[0]: row[1:] for row in db.execute(query.group_by(table.session + 0))}
