"""What one stored message means, in OpenCode's two generations of tables and in MiMo Code's.

A fork copies messages under new ids, and an upgrade copies them into new tables. Both keep the
time of creation, so keys are built on that.
"""

from collections.abc import Iterator
from typing import Any

from msgspec import Raw, Struct, field

from handrail_core.contracts.records import (
    Kind,
    Progress,
    Record,
    Request,
    Task,
    Visit,
    fingerprint,
)
from handrail_core.history import fields
from handrail_core.history.fields import NULL, Count, Milliseconds
from handrail_core.history.moment import Moment
from handrail_core.history.results import Wording

_PATH = "filePath file_path path"
_TOOLS: fields.Tools = {
    "bash": ("shell", "command"),
    "shell": ("shell", "command"),
    "exec_command": ("shell", "cmd command"),
    "read": ("read", _PATH),
    "edit": ("edit", _PATH),
    "multiedit": ("edit", _PATH),
    "write": ("edit", _PATH),
    "apply_patch": ("edit", ""),
    "patch": ("edit", ""),
    "grep": ("search", "pattern"),
    "glob": ("search", "pattern"),
    "list": ("search", "path"),
    "subagent": ("delegate", ""),
    "actor": ("delegate", ""),
    "skill": ("other", "name id"),
}
_WORDING = Wording(
    refused="The user (?:rejected permission|dismissed|declined)",
    denied="The user has specified a rule|Handrail (?:blocked|stopped)",
    cancelled="Tool execution (?:aborted|interrupted)",
    reason="with the following feedback: ",
)
_ENDINGS = ("stop", "length", "content-filter")


class _Cache(Struct, gc=False):
    read: Count = 0
    write: Count = 0


class _Tokens(Struct, gc=False):
    input: int | None = 0  # some providers' caching once drove this below zero
    output: int | None = 0
    reasoning: Count = None
    total: Count = None
    cache: _Cache | None = None


class _Outcome(Struct, gc=False):
    exit: Any = None


class _Time(Struct, gc=False):
    completed: Milliseconds | None = None
    end: Milliseconds | None = None


class _ToolState(Struct, gc=False):
    status: str = ""
    input: Raw = NULL
    output: Raw = NULL
    content: Raw = NULL
    error: Raw = NULL
    metadata: _Outcome | None = None
    time: _Time | None = None


class Part(Struct, gc=False):
    type: str = ""
    text: str | None = None
    synthetic: bool | None = None
    ignored: bool | None = None
    id: str | None = None
    call_id: str | None = field(default=None, name="callID")
    tool: str | None = None
    name: str | None = None
    state: _ToolState | None = None
    tokens: _Tokens | None = None
    time: _Time | None = None


class _Model(Struct, gc=False):
    id: str | None = None
    provider: str | None = field(default=None, name="providerID")
    variant: str | None = None


class _Path(Struct, gc=False):
    cwd: str | None = None


class Message(Struct, gc=False):
    role: str = ""
    model_id: str | None = field(default=None, name="modelID")
    provider: str | None = field(default=None, name="providerID")
    variant: str | None = None
    model: _Model | None = None
    tokens: _Tokens | None = None
    time: _Time | None = None
    path: _Path | str | None = None
    finish: str | None = None
    error: Any = None
    summary: Raw = NULL
    status: str | None = None
    outcome: str | None = None
    text: str | None = None
    content: list[Part] = []


class Place(Moment, kw_only=True):
    stem: str  # begins every key: the time, and what tells apart subagents started together


def prompt(message: Message, place: Place) -> tuple[Task, Visit] | None:
    typed = [part.text for part in message.content if _is_visible(part)]
    text = "\n".join(filter(None, [message.text, *typed])).strip()
    if message.role != "user" or place.thread or not text:
        return None
    opening = fingerprint(text.partition("\n")[0].encode())  # later parts may not be stored yet
    return place.prompt(f"{place.stem}:{opening}", text)


