"""Qwen Code's chat files. Their telemetry rows cover subagents, whose own files repeat them."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct, field

from handrail_core.agents.qwen_code import AGENT
from handrail_core.contracts.records import (
    Progress,
    Record,
    Request,
    SessionHeader,
    ToolResult,
    fingerprint,
)
from handrail_core.history import fields
from handrail_core.history.fields import NULL, Count
from handrail_core.history.found import Found
from handrail_core.history.jsonl import LineFormat, milliseconds
from handrail_core.history.moment import Moment
from handrail_core.history.reader import Bookmark
from handrail_core.history.results import ERROR_BYTES, Wording

SUFFIXES = (".jsonl",)

_TOOLS: fields.Tools = {
    "run_shell_command": ("shell", "command"),
    "read_file": ("read", "file_path absolute_path"),
    "write_file": ("edit", "file_path"),
    "edit": ("edit", "file_path"),
    "replace": ("edit", "file_path"),
    "grep_search": ("search", "pattern"),
    "glob": ("search", "pattern"),
    "list_directory": ("search", "path"),
    "agent": ("delegate", ""),
    "task": ("delegate", ""),
    "skill": ("other", "skill"),
}
_WORDING = Wording(
    refused=r"(?:\[Operation Cancelled\] Reason: )?User did not allow",
    denied="Handrail (?:blocked|stopped)|Qwen Code requires permission|Tool .{1,80} is denied",
    cancelled=r"\[Operation Cancelled\]|Tool call cancelled|User cancelled",
)
_SUBAGENT_PROMPT = re.compile(r"[^#]+#([^#]+)")  # the main agent's is <session>########<number>
_SIDE_PROMPTS = ("compress-", "side-query:", "prompt_suggestion", "forked_query", "speculation")
_COMPRESSED = 1


class _Function(Struct, gc=False):
    id: str | None = None
    name: str | None = None
    args: Raw = NULL
    response: Raw = NULL


class _Part(Struct, gc=False, rename="camel"):
    text: str | None = None
    thought: Any = None
    function_call: _Function | None = None
    function_response: _Function | None = None


class _Message(Struct, gc=False):
    parts: list[_Part] | None = None


class _Usage(Struct, gc=False, rename="camel"):
    prompt_token_count: Count = 0
    cached_content_token_count: Count = 0
    candidates_token_count: Count = 0
    thoughts_token_count: Count = None
    total_token_count: Count = 0


class _Event(Struct, gc=False):
    name: str = field(default="", name="event.name")
    prompt_id: str | None = None
    subagent_name: str | None = None
    model: str | None = None
    input_token_count: Count = 0
    cached_content_token_count: Count = 0
    output_token_count: Count = 0
    thoughts_token_count: Count = None
    total_token_count: Count = 0
    function_name: str | None = None
    function_args: Raw = NULL
    success: bool | None = None
    error: Any = None
    content_length: Count = 0


class _Payload(Struct, gc=False, rename="camel"):
    ui_event: _Event | None = None
    display_text: str | None = None
    info: Any = None


class _Row(Struct, gc=False, rename="camel"):
    uuid: str = ""
    session_id: str = ""
    timestamp: str = ""
    type: str = ""
    subtype: str | None = None
    provenance: str | None = None
    cwd: str | None = None
    git_branch: str | None = None
    model: str | None = None
    message: _Message | None = None
    usage_metadata: _Usage | None = None
    system_payload: _Payload | None = None
    is_sidechain: bool | None = None
    forked_from: Any = None

    @property
    def parts(self) -> list[_Part]:
        return (self.message and self.message.parts) or []


class _Chat(Struct):
    session: str = ""
    task: str | None = None
    has_telemetry: bool = False
    request: Request | None = None  # the main agent's latest
    answered: bool = False
    subagents: dict[str, str] = {}  # the latest request of each
    calls: dict[str, str] = {}  # keys by call id, until their results
    had_telemetry: bool = False  # before the file was rewritten

    def restarted(self, is_intact: bool) -> "_Chat":
        return _Chat(had_telemetry=self.had_telemetry or (self.has_telemetry and not is_intact))


def roots(home: Path, env: Mapping[str, str]) -> list[Path]:
    return [Path(env.get("QWEN_RUNTIME_DIR") or AGENT.folder(home, env), "projects").expanduser()]


def read(path: Path, bookmark: Bookmark) -> Iterator[Found]:
    return _CHAT.read(path, bookmark) if "chats" in path.parts[-3:] else iter([])


def _interpret(row: _Row, chat: _Chat, path: Path) -> Iterator[Record]:
    if row.is_sidechain or not row.uuid:
        return
    at, payload = milliseconds(row.timestamp), row.system_payload or _Payload()
    chat.session = row.session_id or chat.session or path.stem
    if not row.forked_from and (row.type == "user" or not chat.task):
        yield SessionHeader(chat.session, row.cwd or "", at)
    here = Moment(chat.session, at, row.cwd or "", "", chat.task, bool(row.forked_from))
    here.branch = "" if row.git_branch == "HEAD" else row.git_branch or ""
    match row.type, row.subtype:
        case "user", None | "mid_turn_user_message" if row.provenance in (None, "real_user"):
            yield from _prompt(row, payload, chat, here)
        case "assistant", _:
            yield from _response(row, chat, here)
        case "tool_result", _:
            yield from _results(row, chat, at)
        case "system", "ui_telemetry" if payload.ui_event:
            yield from _telemetry(row.uuid, payload.ui_event, chat, here)
        case "system", "chat_compression":
            yield from _compaction(row.uuid, payload, chat, here)


def _prompt(row: _Row, payload: _Payload, chat: _Chat, here: Moment) -> Iterator[Record]:
    texts = [part.text for part in row.parts if part.text and not part.text.startswith("<qwen:")]
    sent = "\n".join(texts)
    typed = payload.display_text or sent
    chat.task = here.task = row.uuid
    chat.subagents = {}
    is_command = typed.startswith("/") and typed != sent
    task, visit = here.prompt(row.uuid, typed, "command" if is_command else "typed")
    task.follows = "queue" if row.subtype else ""
    yield from (task, visit)
    if typed.startswith("/") and sent.startswith("Base directory for this skill"):
        yield here.mark(row.uuid, "skill_used", typed.split()[0][1:])


def _response(row: _Row, chat: _Chat, here: Moment) -> Iterator[Record]:
    lost_its_telemetry = chat.had_telemetry and not chat.task  # with the start of the file
    if row.usage_metadata and not (chat.has_telemetry or lost_its_telemetry):
        chat.request = _request(row.uuid, row.usage_metadata, row.model, here)
        if chat.request:
            yield chat.request
    chat.answered = True
    yield here.in_folder()
    calls = [part.function_call for part in row.parts if part.function_call]
    for position, call in enumerate(calls):
        key = chat.calls[call.id or call.name or ""] = f"{row.uuid}:{position}"
        yield from _call(key, call, chat.request.key if chat.request else None, here)
    if chat.task:
        answer = "".join([part.text for part in row.parts if part.text and not part.thought])
        yield Progress(chat.task, here.at, answer, finished=not calls)


def _results(row: _Row, chat: _Chat, at: int) -> Iterator[Record]:
    for part in row.parts:
        reply = part.function_response
        if reply and (key := chat.calls.pop(reply.id or reply.name or "", None)):
            output = bytes(reply.response)
            stable = output.partition(rb"\nProcess Group PGID:")[0]
            yield _WORDING.result(key, at, output.startswith(b'{"error"'), output, stable)


def _telemetry(key: str, event: _Event, chat: _Chat, here: Moment) -> Iterator[Record]:
    subagent = _SUBAGENT_PROMPT.match(event.prompt_id or "")
    here.thread = subagent[1] if subagent else event.subagent_name or ""
    if event.name.endswith(".api_response"):
        yield from _logged_request(key, event, chat, here)
    elif event.name.endswith(".tool_call") and here.thread:
        call = _Function(name=event.function_name, args=event.function_args)
        yield from _call(key, call, chat.subagents.get(here.thread), here)
        unlike_any_other = fingerprint(key.encode())  # the output itself is not in this row
        size, error = event.content_length or 0, str(event.error or "")[:ERROR_BYTES]
        outcome = _WORDING.outcome_of_error(error) if event.success is False else "ok"
        yield ToolResult(key, outcome, size, unlike_any_other, error, here.at)


def _logged_request(key: str, event: _Event, chat: _Chat, here: Moment) -> Iterator[Record]:
    usage = _Usage(
        event.input_token_count,
        event.cached_content_token_count,
        event.output_token_count,
        event.thoughts_token_count,
        event.total_token_count,
    )
    if not (request := _request(key, usage, event.model, here)):
        return
    counted = None if chat.has_telemetry else chat.request
    chat.has_telemetry = True
    if here.thread:
        chat.subagents[here.thread] = key
    elif (event.prompt_id or "").startswith(_SIDE_PROMPTS):
        request.kind = "side"
    elif counted and (counted.input, counted.output) == (request.input, request.output):
        return
    else:
        chat.request, chat.answered = request, False
    yield request


def _request(key: str, usage: _Usage, model: str | None, here: Moment) -> Request | None:
    prompt, cached = usage.prompt_token_count or 0, usage.cached_content_token_count or 0
    # Thoughts are inside the output count on some backends and beside it on others.
    output = max(usage.candidates_token_count or 0, (usage.total_token_count or 0) - prompt)
    if not (prompt or output):
        return None
    model, fresh = model or fields.UNKNOWN_MODEL, max(0, prompt - cached)
    return here.request(key, model, fresh, output, cached, reasoning=usage.thoughts_token_count)


def _call(key: str, call: _Function, request: str | None, here: Moment) -> Iterator[Record]:
    name = call.name or ""
    action, subject = fields.describe(_TOOLS, name, call.args)
    yield from here.call(key, name, call.args, action, subject, request)
    if name == "skill" and subject:
        yield here.mark(key, "skill_used", subject)


def _compaction(key: str, payload: _Payload, chat: _Chat, here: Moment) -> Iterator[Record]:
    match payload.info:
        case {"compressionStatus": status} if status != _COMPRESSED:
            return
    yield here.mark(key, "compaction")
    if chat.request and not chat.answered:  # an automatic one is logged under the user's prompt
        yield msgspec.structs.replace(chat.request, kind="side")


_CHAT = LineFormat(_Row, _Chat, _interpret, restart=_Chat.restarted)
