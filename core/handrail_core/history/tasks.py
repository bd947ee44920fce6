"""One task, with everything that it used."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PureWindowsPath

from msgspec import Struct

from handrail_core.history.totals import Count, Totals, request_sums, totals_of
from handrail_core.store.database import db, opened
from handrail_core.store.tables import Excerpt, Mark, Request, Session, Task, ToolCall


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
    found = (Task.get_or_none(Task.id == task) for task in ids)
    return [_facts(task) for task in sorted(filter(None, found), key=lambda task: task.at)]


def _facts(task: Task) -> TaskFacts:
    session, excerpt = Session.get_by_id(task.session), Excerpt.get_by_id(task.id)
    by = (Request.kind, Request.model, Request.effort)
    query = Request.select(*by, *request_sums()).where(Request.task == task.id).group_by(*by)
    usage = list(db.execute(query))
    main = [row for row in usage if row[0] == "main"]
    skills = Mark.select(Mark.name).where(
        Mark.session == task.session, Mark.task == task.id, Mark.kind == "skill_used"
    )
    return TaskFacts(
        id=str(task.id),
        session=str(task.session),
        agent=session.agent,
        project=session.project,
        headless=session.headless,
        at=task.at,
        elapsed=task.ended_at - task.at if task.ended_at >= task.at else None,
        prompt=excerpt.prompt,
        answer=excerpt.answer,
        own=totals_of([row for row in usage if row[0] != "subagent"]),
        subagents=totals_of([row for row in usage if row[0] == "subagent"]),
        models=sorted({row[1] for row in main if row[1]}),
        efforts=sorted({row[2] for row in main if row[2]}),
        tools=_tools(task),
        skills=sorted({name for (name,) in db.execute(skills)}),
    )


def _tools(task: Task) -> list[Count]:
    query = ToolCall.select(ToolCall.name, ToolCall.failed).where(
        ToolCall.session == task.session, ToolCall.task == task.id
    )
    calls = list(db.execute(query))
    failures = Counter(name for name, failed in calls if failed)
    counts = Counter(sorted(name for name, _ in calls))
    return [Count(name, count, failures[name]) for name, count in counts.most_common()]
