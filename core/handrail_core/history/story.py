"""One session as it happened: its tasks, and each one's calls and changed files."""

from collections import defaultdict
from datetime import date

from msgspec import Struct

from handrail_core.base import places
from handrail_core.history import days, pull_requests, sessions, tasks, working_time
from handrail_core.history.totals import Scope, Totals, added, request_sums, totals_of
from handrail_core.privacy.repositories import plain
from handrail_core.store.database import db, opened
from handrail_core.store.tables import Mark, Request, Task, ToolCall

TASKS_PER_PAGE = 20
MOST_CALLS = 300  # of one task
CURVE_POINTS = 1500


class Call(Struct):
    at: int
    name: str
    subject: str
    outcome: str | None  # None if no result was logged
    reason: str
    is_subagent: bool


class Chapter(Struct):
    task: tasks.TaskFacts
    day: date
    totals: Totals  # with its subagents
    worked: int | None
    branch: str
    calls: list[Call]
    call_count: int
    files: list[str]  # that an edit tool changed


class PullRequest(Struct):
    address: str
    label: str


class Story(Struct):
    session: sessions.ListedSession
    branches: list[str]
    pull_requests: list[PullRequest]
    chapters: list[Chapter]
    page: int
    pages: int
    curve: list[tuple[int, int, int]]  # of the main thread: request number, time, context size
    compactions: int
    unpriced_models: list[str]
    outside_tasks: Totals  # such as what carried on a task of another session


@opened()
def of(
    session: int, page: int | None = None, task: int | None = None, day: date | None = None
) -> Story | None:
    """With no page given, the one that holds `task`, or the first task of `day`."""
    if not (rows := sessions.in_scope(Scope(), session)):
        return None
    own = list(Task.select().where(Task.session == session).order_by(Task.at, Task.id))
    pages = -(-len(own) // TASKS_PER_PAGE)
    if page is None:
        earlier = sum(days.day_of(one.at) < day for one in own) if day else 0
        page = next((at for at, one in enumerate(own) if one.id == task), earlier) // TASKS_PER_PAGE
    page = min(page, max(pages - 1, 0))
    shown = own[page * TASKS_PER_PAGE :][:TASKS_PER_PAGE]
    marks = Mark.select().where(Mark.session == session).order_by(Mark.at)
    addresses = dict.fromkeys(one.name for one in marks.where(Mark.kind == "pull_request"))
    used = Request.select(Request.branch).where(Request.session == session).order_by(Request.at)
    unpriced = used.select(Request.model).where(Request.cost.is_null()).distinct()
    return Story(
        rows[0],
        [*dict.fromkeys(branch for (branch,) in db.execute(used) if branch)],
        [PullRequest(address, pull_requests.label(address)) for address in addresses],
        _chapters(shown, rows[0].project),
        page,
        pages,
        _curve(session),
        marks.where(Mark.kind == "compaction", Mark.thread == "").count(),
        [model for (model,) in db.execute(unpriced)],
        _outside_tasks(session),
    )


def _outside_tasks(session: int) -> Totals:
    own = Task.select(Task.id).where(Task.session == session)
    query = Request.select(*request_sums()).where(
        Request.session == session, Request.task.is_null() | Request.task.not_in(own)
    )
    return totals_of(list(db.execute(query.group_by(Request.session))))


def _chapters(shown: list[Task], folder: str) -> list[Chapter]:
    facts = {one.id: one for one in tasks.facts([task.id for task in shown])}
    calls = _calls(shown)
    return [
        Chapter(
            one,
            days.day_of(task.at),
            added(one.own, one.subagents),
            one.elapsed and working_time.worked(task.session, task.at, task.ended_at),
            task.branch,
            [_told(call, folder) for call in calls[task.id][:MOST_CALLS]],
            len(calls[task.id]),
            _changed(calls[task.id], folder),
        )
        for task in shown
        if (one := facts.get(str(task.id)))
    ]


def _calls(shown: list[Task]) -> defaultdict[int, list[ToolCall]]:
    """A subagent's call may name no task. It then has that of the request that made it."""
    found = defaultdict(list)
    made = ToolCall.select().where(tasks.rows_of(ToolCall, shown))
    unnamed = (
        ToolCall.select(ToolCall, Request.task.alias("task"))
        .join(Request, on=Request.key == ToolCall.request)
        .where(ToolCall.session.in_([task.session for task in shown]), ToolCall.task.is_null())
        .where(Request.task.in_([task.id for task in shown]))
    )
    for call in sorted([*made, *unnamed.objects()], key=lambda call: (call.at, call.id)):
        found[call.task].append(call)
    return found


def _told(call: ToolCall, folder: str) -> Call:
    subject = _relative(call.subject, folder) if call.action in ("read", "edit") else call.subject
    return Call(call.at, call.name, subject, call.outcome, call.reason, bool(call.thread))


def _changed(calls: list[ToolCall], folder: str) -> list[str]:
    edits = (call for call in calls if call.action == "edit" and call.outcome == "ok")
    paths = (path for call in edits for path in (call.subject, *call.files.splitlines()) if path)
    return [*dict.fromkeys(_relative(path, folder) for path in paths)]


def _relative(path: str, folder: str) -> str:
    whole, top = plain(path), plain(folder)
    is_inside = top and whole != top and places.within(whole, top)
    return whole[len(top) :].lstrip("/") if is_inside else path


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
