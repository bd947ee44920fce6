"""The records of one stretch of a log, gathered by kind for the archive."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct

from handrail_core.contracts.records import (
    TIMES,
    PlanLimit,
    Progress,
    Record,
    Rejected,
    Request,
    ToolCall,
    ToolResult,
)

_TOO_MANY = 1 << 40


class Course(Struct, gc=False):
    """What a task's `Progress` comes to."""

    ended_at: int = 0
    finished: bool = False
    answer: str = ""
    answered_at: int = 0


class Found:
    """`add` takes any record, and rejects one that cannot be true.

    A gigabyte of logs is half a million records. So a reader whose times and counts are bounded
    already, by `milliseconds` and `Count`, may itself fill `requests`, `calls` and `results`, and
    call `advance`.
    """

    def __init__(self, records: Iterable[Record] = ()) -> None:
        self.by_type: dict[type, list[Any]] = defaultdict(list)
        self.requests: list[Request] = self.by_type[Request]
        self.calls: list[ToolCall] = self.by_type[ToolCall]
        self.results: dict[str, ToolResult] = {}  # by call
        self.courses: dict[str, Course] = defaultdict(Course)  # by task
        self.extend(records)

    def extend(self, records: Iterable[Record]) -> None:
        for record in records:
            self.add(record)

    def add(self, record: Record) -> None:
        if not _is_possible(record):
            self.reject("an impossible time or count")
        elif type(record) is Progress:
            self.advance(record.task, record.at, record.answer, record.finished)
        elif type(record) is ToolResult:
            self.results[record.call] = record
        else:
            self.by_type[type(record)].append(record)

    def advance(self, task: str, at: int, answer: str, finished: bool) -> None:
        """The same as adding a `Progress`."""
        course = self.courses[task]
        if at >= course.ended_at:
            course.ended_at, course.finished = at, finished
        if answer and at >= course.answered_at and not answer.isspace():
            course.answer, course.answered_at = answer, at

    def reject(self, reason: object) -> None:
        self.add(Rejected(str(reason)))

    @property
    def reasons(self) -> list[str]:
        """One for each line, row or record that was rejected."""
        return [rejected.reason for rejected in self.by_type[Rejected]]


def stretches(records: Iterable[Record | None]) -> Iterator[Found]:
    """Cuts at each `None`, which says that the bookmark has moved past every record so far."""
    found = Found()
    for record in records:
        if record is None:
            yield found
            found = Found()
        else:
            found.add(record)


def _is_possible(record: Record) -> bool:
    if type(record) is ToolResult or type(record) is Rejected:
        return True
    if type(record) is Request:
        counts = (record.input, record.output, record.cache_read, record.cache_write)
        parts = (record.cache_write_1h, record.reasoning or 0)
        if not all(0 <= count < _TOO_MANY for count in counts + parts):
            return False
    if type(record) is PlanLimit and not (
        0 <= record.window_minutes < _TOO_MANY and 0 <= record.used_percent < 1e6
    ):
        return False
    return TIMES.start <= record.at < TIMES.stop  # type: ignore[union-attr]
