"""Gemini CLI's chat files: JSON lines, or before spring 2026 one JSON document each.

A message is written again whenever it changes. `$set`, `$patch` and `$rewindTo` rows only edit
what the model is sent next, so what they remove was still paid for.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Raw, Struct, field

from handrail_core.agents.gemini_cli import AGENT, wording
from handrail_core.contracts.records import Mark, Progress, Record, SessionHeader, Task, ToolResult
from handrail_core.history import fields, jsonl
from handrail_core.history.fields import NULL, Count
from handrail_core.history.found import Found
from handrail_core.history.moment import Moment
from handrail_core.history.reader import Bookmark
from handrail_core.history.results import Wording

SUFFIXES = (".jsonl", ".json")

_TOOLS: fields.Tools = {
    "run_shell_command": ("shell", "command"),
    "read_file": ("read", "file_path absolute_path"),
    "read_many_files": ("read", "include paths"),
    "write_file": ("edit", "file_path"),
    "replace": ("edit", "file_path"),
    "grep_search": ("search", "pattern"),
    "search_file_content": ("search", "pattern"),
    "glob": ("search", "pattern"),
    "list_directory": ("search", "dir_path path"),
    "invoke_agent": ("delegate", ""),
    "activate_skill": ("other", "name"),
}
_WORDING = Wording(
    refused=r"\[Operation Cancelled\] Reason: User (?:denied|did not allow)",
    denied="Tool execution (?:blocked|denied|for .{1,200} (?:denied by policy|requires user conf))",
    cancelled=r"\[Operation Cancelled\]",
)
_EXITED = re.compile(rf"\\n{wording.EXIT_CODE}\\n(?:Signal|Background|Process|</untr)".encode())
_OWN_COMMAND = re.compile(r"/[\w:-]+(?:\s|$)")
_SUMMARY_TAKEN = "Got it. Thanks for the additional context!"


class _Response(Struct, gc=False):
    response: Raw = NULL


class _Part(Struct, gc=False, rename="camel"):
    text: str | None = None
    thought: Any = None
    function_response: _Response | None = None


_Content = str | _Part | list[_Part | str] | None


class _Call(Struct, gc=False):
    id: str = ""
    name: str = ""
    args: Raw = NULL
    status: str = ""
    timestamp: str = ""
    result: _Content = None


class _Tokens(Struct, gc=False):
    input: Count = 0  # with the cached ones
    cached: Count = 0
    tool: Count = 0  # what the provider's own tools added to the input
    output: Count = 0
    thoughts: Count = None


class _Row(Struct, gc=False, rename="camel"):
    id: str = ""
    timestamp: str = ""
    type: str = ""
    content: _Content = None
    display_content: _Content = None
    model: str | None = None
    tokens: _Tokens | None = None
    tool_calls: list[_Call] | None = None
    session_id: str = ""
    messages: list["_Row"] | None = None
    update: "_Row | None" = field(default=None, name="$set")


class _Chat(Struct):
    session: str = ""
    project: str | None = None
    task: str | None = None
    earlier_task: str | None = None
    request: str | None = None
    just_said: str = ""  # the id of the row before, if that was the user's
    is_replaying: bool = False  # what survives a summary is written again under new ids


def roots(home: Path, env: Mapping[str, str]) -> list[Path]:
    return [AGENT.folder(home, env) / "tmp"]


def read(path: Path, bookmark: Bookmark) -> Iterator[Found]:
    if "chats" not in path.parts[-3:-1]:
        return
    for found in _CHAT.read(path, bookmark) if path.suffix == ".jsonl" else _whole(path, bookmark):
        # A summary looks like a prompt until the row after it.
        summaries = {mark.key for mark in found.by_type[Mark] if mark.kind == "compaction"}
        found.by_type[Task] = [task for task in found.by_type[Task] if task.key not in summaries]
        yield found


def _whole(path: Path, bookmark: Bookmark) -> Iterator[Found]:
    found, chat, bookmark.rejected = Found(), _Chat(), 0
    try:
        if path.stat().st_size > jsonl.LONGEST_LINE:
            raise ValueError(f"a chat is over {jsonl.LONGEST_LINE >> 20} MB")
        whole = jsonl.parse(_decode, path.read_bytes())
        chat.session = whole.session_id
        for row in whole.messages or ():
            found.extend(_interpret(row, chat, path))
    except (ValueError, RecursionError) as error:
        found.reject(error)
    yield found


def _interpret(row: _Row, chat: _Chat, path: Path) -> Iterator[Record]:
    said, chat.just_said = chat.just_said, ""
    is_subagent = path.parent.name != "chats"
    if not row.id:
        chat.session, chat.is_replaying = row.session_id or chat.session, False
        for one in (row.update and row.update.messages) or ():  # older versions replay so
            if _text(one.content) == _SUMMARY_TAKEN and not is_subagent:
                yield _moment(one, chat, path).mark(one.id, "compaction")
        return
    is_first, here = chat.project is None, _moment(row, chat, path)
    if is_first and not is_subagent:
        yield SessionHeader(here.session, here.cwd, here.at)
    match row.type:
        case "user" if not (is_subagent or chat.is_replaying):
            yield from _prompt(row, chat, here)
        case "gemini" if isinstance(row.content, list) and not row.tokens:
            chat.is_replaying = _text(row.content) == _SUMMARY_TAKEN or chat.is_replaying
            if _text(row.content) == _SUMMARY_TAKEN:
                chat.task = here.task = chat.earlier_task if said == chat.task else chat.task
                yield here.mark(said or row.id, "compaction")
        case "gemini":
            yield from _response(row, chat, here)
        case "info" if row.content == "Request cancelled.":
            yield here.mark(row.id, "interruption")


def _moment(row: _Row, chat: _Chat, path: Path) -> Moment:
    at, is_subagent = jsonl.milliseconds(row.timestamp), path.parent.name != "chats"
    if chat.project is None:
        chat.project = _project(path.parents[1 + is_subagent])
    chat.session = path.parent.name if is_subagent else chat.session or _resumed_session(path)
    return Moment(chat.session, at, chat.project, path.stem if is_subagent else "", chat.task)


def _project(folder: Path) -> str:
    with suppress(OSError):
        return (folder / ".project_root").read_text("utf-8-sig", "replace").strip()
    return ""


def _resumed_session(path: Path) -> str:
    """0.72 may write a resumed session's first rows to a new file, with no header."""
    for other in sorted(path.parent.glob(f"session-*-{path.stem[-8:]}.json*")):
        with suppress(OSError), other.open("rb") as file:
            if found := re.search(rb'"sessionId": *"([\w-]+)"', file.read(200)):
                return found[1].decode()
    return path.stem


