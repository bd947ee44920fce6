"""The records of one stretch of a log, gathered by kind for the archive."""

from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from msgspec import Struct, field

from handrail_core.contracts.records import (
    TIMES,
    Progress,
    Record,
    Rejected,
    Request,
)

_TOO_MANY = 1 << 40
_origin = attrgetter("key", "session", "kind", "task", "copied")


class Course(Struct, gc=False):
    """What a task's `Progress` comes to."""

    ended_at: int = 0
    finished: bool = False
    answer: str = ""
    answered_at: int = 0
    said: dict[str, int] = field(default_factory=dict)  # every answer, and when it was last given

    def advance(self, step: Progress) -> None:
        if step.at >= self.ended_at:
            self.ended_at, self.finished = step.at, step.finished
        if step.answer.strip():
            self.said[step.answer] = step.at
            if step.at >= self.answered_at:
                self.answer, self.answered_at = step.answer, step.at


class Found:
    """A record that cannot be true is rejected."""

    def __init__(self, records: Iterable[Record] = ()) -> None:
        self.by_type: dict[type, list[Any]] = defaultdict(list)
        self.courses: dict[str, Course] = defaultdict(Course)  # by task
        self.forgotten_turns: set[int] = set()  # none of their text may be kept
        self.extend(records)

    def extend(self, records: Iterable[Record]) -> None:
        for record in records:
            if not _is_possible(record):
                self.reject("an impossible time or count")
            elif type(record) is Progress:
                self.courses[record.task].advance(record)
            elif type(record) is Request:
                _count(record, self.by_type[Request])
            else:
                self.by_type[type(record)].append(record)

    def reject(self, reason: object) -> None:
        self.by_type[Rejected].append(Rejected(str(reason)))

    @property
    def reasons(self) -> list[str]:
        """One for each line, row or record that was rejected."""
        return [rejected.reason for rejected in self.by_type[Rejected]]


def _count(new: Request, requests: list[Request]) -> None:
    """A response may be logged block by block. The archive would choose a copy too, but slowly."""
    old = requests[-1] if requests else None
    is_again = old and not old.calls and _origin(old) == _origin(new)
    if old and is_again and new.output >= old.output and new.final >= old.final:
        new.at, new.thought = min(new.at, requests.pop().at), max(new.thought, old.thought)
    requests.append(new)


def _is_possible(record: Record) -> bool:
    if type(record) is Request:
        counts = (record.input, record.output, record.cache_read, record.cache_write)
        parts = (*counts, record.cache_write_1h, record.reasoning or 0)
        if min(parts) < 0 or max(parts) >= _TOO_MANY:
            return False
    at: int | None = getattr(record, "at", None)
    return at is None or TIMES.start <= at < TIMES.stop
