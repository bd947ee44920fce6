"""Which tasks a reflection should see next, and how many have been seen."""

import json
from typing import Any

from msgspec import Struct
from peewee import SQL, fn

from handrail_core import settings
from handrail_core.base.clock import MINUTE
from handrail_core.contracts.records import FORGOTTEN
from handrail_core.history import visits
from handrail_core.privacy import is_excluded
from handrail_core.privacy.excluded import Excluded
from handrail_core.privacy.scrub import PLACEHOLDER
from handrail_core.store.database import db, opened
from handrail_core.store.tables import Covered, Flag, Request, SessionRow, Task

TASKS_PER_RUN = 6
MOST_FLAGGED = 4
QUIET = 30 * MINUTE

_IS_COVERED = Task.id.in_(Covered.select(Covered.task))


class Coverage(Struct):
    covered: int
    eligible: int
    newest_at: int | None  # when the newest covered task began


@opened()
def next_tasks(now: int) -> list[int]:
    """The costliest that a pattern flagged, then the newest, so that runs walk the backlog."""
    waiting = _waiting(now)
    flagged = waiting.where(Task.id.in_(Flag.select(Flag.task)))
    # One pass over their sessions. A sum for each task would read its session again each time.
    sums = Request.select(Request.task, fn.TOTAL(Request.cost)).group_by(Request.task)
    theirs = (Request.session.in_(flagged.select(Task.session)), Request.task.in_(flagged))
    spent = dict(db.execute(sums.where(*theirs)).fetchall())
    ids = [id for (id,) in db.execute(flagged.order_by(Task.at.desc()))]
    costliest = sorted(ids, key=lambda id: -spent.get(id, 0))[:MOST_FLAGGED]
    newest = waiting.order_by(Task.at.desc(), Task.id)
    chosen = (*costliest, *(task.id for task in newest.limit(TASKS_PER_RUN)))
    return list(dict.fromkeys(chosen))[:TASKS_PER_RUN]


@opened()
def any_waiting(now: int) -> bool:
    return bool(_waiting(now).exists())


@opened()
def excluded_projects() -> set[str]:
    """As the archive spells them. One whose name was scrubbed could be any, so it is among them."""
    if not settings.last_good().privacy.excluded_projects:
        return set()
    projects = db.execute(SessionRow.select(SessionRow.project).distinct())
    return {project for (project,) in projects if is_excluded(project) or PLACEHOLDER in project}


@opened()
def withheld() -> list[visits.Turn]:
    """Once a session has worked in an excluded or forgotten folder, any answer may draw on it."""
    found = visits.paths(FORGOTTEN)
    if entries := settings.last_good().privacy.excluded_projects:
        found += filter(Excluded(entries).covers, visits.paths())
    return visits.onwards(found)


@opened()
def coverage(now: int) -> Coverage:
    eligible = _eligible(now)
    covered = eligible.select(fn.COUNT(Task.id), fn.MAX(Task.at)).where(_IS_COVERED)
    count, newest_at = covered.scalar(as_tuple=True)
    return Coverage(count, eligible.count(), newest_at)


def _waiting(now: int) -> Any:
    return _eligible(now).where(~_IS_COVERED)


def _eligible(now: int) -> Any:
    """A task that the agent worked on and is done with, outside the excluded projects."""
    later = Task.alias()
    followed = fn.EXISTS(later.select().where(later.session == Task.session, later.at > Task.at))
    over = Task.finished | (Task.ended_at <= now - QUIET) | followed
    hidden = SessionRow.select(SessionRow.id).where(SessionRow.project.in_(excluded_projects()))
    held = SQL("(SELECT value FROM json_each(?))", [json.dumps([*visits.tasks(withheld())])])
    is_open = Task.session.not_in(hidden) & Task.id.not_in(held)
    return Task.select(Task.id).where(Task.ended_at > 0, over, is_open)