def _prompt(row: _Row, chat: _Chat, here: Moment) -> Iterator[Record]:
    chat.just_said, sent = row.id, wording.typed(_text(row.content))
    typed = wording.typed(_text(row.display_content)) or sent
    is_command = bool(_OWN_COMMAND.match(typed))
    has_results = any(part.function_response for part in _parts(row.content))
    if has_results or not typed or "<state_snapshot>" in sent or (is_command and typed == sent):
        return
    chat.earlier_task, chat.task = chat.task, row.id
    yield from here.prompt(row.id, typed, "command" if is_command else "typed")


def _response(row: _Row, chat: _Chat, here: Moment) -> Iterator[Record]:
    if (tokens := row.tokens) and (tokens.input or tokens.output):
        cached, output = tokens.cached or 0, (tokens.output or 0) + (tokens.thoughts or 0)
        fresh = max(0, (tokens.input or 0) - cached) + (tokens.tool or 0)
        chat.request, model = row.id, row.model or fields.UNKNOWN_MODEL
        yield here.request(row.id, model, fresh, output, cached, reasoning=tokens.thoughts)
    yield here.in_folder()
    for position, call in enumerate(row.tool_calls or ()):
        key = f"{here.session}:{here.thread}:{call.id or f'{row.id}:{position}'}"
        action, subject = fields.describe(_TOOLS, call.name, call.args)
        yield from here.call(key, call.name, call.args, action, subject, chat.request)
        if call.name == "activate_skill" and subject:
            yield here.mark(key, "skill_used", subject)
        if call.status in ("success", "error", "cancelled"):
            yield _result(key, call, action == "shell")
    if chat.task:
        answer = _text(row.content)
        yield Progress(chat.task, here.at, answer, finished=bool(answer) and not row.tool_calls)


def _result(key: str, call: _Call, is_shell: bool) -> ToolResult:
    replies = (part.function_response for part in _parts(call.result))
    output = next((bytes(reply.response) for reply in replies if reply), b"")
    stable = output.partition(wording.PROCESS_ID.encode())[0].partition(b"<hook_context>")[0]
    is_error = call.status != "success" or bool(is_shell and _EXITED.search(output))
    at = jsonl.milliseconds(call.timestamp) if call.timestamp else None
    result = _WORDING.result(key, at, is_error, output, stable)
    if call.status == "cancelled" and result.outcome == "failed":
        result.outcome, result.error = "cancelled", ""
    return result


def _parts(content: _Content) -> list[_Part]:
    given = content if isinstance(content, list) else [content or ""]
    return [_Part(part) if isinstance(part, str) else part for part in given]


def _text(content: _Content) -> str:
    return "".join([part.text for part in _parts(content) if part.text and not part.thought])


_decode = msgspec.json.Decoder(_Row, strict=False).decode
_CHAT = jsonl.LineFormat(_Row, _Chat, _interpret)
