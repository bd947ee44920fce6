"""Gathers records and writes them to the database in one go. Text is scrubbed on the way in.

A gigabyte of logs is half a million records, so they are handled a list at a time.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from operator import attrgetter
from typing import Any

from handrail_core.history import days, past_reflections, records, repricing, screening, upserts
from handrail_core.history.error_classes import error_class
from handrail_core.history.prices import PriceTable
from handrail_core.history.records import TIMES
from handrail_core.privacy import exact
from handrail_core.scrub import clip, scrub
from handrail_core.store.database import db, writing
from handrail_core.store.tables import identity

PROMPT_CHARACTERS = 2000
ANSWER_CHARACTERS = 3000
SUBJECT_CHARACTERS = 300

_COPIED = 1 << 62  # added to a claim, so that any original outranks it
_NO_RESULT = (None, None, None, None)

Row = tuple[Any, ...]


class _Identities(dict[str | None, int | None]):
    """Sessions, tasks and requests are named again and again."""

    def __init__(self, agent: str) -> None:
        self._agent = agent

    def __missing__(self, key: str | None) -> int | None:
        found = self[key] = None if key is None else identity(self._agent, key)
        return found


class Batch:
    """Call `start_source` before the records of each log."""

    def __init__(self, prices: PriceTable) -> None:
        _short_subject.cache_clear()  # a secret may have become known
        self._prices = prices
        self._rows: dict[str, list[Row]] = defaultdict(list)
        self._sessions: dict[int | None, Row] = {}  # all that are named, described or not
        self.start_source("", 0)

    def start_source(self, agent: str, claim: int) -> None:
        """`claim` is when the log was first seen: an original is older than its forks."""
        self._agent, self._claims, self._ids = agent, (claim, claim + _COPIED), _Identities(agent)

    def add(self, record: records.Record) -> None:
        """Raises `ValueError` for a record that cannot be true."""
        if reasons := self.extend([record]):
            raise ValueError(reasons[0])

    def extend(self, found: Iterable[records.Record]) -> list[str]:
        """Returns a reason for each record that was rejected."""
        by_type: dict[type, list[Any]] = defaultdict(list)
        for record in found:
            by_type[type(record)].append(record)
        reasons = [rejected.reason for rejected in by_type.pop(records.Rejected, ())]
        results = by_type.pop(records.ToolResult, [])
        for kind, group in by_type.items():
            by_type[kind] = screening.possible(kind, group)
            reasons += ["an impossible time or count"] * (len(group) - len(by_type[kind]))
        if pasts := by_type[records.PastReflection]:
            own = past_reflections.made_here(pasts)
            for kind in (records.PastReflection, records.Request):
                by_type[kind] = [row for row in by_type[kind] if row.key not in own]
        exact.look_in({session.project for session in by_type[records.Session]})
        self._add_sessions(by_type)
        self._add_requests(by_type[records.Request])
        self._add_tasks(by_type[records.Task], by_type[records.Progress])
        self._add_calls(by_type[records.ToolCall], results, by_type[records.Request])
        self._add_rest(by_type)
        self._ids.clear()
        return reasons

    def __len__(self) -> int:
        return sum(map(len, self._rows.values()))

    def write(self) -> None:
        self._rows[upserts.SESSION] += self._sessions.values()
        self._rows[upserts.LINK_TO_TASK] += zip(self._sessions)
        with writing():
            cursor = db.cursor()
            for statement in (*upserts.IN_ORDER, *past_reflections.STATEMENTS):
                upserts.execute(cursor, statement, self._rows.pop(statement, []))
            for session in self._sessions:
                if cursor.execute(upserts.INHERIT_MODEL, (session,)).rowcount and session:
                    repricing.price_again(self._prices, session)
            days.refresh()
        self._sessions.clear()

    def _add_sessions(self, by_type: dict[type, list[Any]]) -> None:
        ids, agent = self._ids, self._agent
        self._rows[upserts.SESSION] += [
            (ids[row.key], agent, row.key, _subject(row.project), row.at, row.headless)
            for row in by_type[records.Session]
        ]
        for kind in (records.Mark, records.ToolCall, records.Request, records.Task):
            for key, at in {row.session: row.at for row in reversed(by_type[kind])}.items():
                self._sessions[ids[key]] = (ids[key], agent, key, "", at, False)
            self._rows[upserts.STALE_SLOT] += zip({row.at // days.SLOT for row in by_type[kind]})

    def _add_requests(self, requests: list[records.Request]) -> None:
        ids, claims, cost = self._ids, self._claims, self._prices.cost
        self._rows[upserts.REQUEST] += [
            (
                ids[row.key], ids[row.session], claims[row.copied], ids[row.task], +bool(row.task),
                row.kind, row.thread, row.at, row.provider, row.model, row.effort, row.tier,
                row.input, row.output, row.cache_read, row.cache_write, row.cache_write_1h,
                row.reasoning, +row.final, row.share_of, cost(row),
            )
            for row in screening.without_superseded(requests)
        ]  # fmt: skip

    def _add_tasks(self, tasks: list[records.Task], progress: list[records.Progress]) -> None:
        ids, claims, rows = self._ids, self._claims, self._rows
        for task in tasks:
            key = ids[task.key]
            rows[upserts.TASK].append((key, ids[task.session], claims[task.copied], task.at))
            rows[upserts.PROMPT].append((key, clip(scrub(task.prompt), PROMPT_CHARACTERS)))
        progress.sort(key=attrgetter("at"))
        for last in {step.task: step for step in progress}.values():
            rows[upserts.PROGRESS].append((ids[last.task], last.at, last.finished))
        for last in {step.task: step for step in progress if step.answer.strip()}.values():
            answer = clip(scrub(last.answer), ANSWER_CHARACTERS)
            rows[upserts.ANSWERED].append((ids[last.task], last.at))
            rows[upserts.ANSWER].append((ids[last.task], last.at, answer))

    def _add_calls(
        self,
        calls: list[records.ToolCall],
        results: list[records.ToolResult],
        requests: list[records.Request],
    ) -> None:
        ids, claims, agent = self._ids, self._claims, self._agent
        callers = {call: row.key for row in requests if row.calls for call in row.calls}
        outcomes = {
            row.call: (1, row.size, row.content, error_class(row.error))
            if row.failed
            else (0, row.size, row.content, None)
            for row in results
        }
        self._rows[upserts.TOOL_CALL] += [
            (
                identity(agent, row.key), ids[row.session], claims[row.copied], ids[row.task],
                ids[callers.pop(row.key, row.request)], row.thread, row.at, row.name, row.action,
                _subject(row.subject), row.arguments, *outcomes.pop(row.key, _NO_RESULT),
            )
            for row in calls
        ]  # fmt: skip
        # What is left belongs to calls that were read earlier.
        self._rows[upserts.TOOL_RESULT] += [(ids[key], *rest) for key, rest in outcomes.items()]
        self._rows[upserts.CALLER] += [(ids[key], ids[caller]) for key, caller in callers.items()]

    def _add_rest(self, by_type: dict[type, list[Any]]) -> None:
        ids, rows = self._ids, self._rows
        for mark in by_type[records.Mark]:
            place = (ids[mark.key], ids[mark.session], self._claims[mark.copied], ids[mark.task])
            rows[upserts.MARK].append(
                (*place, mark.thread, mark.at, mark.kind, _subject(mark.name))
            )
        limits = sorted(by_type[records.PlanLimit], key=attrgetter("at"))
        for window, limit in {limit.window_minutes: limit for limit in limits}.items():
            resets_at = limit.resets_at if (limit.resets_at or 0) in TIMES else None
            row = (self._agent, window, limit.at, limit.used_percent, resets_at)
            rows[upserts.PLAN_LIMIT].append(row)
        for past in by_type[records.PastReflection]:
            cost = self._prices.cost(past.usage) if past.usage else None
            for statement, values in past_reflections.rows(past, self._agent, cost):
                rows[statement].append(values)


def _subject(text: str) -> str:
    return _short_subject(text) if len(text) < 1000 else clip(scrub(text), SUBJECT_CHARACTERS)


@lru_cache(8192)  # agents repeat the same commands and paths
def _short_subject(text: str) -> str:
    return clip(scrub(text), SUBJECT_CHARACTERS)
