"""Which tasks a reflection may see, and how many have been seen."""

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
from handrail_core.store.tables import Covered, SessionRow, Task

TASKS_PER_RUN = 6
QUIET = 30 * MINUTE

_IS_COVERED = Task.id.in_(Covered.select(Covered.task))


class Coverage(Struct):
    covered: int
    eligible: int
    newest_at: int | None  # when the newest covered task began


@opened()
def newest_waiting(now: int, most: int) -> list[int]:
    return [id for (id,) in db.execute(_waiting(now).order_by(Task.at.desc(), Task.id).limit(most))]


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


def withheld_tasks() -> set[int]:
    return visits.tasks(withheld())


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
    held = SQL("(SELECT value FROM json_each(?))", [json.dumps([*withheld_tasks()])])
    is_open = Task.session.not_in(hidden) & Task.id.not_in(held)
    return Task.select(Task.id).where(Task.ended_at > 0, over, is_open)