def activity(message: Message, place: Place) -> Iterator[Record]:
    match message.role:
        case "user" if any(part.type == "compaction" for part in message.content):
            yield place.mark(place.stem, "compaction")
        case "compaction":
            yield from _requests(message, place, "side")
            if message.status in (None, "completed"):
                yield place.mark(place.stem, "compaction")
        case "assistant" if message.summary == Raw(b"true"):
            yield from _requests(message, place, "side")
        case "assistant":
            yield from _response(message, place)
        case "idle" if place.task and not place.thread:
            if message.outcome == "interrupted":
                yield Progress(place.task, place.at, finished=True)
                yield place.mark(f"{place.task}:interrupted", "interruption")


def _response(message: Message, place: Place) -> Iterator[Record]:
    requests = list(_requests(message, place, "main"))
    if isinstance(message.path, _Path) and message.path.cwd:
        place.cwd = message.path.cwd
    yield place.in_folder()
    calls = []
    for position, part in enumerate(part for part in message.content if part.type == "tool"):
        if part.state and not _is_streaming(part.state, message):
            calls.append(f"{place.stem}:{position}:{part.call_id or part.id}")
            yield from _call(calls[-1], part, part.state, place)
    if requests:
        requests[-1].calls = tuple(calls)
    yield from requests
    if place.task and not place.thread:
        answer = "\n".join([part.text or "" for part in message.content if _is_visible(part)])
        ended = message.time.completed if message.time and not place.copied else None
        finished = message.finish in _ENDINGS or bool(message.error)
        yield Progress(place.task, ended or place.at, answer, finished)
        match message.error:
            case {"name": "MessageAbortedError"}:
                yield place.mark(f"{place.task}:interrupted", "interruption")


def _requests(message: Message, place: Place, kind: Kind) -> Iterator[Request]:
    """Early versions ran several steps in one message, and kept only the last one's usage on it."""
    model = message.model or _Model()
    name = message.model_id or model.id or ("" if kind == "side" else fields.UNKNOWN_MODEL)
    effort = message.variant or model.variant or "default"
    steps = [part.tokens for part in message.content if part.tokens]
    for tokens in steps or filter(None, [message.tokens]):
        cache = tokens.cache or _Cache()
        fresh, read, written = max(0, tokens.input or 0), cache.read or 0, cache.write or 0
        output = tokens.output or 0
        if tokens.total != fresh + read + written + output:  # if equal, reasoning is already in it
            output += tokens.reasoning or 0
        if fresh or output or read or written:
            yield place.request(
                f"{place.stem}:{fresh + read + written}",
                name,
                fresh,
                max(0, output),
                read,
                written,
                reasoning=tokens.reasoning,
                provider=message.provider or model.provider or "",
                effort="" if effort == "default" else effort,
                kind=kind,
            )


def _is_streaming(call: _ToolState, message: Message) -> bool:
    """Its arguments are still to come."""
    ended = message.time and message.time.completed
    return call.status in ("pending", "streaming") and not ended


def _call(key: str, part: Part, state: _ToolState, place: Place) -> Iterator[Record]:
    name = part.tool or part.name or ""
    action, subject = fields.describe(_TOOLS, name, state.input)
    if name == "task" and fields.argument(state.input, "subagent_type"):
        action = "delegate"  # in MiMo Code, `task` is a to-do list
    yield from place.call(key, name, state.input, action, subject)
    time = state.time or part.time or _Time()
    at = time.end or time.completed or None
    if state.status == "error":
        yield _WORDING.result(key, at, True, state.error)
    elif state.status == "completed":
        failed = bool(state.metadata and state.metadata.exit)
        yield _WORDING.result(key, at, failed, state.content if part.name else state.output)
        if name == "skill" and subject:
            yield place.mark(key, "skill_used", subject)


def _is_visible(part: Part) -> bool:
    return part.type == "text" and not (part.synthetic or part.ignored)
