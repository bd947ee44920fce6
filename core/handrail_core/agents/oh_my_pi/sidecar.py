"""Reading omp-reflect's sidecar: a start and a finish line for each reflection on a session."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from handrail_core.agents.pi.entries import EntryUsage
from handrail_core.agents.pi.session_log import SESSION
from handrail_core.contracts.records import (
    PastFinding,
    PastReflection,
    Record,
    Request,
    SessionHeader,
    Task,
)
from handrail_core.history.fields import UNKNOWN_MODEL, Milliseconds
from handrail_core.history.found import Found
from handrail_core.history.jsonl import LineFormat
from handrail_core.history.moment import Moment
from handrail_core.history.reader import Bookmark

NAME = "__omp-reflect.jsonl"
START = "omp.activity-reflection.start"
FINISH = "omp.activity-reflection.finish"
VERSION = 1

_Text = Annotated[str, Meta(pattern=r"\S")]


class _Model(Struct):
    provider: str = ""
    id: str = UNKNOWN_MODEL


class _Start(Struct, rename="camel"):
    attempt_id: str
    source_session_id: str
    started_at: Milliseconds
    source_entry_ids: list[str] = []
    model: _Model = msgspec.field(default_factory=_Model)


class _Finish(Struct, rename="camel"):
    attempt_id: str
    status: Literal["success", "invalid", "provider_error", "aborted"]
    finished_at: Milliseconds
    usage: Any = None
    error_category: str | None = None
    findings: list[Any] = []


class _Finding(Struct, rename="camel"):
    category: Literal["prompting", "model", "reasoning", "skills", "tools", "workflow"]
    observation: _Text
    evidence: _Text
    suggestion: _Text
    expected_impact: _Text
    confidence: Literal["low", "medium", "high"]
    source_entry_ids: list[str]


class _Line(Struct, rename="camel"):
    custom_type: str = ""
    data: dict[str, Any] = {}


class _Unfinished(Struct):
    starts: dict[str, _Start] = {}


def read(path: Path, bookmark: Bookmark) -> Iterator[Found]:
    keys = cache(partial(task_keys, path.parent))

    def interpret(line: _Line, unfinished: _Unfinished, path: Path) -> Iterator[Record]:
        if line.data.get("schemaVersion") != VERSION:
            return
        if line.custom_type == START:
            start = msgspec.convert(line.data, _Start)
            unfinished.starts[start.attempt_id] = start
            yield SessionHeader(
                start.source_session_id, str(line.data.get("project") or ""), start.started_at
            )
        elif line.custom_type == FINISH:
            finish = msgspec.convert(line.data, _Finish)
            if started := unfinished.starts.pop(finish.attempt_id, None):
                yield from _reflection(started, finish, keys())

    return LineFormat(_Line, _Unfinished, interpret).read(path, bookmark)


def _reflection(start: _Start, finish: _Finish, keys: dict[str, str]) -> Iterator[Record]:
    def tasks(entries: list[str]) -> list[str]:
        return [keys[entry] for entry in entries if entry in keys]

    findings = []
    for logged in finish.findings:
        with suppress(msgspec.ValidationError):
            *texts, entries = msgspec.structs.astuple(msgspec.convert(logged, _Finding))
            findings.append(PastFinding(*texts, tasks=tasks(entries)))  # type: ignore[misc]
    if request := _request(start, finish):
        yield request
    yield PastReflection(
        start.attempt_id,
        start.started_at,
        finish.finished_at,
        f"{start.model.provider}/{start.model.id}",
        finish.status,
        finish.error_category,
        tasks(start.source_entry_ids),
        findings,
        request,
    )


def _request(start: _Start, finish: _Finish) -> Request | None:
    try:
        usage = msgspec.convert(finish.usage, EntryUsage, strict=False)
    except msgspec.ValidationError:
        return None
    here, model = (
        Moment(start.source_session_id, finish.finished_at, thread="reflection"),
        start.model,
    )
    return usage.request(
        start.attempt_id, model.id, here, provider=model.provider, kind="reflection"
    )


def task_keys(folder: Path) -> dict[str, str]:
    """By entry id, which is all that a sidecar says of a task. The session file has the rest."""
    for session in (Path(f"{folder}.jsonl"), Path(f"{folder}.jsonl.gz")):
        with suppress(FileNotFoundError):
            read = SESSION.read(session, Bookmark())
            tasks = (task for found in read for task in found.by_type[Task])
            return {task.key.partition(":")[0]: task.key for task in tasks}
    return {}
