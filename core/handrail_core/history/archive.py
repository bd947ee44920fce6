"""Gathers records and writes them to the database in one go. Text is scrubbed on the way in."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from handrail_core.history import days, past_reflections, records, repricing, upserts
from handrail_core.history.prices import PriceTable
from handrail_core.scrub import clip, scrub
from handrail_core.store.database import db, writing
from handrail_core.store.tables import identity

PROMPT_CHARACTERS = 2000
ANSWER_CHARACTERS = 3000
SUBJECT_CHARACTERS = 300

_MOST_TOKENS = 1 << 40
_COPIED = 1 << 62  # added to a claim, so that any original outranks it
_ERROR_CLASSES = re.compile(
    r"(?P<edit_miss>to replace not found|could not find (?:the exact|oldstring|edits)"
    r"|failed to find expected lines|matches of the string|patch verification failed)"
    r"|(?P<not_found>command not found|is not recognized as|no module named|: not found)"
    r"|(?P<no_such_path>no such file|does not exist|file not found|enoent)"
    r"|(?P<denied>permission denied|not permitted|access is denied|eacces)"
)

Row = tuple[Any, ...]


class Batch:
    """Call `start_source` before the records of each log."""

    def __init__(self, prices: PriceTable) -> None:
        self._prices = prices
        self._agent, self._claim = "", 0
        self._source = 0  # keeps apart the copies in two logs, whose claims may be equal
        self._id: Callable[[str], int] = lambda key: identity(self._agent, key)
        self._adders: dict[type, Callable[[Any], None]] = {
            records.Session: self._add_session,
            records.Request: self._add_request,
            records.Task: self._add_task,
            records.Progress: self._add_progress,
            records.ToolCall: self._add_call,
            records.ToolResult: self._add_result,
            records.Mark: self._add_mark,
            records.PlanLimit: self._add_limit,
            records.PastReflection: self._add_reflection,
        }
        self._clear()

    def start_source(self, agent: str, claim: int) -> None:
        """`claim` is when the log was first seen: an original is older than its forks."""
        self._agent, self._claim, self._source = agent, claim, self._source + 1
        self._id = lru_cache(256)(lambda key: identity(agent, key))

    def add(self, record: records.Record) -> None:
        """Raises `ValueError` for a record that cannot be true."""
        if isinstance(record, records.Rejected):
            raise ValueError(record.reason)
        if getattr(record, "at", records.TIMES.start) not in records.TIMES:
            raise ValueError("a time before 2000 or after 2199")
        self._adders[type(record)](record)

    def __len__(self) -> int:
        return len(self._requests) + len(self._calls) + len(self._rows[upserts.MARK])

    def write(self) -> None:
        cursor_rows: dict[str, Iterable[Row | list[Any]]] = {
            upserts.SESSION: self._rows.pop(upserts.SESSION) + list(self._sessions.values()),
            upserts.REQUEST: map(self._request_row, self._requests.values()),
            upserts.TOOL_CALL: self._calls.values(),
            **self._rows,
            upserts.PROGRESS: self._progress.values(),
            upserts.ANSWERED: (row[:2] for row in self._answers.values()),
            upserts.ANSWER: (
                (task, at, clip(scrub(text), ANSWER_CHARACTERS))
                for task, at, text in self._answers.values()
            ),
            upserts.PLAN_LIMIT: self._limits.values(),
            upserts.LINK_TO_TASK: zip(self._sessions),
        }
        with writing():
            cursor = db.cursor()
            for statement, rows in cursor_rows.items():
                cursor.executemany(statement, rows)
            for session in self._sessions:
                if cursor.execute(upserts.INHERIT_MODEL, (session,)).rowcount:
                    repricing.price_again(self._prices, session)
            days.refresh()
        self._clear()

    def _clear(self) -> None:
        plain = (upserts.SESSION, upserts.TASK, upserts.PROMPT, upserts.TOOL_RESULT, upserts.MARK)
        later = (upserts.CALLER, *past_reflections.STATEMENTS)
        self._rows: dict[str, list[Row]] = {statement: [] for statement in plain + later}
        self._sessions: dict[int, Row] = {}  # all that are named, whether or not they are described
        self._requests: dict[tuple[int, int], tuple[Row, records.Request]] = {}
        self._calls: dict[tuple[int, int], list[Any]] = {}
        self._progress: dict[int, Row] = {}
        self._answers: dict[int, tuple[int, int, str]] = {}
        self._limits: dict[tuple[str, int], Row] = {}

    def _place(self, row: records.Request | records.Task | records.ToolCall | records.Mark) -> Row:
        """The columns key, session and claim."""
        session = self._id(row.session)
        if session not in self._sessions:
            self._sessions[session] = (session, self._agent, row.session, "", row.at, False)
        return self._id(row.key), session, self._claim + _COPIED * row.copied

    def _add_session(self, session: records.Session) -> None:
        row = (self._id(session.key), self._agent, session.key, _subject(session.project))
        self._rows[upserts.SESSION].append((*row, session.at, session.headless))

    def _add_request(self, new: records.Request) -> None:
        counts = (new.input, new.output, new.cache_read, new.cache_write, new.cache_write_1h)
        if min(counts) < 0 or max(counts) > _MOST_TOKENS or abs(new.reasoning or 0) > _MOST_TOKENS:
            raise ValueError("an impossible token count")
        key = (self._id(new.key), self._source)
        for call in new.calls:
            self._link_call(self._id(call), key[0])
        # A response is logged once per block; pricing and writing it once halves the work.
        if seen := self._requests.get(key):
            place, old = seen
            new.at = old.at = min(new.at, old.at)
            if new.output >= old.output and new.final >= old.final and not new.share_of:
                self._requests[key] = (place, new)
                return
            key = (key[0], -len(self._requests))  # let the statement choose between them
        task = self._id(new.task) if new.task else None
        self._requests[key] = ((*self._place(new), task, task is not None), new)

    def _request_row(self, entry: tuple[Row, records.Request]) -> Row:
        place, row = entry
        return (
            *place,
            *(row.kind, row.thread, row.at, row.provider, row.model, row.effort, row.tier),
            *(row.input, row.output, row.cache_read, row.cache_write, row.cache_write_1h),
            *(row.reasoning, row.final, row.share_of, self._prices.cost(row)),
        )

    def _add_task(self, task: records.Task) -> None:
        place = self._place(task)
        self._rows[upserts.TASK].append((*place, task.at))
        self._rows[upserts.PROMPT].append((place[0], clip(scrub(task.prompt), PROMPT_CHARACTERS)))

    def _add_progress(self, progress: records.Progress) -> None:
        task, at = self._id(progress.task), progress.at
        if task not in self._progress or at >= self._progress[task][1]:
            self._progress[task] = (task, at, progress.finished)
        if progress.answer.strip() and (task not in self._answers or at >= self._answers[task][1]):
            self._answers[task] = (task, at, progress.answer)

    def _add_call(self, call: records.ToolCall) -> None:
        place = self._place(call)
        self._calls.setdefault(
            (place[0], self._source),
            [
                *place,
                self._id(call.task) if call.task else None,
                self._id(call.request) if call.request else None,
                *(call.thread, call.at, call.name, call.action, _subject(call.subject)),
                *(call.arguments, None, None, None, None),
            ],
        )

    def _link_call(self, key: int, request: int) -> None:
        if call := self._calls.get((key, self._source)):
            call[4] = request
        else:
            self._rows[upserts.CALLER].append((key, request))

    def _add_result(self, result: records.ToolResult) -> None:
        key = self._id(result.call)
        error = _ERROR_CLASSES.search(result.error[:1000].lower()) if result.failed else None
        outcome = (result.failed, result.size, result.content, error and error.lastgroup)
        if call := self._calls.get((key, self._source)):
            call[-4:] = outcome
        else:
            self._rows[upserts.TOOL_RESULT].append((key, *outcome))

    def _add_mark(self, mark: records.Mark) -> None:
        task = self._id(mark.task) if mark.task else None
        row = (*self._place(mark), task, mark.thread, mark.at, mark.kind, _subject(mark.name))
        self._rows[upserts.MARK].append(row)

    def _add_limit(self, limit: records.PlanLimit) -> None:
        key = (self._agent, limit.window_minutes)
        if not 0 <= limit.window_minutes < _MOST_TOKENS or not 0 <= limit.used_percent < 1e6:
            raise ValueError("an impossible plan limit")
        if key not in self._limits or limit.at > self._limits[key][2]:
            resets_at = limit.resets_at if (limit.resets_at or 0) in records.TIMES else None
            self._limits[key] = (*key, limit.at, limit.used_percent, resets_at)

    def _add_reflection(self, reflection: records.PastReflection) -> None:
        cost = self._prices.cost(reflection.usage) if reflection.usage else None
        for statement, row in past_reflections.rows(reflection, self._agent, cost):
            self._rows[statement].append(row)


def _subject(text: str) -> str:
    return _short_subject(text) if len(text) < 1000 else clip(scrub(text), SUBJECT_CHARACTERS)


@lru_cache(8192)  # agents repeat the same commands and paths
def _short_subject(text: str) -> str:
    return clip(scrub(text), SUBJECT_CHARACTERS)
