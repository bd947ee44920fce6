"""One task, with everything that it used."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import PureWindowsPath
from typing import Any

from msgspec import Struct
from peewee import Node

from handrail_core.history.days import SLOT
from handrail_core.history.totals import Count, Totals, request_sums, totals_of
from handrail_core.store.database import db, opened
from handrail_core.store.tables import Busy, Excerpt, Mark, Request, SessionRow, Task, ToolCall


class TaskFacts(Struct):
    id: str  # as text, since JavaScript's numbers cannot hold it
    session: str
    agent: str
    project: str
    headless: bool
    at: int
    elapsed: int | None  # to its last activity, waiting included
    prompt: str
    answer: str
    own: Totals
    subagents: Totals
    models: list[str]
    efforts: list[str]
    tools: list[Count]
    skills: list[str]


def project_label(folder: str) -> str:
    return PureWindowsPath(folder).name or folder  # it splits at both kinds of slash


@opened()
def facts(ids: Sequence[int]) -> list[TaskFacts]:
    """In time order. A task that the archive does not hold is left out."""
    tasks = list(Task.select().where(Task.id.in_(ids)).order_by(Task.at))
    by = (Request.kind, Request.model, Request.effort)
    usage = Request.select(Request.task, *by, *request_sums()).group_by(Request.task, *by)
    used = _by_task(usage.where(rows_of(Request, tasks)))
    called = ToolCall.select(ToolCall.task, ToolCall.name, ToolCall.outcome)
    calls = _by_task(called.where(rows_of(ToolCall, tasks)))
    homes = {task.session for task in tasks}
    sessions = {one.id: one for one in SessionRow.select().where(SessionRow.id.in_(homes))}
    excerpts = {one.task: one for one in Excerpt.select().where(Excerpt.task.in_(ids))}
    marks = Mark.select(Mark.task, Mark.name).where(Mark.session.in_(homes), Mark.task.in_(ids))
    skills = _by_task(marks.where(Mark.kind == "skill_used"))
    return [
        TaskFacts(
            id=str(task.id),
            session=str(task.session),
            agent=sessions[task.session].agent,
            project=sessions[task.session].project,
            headless=sessions[task.session].headless,
            at=task.at,
            elapsed=task.ended_at - task.at if task.ended_at >= task.at else None,
            prompt=excerpts[task.id].prompt,
            answer=excerpts[task.id].answer,
            own=totals_of([row for row in used[task.id] if row[0] != "subagent"]),
            subagents=totals_of([row for row in used[task.id] if row[0] == "subagent"]),
            models=sorted({row[1] for row in used[task.id] if row[0] == "main" and row[1]}),
            efforts=sorted({row[2] for row in used[task.id] if row[0] == "main" and row[2]}),
            tools=_tools(calls[task.id]),
            skills=sorted({name for (name,) in skills[task.id]}),
        )
        for task in tasks
    ]


def rows_of(table: type[Request | ToolCall], tasks: list[Task]) -> Node:
    """Rows are indexed by session. A fork may carry a task on, in a session that was busy then."""
    sessions = {task.session for task in tasks}
    for task in tasks:
        during = Busy.slot.between(task.at // SLOT, task.ended_at // SLOT)
        sessions.update(
            session for (session,) in db.execute(Busy.select(Busy.session).where(during))
        )
    return table.session.in_(sessions) & table.task.in_([task.id for task in tasks])


def _by_task(query: Node) -> defaultdict[int, list[Any]]:
    rows = defaultdict(list)
    for task, *row in db.execute(query):
        rows[task].append(row)
    return rows


def _tools(calls: list[Any]) -> list[Count]:
    ended = Counter((name, "refused" if how == "denied" else how) for name, how in calls)
    counts = Counter(sorted(name for name, _ in calls))
    return [
        Count(name, count, ended[name, "failed"], ended[name, "refused"], ended[name, "cancelled"])
        for name, count in counts.most_common()
    ]
