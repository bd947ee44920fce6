"""Gathers records and writes them to the database in one go. Text is scrubbed on the way in."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from operator import attrgetter
from typing import Any

from handrail_core.contracts import records
from handrail_core.contracts.records import TIMES
from handrail_core.history import days, past_reflections, repricing, upserts
from handrail_core.history.days import SLOT
from handrail_core.history.error_classes import error_class
from handrail_core.history.found import Course, Found
from handrail_core.history.prices import PriceTable
from handrail_core.history.upserts import NULL
from handrail_core.privacy import exact
from handrail_core.privacy.scrub import excerpt, scrub_folder
from handrail_core.store.database import db, writing
from handrail_core.store.tables import identities, identity

PROMPT_CHARACTERS = 2000
ANSWER_CHARACTERS = 3000
SUBJECT_CHARACTERS = 300
FOLDER_CHARACTERS = 4096

_COPIED = 1 << 62  # added to a claim, so that any original outranks it
_NO_RESULT = records.ToolResult("", NULL, NULL, NULL)
_NOT_BEGUN = Course()
_PLACED = (records.Mark, records.ToolCall, records.Request, records.Task)
_LONGEST_REMEMBERED, _MOST_REMEMBERED = 1000, 10_000


class _Identities(dict[str | None, int]):
    """Sessions, tasks and requests are named again and again."""

    def __init__(self, agent: str) -> None:
        self._agent = agent

    def __missing__(self, key: str | None) -> int:
        found = self[key] = NULL if key is None else identity(self._agent, key)
        return found


class _Subjects(dict[str, str]):
    """Agents repeat the same commands and paths. It holds only while no secret is new."""

    def __init__(self) -> None:
        self.secrets = exact.current()

    def __missing__(self, text: str) -> str:
        subject = excerpt(text, SUBJECT_CHARACTERS)
        if len(text) < _LONGEST_REMEMBERED:
            self[text] = subject
        return subject


class Batch:
    """Call `start_source` before the records of each log."""

    def __init__(self, prices: PriceTable) -> None:
        self._prices = prices
        self._values: dict[str, list[Any]] = defaultdict(list)  # by statement, rows end to end
        self._busy: set[tuple[int, int]] = set()  # slot and session
        self._projects: set[str] = set()
        self._subjects = _Subjects()
        self._size = 0
        self.start_source("", 0)

    def start_source(self, agent: str, claim: int) -> None:
        """`claim` is when the log was first seen: an original is older than its forks."""
        self._agent, self._claims, self._ids = agent, (claim, claim + _COPIED), _Identities(agent)

    def add(self, record: records.Record) -> None:
        """Raises `ValueError` for a record that cannot be true."""
        found = Found([record])
        if found.reasons:
            raise ValueError(found.reasons[0])
        self.extend(found)

    def extend(self, found: Found) -> None:
        by_type = found.by_type
        if pasts := by_type[records.PastReflection]:
            own = past_reflections.made_here(pasts)
            for rows in (pasts, found.requests):
                rows[:] = [row for row in rows if row.key not in own]
        self._learn_secrets({session.project for session in by_type[records.SessionHeader]})
        self._add_sessions(by_type)
        self._add_requests(found.requests)
        self._add_tasks(by_type[records.Task], found.courses)
        self._add_calls(found.calls, found.results, found.requests)
        self._add_visits(by_type[records.Visit])
        self._add_rest(by_type)
        self._ids.clear()
        self._size += sum(map(len, by_type.values()))

    def __len__(self) -> int:
        """About how many rows are waiting."""
        return self._size

    def write(self) -> None:
        sessions = {session for _, session in self._busy}
        self._values[upserts.LINK_TO_TASK] += sessions
        self._values[upserts.BUSY] += chain.from_iterable(self._busy)
        self._values[upserts.STALE_SLOT] += {slot for slot, _ in self._busy}
        with writing():
            cursor = db.cursor()
            for statement in (*upserts.IN_ORDER, *past_reflections.STATEMENTS):
                upserts.execute(cursor, statement, self._values.pop(statement, []))
            for session in sessions:
                if cursor.execute(upserts.INHERIT_MODEL, (session,)).rowcount:
                    repricing.price_again(self._prices, session)
            days.refresh()
        self._busy, self._size = set(), 0
        if len(self._subjects) > _MOST_REMEMBERED:
            self._subjects.clear()

    def _learn_secrets(self, projects: set[str]) -> None:
        if not projects <= self._projects:
            exact.look_in(projects)
            self._projects |= projects
        if self._subjects.secrets != exact.current():
            self._subjects = _Subjects()

    def _add_sessions(self, by_type: dict[type, list[Any]]) -> None:
        ids, agent, values = self._ids, self._agent, self._values[upserts.SESSION]
        for row in by_type[records.SessionHeader]:
            project = scrub_folder(row.project)[:FOLDER_CHARACTERS]
            values += (ids[row.key], agent, row.key, project, row.at, +row.headless)
        busy = {place for kind in _PLACED for place in _slots(by_type[kind])}
        self._busy.update([(slot, ids[key]) for slot, key in busy])
        for key, slot in {key: slot for slot, key in busy}.items():  # it may never be described
            self._values[upserts.NAMED_SESSION] += (ids[key], agent, key, "", slot * SLOT, 0)

    def _add_requests(self, requests: list[records.Request]) -> None:
        ids, claims, values = self._ids, self._claims, self._values[upserts.REQUEST]
        names = [row.key for row in requests]
        keys = identities(self._agent, names)
        ids.update(zip(names, keys, strict=True))
        for row, key, cost in zip(requests, keys, self._prices.costs(requests), strict=True):
            values += (
                key, ids[row.session], claims[row.copied], ids[row.task], 1 if row.task else 0,
                row.kind, row.thread, row.at, row.provider, row.model, row.effort, row.tier,
                row.input, row.output, row.cache_read, row.cache_write, row.cache_write_1h,
                NULL if row.reasoning is None else row.reasoning, +row.final, row.share_of, cost,
            )  # fmt: skip

    def _add_tasks(self, tasks: list[records.Task], courses: dict[str, Course]) -> None:
        ids, claims, values = self._ids, self._claims, self._values
        for task in tasks:
            key, course = ids[task.key], courses.pop(task.key, _NOT_BEGUN)
            place = (key, ids[task.session], claims[task.copied], task.at)
            values[upserts.TASK] += (*place, course.ended_at, +course.finished)
            prompt = excerpt(task.prompt, PROMPT_CHARACTERS)
            values[upserts.EXCERPT] += (key, prompt, _answer(course), course.answered_at)
        # What is left belongs to tasks that were read earlier.
        for name, course in courses.items():
            values[upserts.PROGRESS] += (ids[name], course.ended_at, course.finished)
            values[upserts.ANSWER] += (ids[name], _answer(course), course.answered_at)

    def _add_calls(
        self,
        calls: list[records.ToolCall],
        outcomes: dict[str, records.ToolResult],
        requests: list[records.Request],
    ) -> None:
        ids, claims, subjects = self._ids, self._claims, self._subjects
        callers = {call: row.key for row in requests if row.calls for call in row.calls}
        values = self._values[upserts.TOOL_CALL]
        keys = identities(self._agent, map(attrgetter("key"), calls))
        for row, own in zip(calls, keys, strict=True):
            result = outcomes.pop(row.key, _NO_RESULT)
            values += (
                own, ids[row.session], claims[row.copied], ids[row.task],
                ids[callers.pop(row.key, row.request)], row.thread, row.at, subjects[row.name],
                row.action, subjects[row.subject], row.arguments, +result.failed, result.size,
                result.content, error_class(result.error) if result.error else NULL,
            )  # fmt: skip
        # What is left belongs to calls that were read earlier.
        for key, result in outcomes.items():
            outcome = (result.failed, result.size, result.content, error_class(result.error))
            self._values[upserts.TOOL_RESULT] += (ids[key], *outcome)
        for key, caller in callers.items():
            self._values[upserts.CALLER] += (ids[key], ids[caller])

    def _add_visits(self, visits: list[records.Visit]) -> None:
        first: dict[str, dict[tuple[str, str], int]] = defaultdict(dict)
        for visit in sorted(visits, key=attrgetter("at"), reverse=True):
            turn = (visit.session, visit.turn)
            for path in visit.paths:
                first[path][turn] = visit.at
        ids, values = self._ids, self._values[upserts.VISIT]
        for path, turns in first.items():
            stored = scrub_folder(path)
            for (session, key), at in turns.items():
                values += (stored, ids[session], ids[key], at)

    def _add_rest(self, by_type: dict[type, list[Any]]) -> None:
        ids, values = self._ids, self._values
        for mark in by_type[records.Mark]:
            place = (ids[mark.key], ids[mark.session], self._claims[mark.copied], ids[mark.task])
            name = self._subjects[mark.name]
            values[upserts.MARK] += (*place, mark.thread, mark.at, mark.kind, name)
        limits = sorted(by_type[records.PlanLimit], key=attrgetter("at"))
        for window, limit in {limit.window_minutes: limit for limit in limits}.items():
            resets_at = limit.resets_at if (limit.resets_at or 0) in TIMES else None
            row = (self._agent, window, limit.at, limit.used_percent, resets_at)
            values[upserts.PLAN_LIMIT] += row
        for past in by_type[records.PastReflection]:
            cost = self._prices.cost(past.usage) if past.usage else None
            for statement, its in past_reflections.rows(past, self._agent, cost):
                values[statement] += its


def _slots(rows: list[Any]) -> Iterator[tuple[int, str]]:
    """The slot and session of each row that differs in them from the one before."""
    starts, ends, session = 0, 0, ""
    for row in rows:
        if not starts <= row.at < ends or row.session != session:
            slot, session = row.at // SLOT, row.session
            starts, ends = slot * SLOT, (slot + 1) * SLOT
            yield slot, session


def _answer(course: Course) -> str:
    return course.answer and excerpt(course.answer, ANSWER_CHARACTERS)
