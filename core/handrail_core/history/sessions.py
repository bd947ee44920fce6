"""The rows behind the totals: a period's sessions, and one session's tasks and context curve."""

from datetime import date
from typing import Any

from msgspec import Struct
from peewee import Node, fn

from handrail_core.history import days, tasks
from handrail_core.history.totals import Scope, Totals, in_project, request_sums, totals_of
from handrail_core.store.database import db, opened
from handrail_core.store.tables import Busy, Excerpt, Mark, Request, SessionRow, Task

TASKS_PER_PAGE = 20
CURVE_POINTS = 1500
TITLE_CHARACTERS = 140


class ListedSession(Struct):
    id: str
    agent: str
    project: str
    at: int
    title: str  # the start of its first prompt
    totals: Totals


class SessionDetail(Struct):
    session: ListedSession
    tasks: list[tasks.TaskFacts]
    pages: int
    curve: list[tuple[int, int, int]]  # of the main thread: request number, time, context size
    compactions: int


@opened()
def on_day(day: date, scope: Scope) -> list[ListedSession]:
    """Each with what it used on that day, dearest first."""
    starts, ends = days.bounds(day)
    slots = Busy.slot.between(starts // days.SLOT, ends // days.SLOT)
    busy = Request.session.in_(Busy.select(Busy.session).where(slots))
    rows = _rows(
        [busy, Request.at >= starts, Request.at < ends, *within(scope)],
        [Task.at >= starts, Task.at < ends, *within(scope)],
    )
    return sorted(rows, key=lambda row: (-(row.totals.cost_usd or 0), row.at))


def between(starts: int, ends: int, *conditions: Node) -> list[ListedSession]:
    """Each with those of its requests in that time that meet the conditions. No task counts."""
    slots = Busy.slot.between(starts // days.SLOT, ends // days.SLOT)
    busy = Request.session.in_(Busy.select(Busy.session).where(slots))
    return _rows([busy, Request.at >= starts, Request.at < ends, *conditions], [Task.id.is_null()])


@opened()
def detail(session: int, page: int = 0) -> SessionDetail | None:
    rows = _rows([Request.session == session], [Task.session == session])
    if not rows:
        return None
    own = Task.select(Task.id).where(Task.session == session).order_by(Task.at)
    compactions = Mark.select().where(
        Mark.session == session, Mark.kind == "compaction", Mark.thread == ""
    )
    return SessionDetail(
        rows[0],
        tasks.facts([task.id for task in own.paginate(page + 1, TASKS_PER_PAGE)]),
        -(-rows[0].totals.tasks // TASKS_PER_PAGE),
        _curve(session),
        compactions.count(),
    )


def within(scope: Scope) -> list[Node]:
    """A scope's agent and project, as conditions on `SessionRow`."""
    conditions: list[Node] = [] if scope.agent is None else [SessionRow.agent == scope.agent]
    if scope.project is not None:
        conditions.append(in_project(SessionRow.project, scope.project))
    return conditions


def _rows(of_requests: list[Node], of_tasks: list[Node]) -> list[ListedSession]:
    usage = _per_session(Request, of_requests, *request_sums())
    prompts = _per_session(Task, of_tasks, fn.COUNT(Task.id))
    first = Task.select(Task.id).where(Task.session == SessionRow.id).order_by(Task.at).limit(1)
    title = Excerpt.select(fn.substr(Excerpt.prompt, 1, TITLE_CHARACTERS)).where(
        Excerpt.task == first
    )
    sessions = SessionRow.select(SessionRow.id, SessionRow.agent, SessionRow.project, title).where(
        SessionRow.id.in_(list(usage | prompts))
    )
    rows = []
    for session, agent, project, prompt in db.execute(sessions):
        totals = totals_of([usage[session]] if session in usage else [])
        totals.tasks = prompts[session][2] if session in prompts else 0
        at = min(found[session][1] for found in (usage, prompts) if session in found)
        rows.append(ListedSession(str(session), agent, project, at, prompt or "", totals))
    return rows


def _per_session(
    table: type[Request | Task], conditions: list[Node], *sums: Node
) -> dict[int, tuple[Any, ...]]:
    query = table.select(table.session, fn.MIN(table.at), *sums)
    query = query.join(SessionRow, on=SessionRow.id == table.session).where(*conditions)
    # "+ 0" keeps SQLite from walking the whole index of sessions to save itself a sort.
    return {row[0]: row for row in db.execute(query.group_by(table.session + 0))}


def _curve(session: int) -> list[tuple[int, int, int]]:
    context = Request.input + Request.cache_read + Request.cache_write
    query = Request.select(Request.at, context).where(
        Request.session == session,
        Request.kind == "main",
        Request.share_of == 0,  # an even share of a total says nothing of the context
    )
    rows = db.execute(query.order_by(Request.at))
    points = [(number, at, size) for number, (at, size) in enumerate(rows, 1)]
    step = -(-len(points) // CURVE_POINTS) or 1
    stretches = (points[start : start + step] for start in range(0, len(points), step))
    return [max(stretch, key=lambda point: point[2]) for stretch in stretches]
