"""Gathers records and writes them to the database in one go. Text is scrubbed on the way in."""

from collections import defaultdict
from operator import attrgetter
from typing import Any, get_args

from handrail_core.contracts import records
from handrail_core.history import (
    contexts,
    days,
    echoes,
    git_facts,
    past_reflections,
    plan_limits,
    repricing,
    upserts,
)
from handrail_core.history.days import SLOT
from handrail_core.history.error_classes import error_class
from handrail_core.history.found import Course, Found
from handrail_core.history.prices import PriceTable
from handrail_core.privacy import exact
from handrail_core.privacy.scrub import excerpt, scrub_folder
from handrail_core.store.database import db, writing
from handrail_core.store.tables import identity

PROMPT_CHARACTERS = 2000
ANSWER_CHARACTERS = 3000
SUBJECT_CHARACTERS = 300
FOLDER_CHARACTERS = 4096
MOST_FILES = 200  # of one patch

_FAILED = {"ok": False, "failed": True}  # a call with another outcome did not run to its end
_COPIED = 1 << 62  # added to a claim, so that any original outranks it
_LONGEST_REMEMBERED, _MOST_REMEMBERED = 1000, 10_000

_Placed = records.Mark | records.ToolCall | records.Request | records.Task
_as_logged = attrgetter(*upserts.REQUEST_AS_LOGGED.split())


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
        self._rows: dict[str, list[tuple[object, ...]]] = defaultdict(list)  # by statement
        self._busy: set[tuple[int, int]] = set()  # slot and session
        self._projects: set[str] = set()
        self._retracted: list[int] = []
        self._subjects = _Subjects()
        self._size = 0
        self.start_source("", 0)

    def start_source(self, agent: str, claim: int) -> None:
        """`claim` is when the log was first seen: an original is older than its forks."""
        self._agent, self._claim = agent, claim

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
            for rows in (pasts, by_type[records.Request]):
                rows[:] = [row for row in rows if row.key not in own]
        if new := {session.project for session in by_type[records.SessionHeader]} - self._projects:
            exact.look_in(new)
            self._projects |= new
        if self._subjects.secrets != exact.current() or len(self._subjects) > _MOST_REMEMBERED:
            self._subjects = _Subjects()
        self._add_sessions(by_type)
        self._add_requests(by_type[records.Request])
        self._add_tasks(by_type[records.Task], found.courses)
        self._add_calls(by_type)
        self._add_pull_requests(by_type)
        self._add_visits(by_type[records.Visit])
        self._add_rest(by_type)
        self._size += sum(map(len, by_type.values()))

    def __len__(self) -> int:
        """About how many rows are waiting."""
        return self._size

    def write(self) -> None:
        with writing():
            cursor = db.cursor()
            for statement in (*upserts.IN_ORDER, *past_reflections.STATEMENTS):
                cursor.executemany(statement, self._rows.pop(statement, []))
            if noted := self._rows.pop(echoes.NOTE, []):
                cursor.executemany(echoes.NOTE, noted)
                echoes.remove_copies([row[0] for row in noted])
            echoes.retract(self._retracted)
            cursor.executemany(upserts.BUSY, self._busy)
            cursor.executemany(upserts.STALE_SLOT, {(slot,) for slot, _ in self._busy})
            for session in {session for _, session in self._busy}:
                cursor.execute(upserts.LINK_TO_TASK, (session,))
                cursor.execute(upserts.FOLLOW_INTERRUPTION, (session,))
                if cursor.execute(upserts.INHERIT_MODEL, (session,)).rowcount:
                    repricing.price_again(self._prices, session)
                contexts.renew(self._prices, session)
            days.refresh()
        self._busy, self._retracted, self._size = set(), [], 0

    def _id(self, key: str | None) -> int | None:
        return None if key is None else identity(self._agent, key)

    def _claim_of(self, row: _Placed) -> tuple[int | None, int | None, int]:
        """The columns that these tables begin with: the row's key, its session and its claim."""
        return self._id(row.key), self._id(row.session), self._claim + _COPIED * row.copied

    def _add_sessions(self, by_type: dict[type, list[Any]]) -> None:
        agent = self._agent
        for row in by_type[records.SessionHeader]:
            project, checkout = _folder(row.project), row.checkout and _folder(row.checkout)
            remote = row.remote and self._subjects[git_facts.remote(row.remote)]
            self._rows[upserts.SESSION].append(
                (self._id(row.key), agent, row.key, project, row.at, row.headless, remote, checkout)
            )
        busy = {
            (row.at // SLOT, row.session) for kind in get_args(_Placed) for row in by_type[kind]
        }
        self._busy.update((slot, identity(agent, key)) for slot, key in busy)
        for slot, key in sorted(busy):  # it may never be described
            self._rows[upserts.NAMED_SESSION].append((self._id(key), agent, key, slot * SLOT))

    def _add_requests(self, requests: list[records.Request]) -> None:
        for row in requests:
            task = (self._id(row.task), bool(row.task))
            cost, branch = self._prices.cost(row), self._subjects[row.branch]
            self._rows[upserts.REQUEST].append(
                (*self._claim_of(row), *task, cost, branch, *_as_logged(row))
            )

    def _add_tasks(self, tasks: list[records.Task], courses: dict[str, Course]) -> None:
        for task in tasks:
            how = (self._subjects[task.branch], task.mode, task.source, task.follows)
            self._rows[upserts.TASK].append((*self._claim_of(task), task.at, 0, False, *how))
            prompt = excerpt(task.prompt, PROMPT_CHARACTERS)
            self._rows[upserts.EXCERPT].append((self._id(task.key), prompt, "", 0))
        for key, course in courses.items():
            answer = course.answer and excerpt(course.answer, ANSWER_CHARACTERS)
            self._rows[upserts.PROGRESS].append((self._id(key), course.ended_at, course.finished))
            self._rows[upserts.ANSWER].append((self._id(key), answer, course.answered_at))

    def _add_calls(self, by_type: dict[type, list[Any]]) -> None:
        callers = {call: row.key for row in by_type[records.Request] for call in row.calls}
        results = {row.call: row for row in by_type[records.ToolResult]}
        for row in by_type[records.ToolCall]:
            request = callers.pop(row.key, row.request)
            place = (self._id(row.task), self._id(request), row.thread, row.at)
            call = (
                self._subjects[row.name],
                row.action,
                self._subjects[row.subject],
                row.arguments,
                row.mode,
                row.size,
                "\n".join(map(scrub_folder, row.files.splitlines()[:MOST_FILES])),
            )
            outcome = _outcome(results.pop(row.key, None))
            self._rows[upserts.TOOL_CALL].append((*self._claim_of(row), *place, *call, *outcome))
        # What is left belongs to calls that were read earlier.
        for key, result in results.items():
            self._rows[upserts.TOOL_RESULT].append((self._id(key), *_outcome(result)))
        for key, caller in callers.items():
            self._rows[upserts.CALLER].append((self._id(key), self._id(caller)))

    def _add_pull_requests(self, by_type: dict[type, list[Any]]) -> None:
        """The result, which names the pull request, may come in a later import than the call."""
        for call in by_type[records.ToolCall]:
            if call.action == "shell" and git_facts.opens_pull_request(call.subject):
                key, where = f"{call.key} opens", (call.thread, call.task, call.copied, call.branch)
                mark = records.Mark(key, call.session, call.at, "pull_request_call", "", *where)
                self._add_mark(mark)
        for result in by_type[records.ToolResult]:
            if result.pull_request:
                row = (self._id(f"{result.call} opens"), self._subjects[result.pull_request])
                self._rows[upserts.PULL_REQUEST].append(row)

    def _add_mark(self, mark: records.Mark) -> None:
        place = (self._id(mark.task), mark.thread, mark.at)
        what = (mark.kind, self._subjects[mark.name], self._subjects[mark.branch], mark.size)
        self._rows[upserts.MARK].append((*self._claim_of(mark), *place, *what))

    def _add_visits(self, visits: list[records.Visit]) -> None:
        first: dict[str, dict[tuple[str, str], int]] = defaultdict(dict)
        for visit in sorted(visits, key=attrgetter("at"), reverse=True):
            for path in visit.paths:
                first[path][visit.session, visit.turn] = visit.at
        for path, turns in first.items():
            stored = scrub_folder(path)
            for (session, turn), at in turns.items():
                self._rows[upserts.VISIT].append((stored, self._id(session), self._id(turn), at))

    def _add_rest(self, by_type: dict[type, list[Any]]) -> None:
        for mark in by_type[records.Mark]:
            self._add_mark(mark)
        in_doubt = [row.key for row in by_type[records.Mark] if row.kind == "skill_used"]
        in_doubt += (row.call for row in by_type[records.ToolResult] if row.outcome != "ok")
        self._rows[upserts.UNUSED_SKILL] += ((self._id(key),) for key in in_doubt)
        self._retracted += (
            identity(self._agent, row.request) for row in by_type[records.Retraction]
        )
        for echo in by_type[records.Echo]:
            rank = (echoes.DOUBTS[echo.doubt], self._claim, echo.at)
            self._rows[echoes.NOTE].append(
                (self._id(echo.signature), self._id(echo.request), *rank, self._id(echo.task))
            )
        for limit in by_type[records.PlanLimit]:
            self._rows[upserts.PLAN_LIMIT].append(plan_limits.row(self._agent, limit))
        for past in by_type[records.PastReflection]:
            cost = self._prices.cost(past.usage) if past.usage else None
            for statement, its in past_reflections.rows(past, self._agent, cost):
                self._rows[statement].append(its)


def _folder(path: str) -> str:
    return scrub_folder(path)[:FOLDER_CHARACTERS]


def _outcome(result: records.ToolResult | None) -> tuple[object, ...]:
    if result is None:
        return None, None, None, None, None, None, ""
    kind = error_class(result.error) if result.error else None
    failed = _FAILED.get(result.outcome)
    reason = result.reason and excerpt(result.reason, PROMPT_CHARACTERS)
    return result.outcome, failed, result.size, result.content, kind, result.at, reason
