"""Copilot CLI's event logs, one for each session with its subagents.

`session-store.db` repeats their requests, and is not read.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import msgspec
from msgspec import Raw, Struct, structs

from handrail_core.agents.copilot_cli import AGENT
from handrail_core.agents.copilot_cli.usage import Totals, Usage
from handrail_core.contracts import patches
from handrail_core.contracts.records import Progress, Record, SessionHeader, ToolResult
from handrail_core.history import fields, jsonl
from handrail_core.history.fields import NULL, Count
from handrail_core.history.found import Found
from handrail_core.history.moment import Moment
from handrail_core.history.reader import Bookmark
from handrail_core.history.results import Wording

SUFFIXES = (".jsonl",)

_TOOLS: fields.Tools = {
    "bash": ("shell", "command"),
    "powershell": ("shell", "command"),
    "view": ("read", "path"),
    "create": ("edit", "path"),
    "edit": ("edit", "path"),
    "apply_patch": ("edit", ""),
    "grep": ("search", "pattern"),
    "rg": ("search", "pattern"),
    "glob": ("search", "pattern"),
    "task": ("delegate", ""),
    "skill": ("other", "skill"),
}
_WORDING = Wording(
    refused="The user (?:rejected|denied)|Denied by user",
    denied="Denied by|Permission (?:denied (?:because|and could not)|to run this tool was denied)",
    cancelled="(?:The )?(?:[Oo]peration|[Tt]ool execution) (?:was )?(?:aborted|cancel)",
    reason="User feedback: ",
)
_SHELL_END = re.compile(rb"<(?:shellId: \S+ completed|exited) with exit code (-?\d+)>")


class _Context(Struct, gc=False, rename="camel"):
    cwd: str | None = None
    branch: str | None = None
    repository: str | None = None
    repository_host: str | None = None


class _Asked(Struct, gc=False, rename="camel"):
    tool_call_id: str = ""
    name: str = ""
    arguments: Raw = NULL


class _Text(Struct, gc=False):
    content: Raw = NULL
    message: Raw = NULL


class _Metrics(Struct, gc=False):
    usage: Usage | None = None


class _Data(_Context, gc=False, rename="camel"):
    """The fields of every kind of row in `_READ`."""

    session_id: str | None = None
    context: _Context | None = None
    content: str | None = None
    summary: str | None = None
    name: str | None = None
    source: str | None = None
    delivery: str | None = None
    agent_mode: str | None = None
    allow_all_permissions: bool | None = None
    model: str | None = None
    new_model: str | None = None
    reasoning_effort: str | None = None
    api_call_id: str | None = None
    output_tokens: Count = 0
    tool_requests: list[_Asked] | None = None
    tool_call_id: str = ""
    parent_tool_call_id: str | None = None
    success: bool | None = None
    result: _Text | None = None
    error: _Text | str | None = None
    usage: Usage | None = None
    compaction_tokens_used: Usage | None = None
    model_metrics: dict[str, _Metrics] | None = None


class _Row(Struct, gc=False, rename="camel"):
    type: str = ""
    id: str = ""
    timestamp: str = ""
    agent_id: str | None = None
    data: Raw = NULL


class _Log(Struct):
    session: str = ""
    cwd: str = ""
    branch: str = ""
    mode: str = "default"
    effort: str = ""
    task: str | None = None
    requests: dict[str, str] = {}  # the latest of each thread
    last_reply: str = ""  # the provider's id for it, which each of its chunks repeats
    calls: dict[str, tuple[str, bool]] = {}  # by id until its result: its key, and if it is a shell
    totals: Totals | None = msgspec.field(default_factory=Totals)  # None once usage is logged


def roots(home: Path, env: Mapping[str, str]) -> list[Path]:
    return [AGENT.folder(home, env) / "session-state"]


def read(path: Path, bookmark: Bookmark) -> Iterator[Found]:
    """A session's folder also holds the model's own files. Early versions had no such folder."""
    is_log = path.name == "events.jsonl" or path.parent.name == "session-state"
    return _LOG.read(path, bookmark) if is_log else iter([])


def _interpret(row: _Row, log: _Log, path: Path) -> Iterator[Record]:
    if row.type not in _READ or not row.id:
        return
    data, at = jsonl.parse(_decode, bytes(row.data)) or _Data(), jsonl.milliseconds(row.timestamp)
    named = path.parent.name if path.stem == "events" else path.stem
    log.session = log.session or data.session_id or named
    thread = row.agent_id or data.parent_tool_call_id or ""
    here = Moment(log.session, at, log.cwd, thread, log.task, False, log.branch, log.mode)
    yield from _READ[row.type](row.id, data, log, here)


def _opened(key: str, data: _Data, log: _Log, here: Moment) -> Iterator[Record]:
    context = data.context or _Context()
    yield from _changed(key, data, log, here)
    if log.totals:
        log.totals.replies = []  # those of a killed run are in no total
    host = context.repository_host
    remote = f"https://{host}/{context.repository}" if host and context.repository else ""
    yield SessionHeader(here.session, log.cwd, here.at, remote=remote)


def _changed(key: str, data: _Data, log: _Log, here: Moment) -> Iterator[Record]:
    if here.thread:
        return
    if (context := data.context or data).cwd:
        log.cwd, log.branch = context.cwd, "" if context.branch == "HEAD" else context.branch or ""
    if data.allow_all_permissions is not None:
        log.mode = "allow-all" if data.allow_all_permissions else "default"
    if data.new_model or data.reasoning_effort:
        log.effort = data.reasoning_effort or ""
    yield from ()


def _prompt(key: str, data: _Data, log: _Log, here: Moment) -> Iterator[Record]:
    """Those with a source come from another agent, a skill or Copilot CLI itself."""
    if here.thread or data.source not in (None, "user") or not data.content:
        return
    log.task = key
    task, visit = here.prompt(key, data.content)
    task.follows = "queue" if data.delivery in ("queued", "steering") else ""
    task.mode = data.agent_mode if data.agent_mode in ("plan", "autopilot") else task.mode
    yield from (task, visit)


def _usage(key: str, data: _Data, log: _Log, here: Moment) -> Iterator[Record]:
    usage, log.totals = data.usage or Usage(), None
    if (known := usage.accounting) and known.usage_id:  # a local server may repeat its ids
        key = f"{known.source_session_id}:{known.sequence}:{known.usage_id}"
    effort = usage.reasoning_effort or ("" if here.thread else log.effort)
    request = usage.request(key, here, effort=effort)
    if usage.interaction_type in (None, "conversation-agent", "conversation-subagent"):
        log.requests[here.thread] = key
    elif usage.interaction_type != "conversation-user":
        request.kind = "side"
    if any(usage.counts()):
        yield request


def _reply(key: str, data: _Data, log: _Log, here: Moment) -> Iterator[Record]:
    is_chunk, log.last_reply = data.api_call_id == log.last_reply, data.api_call_id or key
    if log.totals and not is_chunk:
        model, output = data.model or fields.UNKNOWN_MODEL, data.output_tokens or 0
        request = here.request(key, model, 0, output, final=False, effort=log.effort)
        log.requests[here.thread] = key
        log.totals.replies.append(structs.replace(request))
        yield from [request] * bool(output)
    yield here.in_folder()
    for position, asked in enumerate(data.tool_requests or ()):
        yield from _call(f"{key}:{position}", asked, log, here)
    if log.task and not here.thread:
        yield Progress(log.task, here.at, data.content or "", finished=not data.tool_requests)


def _call(key: str, asked: _Asked, log: _Log, here: Moment) -> Iterator[Record]:
    action, subject = fields.describe(_TOOLS, asked.name, asked.arguments)
    if asked.name == "apply_patch":
        patch = jsonl.parse(msgspec.json.decode, bytes(asked.arguments))
        text = patch if isinstance(patch, str) else fields.argument(asked.arguments, "input patch")
        subject = next(iter(patches.read(text).paths), "")
    log.calls[asked.tool_call_id] = key, action == "shell"
    request = log.requests.get(here.thread)
    yield from here.call(key, asked.name, asked.arguments, action, subject, request)


def _result(key: str, data: _Data, log: _Log, here: Moment) -> Iterator[ToolResult]:
    if not (call := log.calls.pop(data.tool_call_id, None)):
        return
    error = data.error.message if isinstance(data.error, _Text) else NULL
    output = bytes(data.result.content if data.result and data.success else error)
    end = next(reversed([*_SHELL_END.finditer(output)]), None) if call[1] else None
    is_error = not data.success or bool(end and end[1] != b"0")
    yield _WORDING.result(call[0], here.at, is_error, output, output[: end.start()] if end else b"")


def _compaction(key: str, data: _Data, log: _Log, here: Moment) -> Iterator[Record]:
    if data.success is not False:
        yield here.mark(key, "compaction")
    if (usage := data.compaction_tokens_used) and any(usage.counts()):
        yield structs.replace(usage.request(key, here, kind="side"), model=usage.model or "")


def _shutdown(key: str, data: _Data, log: _Log, here: Moment) -> Iterator[Record]:
    for model, metrics in (data.model_metrics or {}).items():
        if log.totals and metrics.usage:
            yield from log.totals.close(key, model, metrics.usage, here)


def _completed(key: str, data: _Data, log: _Log, here: Moment) -> Iterator[Record]:
    if log.task and not here.thread:
        yield Progress(log.task, here.at, data.summary or "", finished=True)


def _skill(key: str, data: _Data, log: _Log, here: Moment) -> Iterator[Record]:
    yield here.mark(key, "skill_used", data.name or "")


def _abort(key: str, data: _Data, log: _Log, here: Moment) -> Iterator[Record]:
    if not here.thread:
        yield here.mark(key, "interruption")


_READ = {
    "session.start": _opened,
    "session.resume": _opened,
    "session.context_changed": _changed,
    "session.permissions_changed": _changed,
    "session.model_change": _changed,
    "user.message": _prompt,
    "session.usage_record": _usage,
    "assistant.message": _reply,
    "tool.execution_complete": _result,
    "session.compaction_complete": _compaction,
    "session.shutdown": _shutdown,
    "session.task_complete": _completed,
    "skill.invoked": _skill,
    "skill.invoked_ref": _skill,
    "abort": _abort,
}
_decode = msgspec.json.Decoder(_Data | None, strict=False).decode
_LOG = jsonl.LineFormat(_Row, _Log, _interpret)
