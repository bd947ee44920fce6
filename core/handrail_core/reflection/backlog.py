"""Which tasks a reflection should see next, and how many have been seen."""

from typing import Any

from msgspec import Struct
from peewee import Node, fn

from handrail_core.clock import MINUTE
from handrail_core.store.database import opened
from handrail_core.store.tables import Covered, Task

TASKS_PER_RUN = 6
QUIET = 30 * MINUTE


class Coverage(Struct):
    covered: int
    eligible: int
    newest_at: int | None  # when the newest covered task began


@opened()
def next_tasks(now: int) -> list[int]:
    """The newest uncovered ones, so that repeated runs walk back through the backlog."""
    waiting = _eligible(now, Task.id).where(~_is_covered())
    return [task.id for task in waiting.order_by(Task.at.desc(), Task.id).limit(TASKS_PER_RUN)]


@opened()
def coverage(now: int) -> Coverage:
    covered = _eligible(now, fn.COUNT(Task.id), fn.MAX(Task.at)).where(_is_covered())
    count, newest_at = covered.scalar(as_tuple=True)
    return Coverage(count, _eligible(now, Task.id).count(), newest_at)


def _eligible(now: int, *columns: Node) -> Any:
    """A task that the agent worked on, and is done with."""
    later = Task.alias()
    followed = fn.EXISTS(later.select().where(later.session == Task.session, later.at > Task.at))
    over = Task.finished | (Task.ended_at <= now - QUIET) | followed
    return Task.select(*columns).where(Task.ended_at > 0, over)


def _is_covered() -> Any:
    return Task.id.in_(Covered.select(Covered.task))
