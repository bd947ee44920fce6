"""Claude Code's transcripts: one line per content block, with subagents in files of their own."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from handrail_core.agents.claude_code import AGENT
from handrail_core.agents.claude_code.lines import (
    Arguments,
    Block,
    Line,
    Message,
    MessageUsage,
    Origin,
    Relay,
)
from handrail_core.contracts import records
from handrail_core.contracts.records import Progress, Record, Request, ToolCall, fingerprint
from handrail_core.history import places
from handrail_core.history.fields import tool_result
from handrail_core.history.found import Found
from handrail_core.history.jsonl import LineFormat, milliseconds

SUFFIXES = (".jsonl", ".jsonl.record")  # the second holds the calls that compact a conversation

_SHORTEST_UNIQUE_ID = 16
_CONVERSATION = {"assistant", "user", "attachment", "system"}
_MACHINE_TEXT = ("<local-command-", "<bash-", "<task-notification")
_COMMAND = re.compile(r"<command-name>/?([^<]*)<|<command-args>([^<]*)<")
_ACTIONS: dict[str, records.Action] = {
    "Bash": "shell",
    "PowerShell": "shell",
    "Read": "read",
    "Edit": "edit",
    "MultiEdit": "edit",
    "NotebookEdit": "edit",
    "Write": "edit",
    "Grep": "search",
    "Glob": "search",
    "Agent": "delegate",
    "Task": "delegate",
}
_decode_arguments = msgspec.json.Decoder(Arguments).decode


class State(msgspec.Struct, gc=False):
    session: str = ""
    task: str | None = None
    opened_at: int = 0  # the file's first time; in a fork, the copied rows are older
    cwd: int = 0  # its fingerprint


class _Place(msgspec.Struct, gc=False):
    session: str
    at: int
    thread: str  # empty in the main conversation
    task: str | None
    copied: bool
    cwd: str


def roots(home: Path, env: Mapping[str, str]) -> list[Path]:
    # Versions around 1.0.30 kept their transcripts under ~/.config.
    return [AGENT.folder(home, env) / "projects", home / ".config" / "claude" / "projects"]


def _interpret(line: Line, state: State, path: Path, found: Found) -> None:
    if not state.opened_at and isinstance(line.timestamp, str):
        state.opened_at = milliseconds(line.timestamp)
    if line.type == "progress":
        line = _mirrored(line)
    if line.type not in _CONVERSATION:
        if line.type or type(line.message) is not Message or not line.message.usage:
            return
        line.type = "assistant"  # a transcript that was cut down to its usage
    message, thread = line.message, (line.agent_id or "side") if line.is_sidechain else ""
    task = None if thread else state.task
    if (
        line.type == "user"
        and type(message) is Message
        and _results(message, task or thread, found)
    ):
        return
    if type(line.timestamp) is not str:
        raise ValueError(f"a row of type {line.type} has no time")
    at = milliseconds(line.timestamp)
    session = line.session_id or state.session or path.stem
    if session != state.session:
        state.session, headless = session, (line.entrypoint or "").startswith("sdk")
        found.add(records.SessionHeader(session, line.cwd or "", at, headless))
    place = _Place(state.session, at, thread, task, at < state.opened_at, line.cwd or "")
    if (thread or line.type == "assistant") and (
        cwd := fingerprint(place.cwd.encode())
    ) != state.cwd:
        state.cwd = cwd
        found.add(places.of_folder(session, at, task, place.cwd))
    if type(message) is not Message:
        found.extend(_event(line, place))
    elif line.type == "assistant":
        _response(line, message, place, found)
    elif line.type == "user" and not (thread or line.is_meta or line.is_compact_summary):
        found.extend(_prompt(line, message, place, state))


def _mirrored(line: Line) -> Line:
    """In early 2026 a parent repeated its subagents' rows, which may be all that is left."""
    relay = line.data
    if type(relay) is not Relay or type(relay.message) is not Line:
        return line
    inner = relay.message
    inner.is_sidechain, inner.agent_id = True, relay.agent_id
    inner.session_id, inner.cwd = line.session_id, line.cwd
    inner.timestamp = inner.timestamp or line.timestamp
    return inner


def _response(line: Line, message: Message, place: _Place, found: Found) -> None:
    if message.model == "<synthetic>":
        return
    key = message.id or line.request_id or line.uuid or str(place.at)
    if (usage := message.usage) is not None:
        if len(key) < _SHORTEST_UNIQUE_ID:  # one relay gives every response the same id
            prompt = (usage.input_tokens, usage.cache_read_input_tokens)
            key += f" {line.request_id or (*prompt, usage.cache_creation_input_tokens)}"
        request = _request(key, message.model, usage, place)
        request.final = bool(message.stop_reason)
        if line.effort is not None and isinstance(line.effort, str | int):
            request.effort = str(line.effort)
        if request.input or request.output or request.cache_read or request.cache_write:
            _count(request, found.requests)
        if usage.iterations:
            found.extend(_advice(key, usage.iterations, place))
    answer = ""
    if type(message.content) is list:
        for block in message.content:
            if block.type == "tool_use":
                _call(block, key, place, found)
            elif block.text:
                answer = f"{answer}\n{block.text}" if answer else block.text
    elif isinstance(message.content, str):
        answer = message.content
    if place.task:
        found.advance(place.task, place.at, answer, message.stop_reason == "end_turn")


def _count(new: Request, requests: list[Request]) -> None:
    """Each block repeats its response's usage. The archive would choose too, but slowly."""
    old = requests[-1] if requests else None
    if old and old.key == new.key and new.output >= old.output and new.final >= old.final:
        if old.at < new.at:
            new.at = old.at
        requests[-1] = new
    else:
        requests.append(new)


def _advice(key: str, iterations: list[MessageUsage], place: _Place) -> Iterator[Record]:
    """Requests to another model, which are outside the response's own counts."""
    for index, iteration in enumerate(iterations):
        if iteration.type == "advisor_message":
            yield _request(f"{key} {index}", iteration.model, iteration, place, "side")


def _request(
    key: str,
    model: str | None,
    usage: MessageUsage,
    place: _Place,
    kind: records.Kind | None = None,
) -> Request:
    tier = usage.speed if usage.speed == "fast" else usage.service_tier
    writes, details = usage.cache_creation, usage.output_tokens_details
    return Request(
        key,
        place.session,
        place.at,
        model or "",
        usage.input_tokens or 0,
        usage.output_tokens or 0,
        usage.cache_read_input_tokens or 0,
        usage.cache_creation_input_tokens or 0,
        0 if writes is None else writes.ephemeral_1h_input_tokens or 0,
        None if details is None else details.thinking_tokens,
        "anthropic",
        "",
        "" if tier is None or tier == "standard" else tier,
        kind or ("subagent" if place.thread else "main"),
        place.thread,
        place.task,
        True,
        place.copied,
    )


def _call(block: Block, request: str, place: _Place, found: Found) -> None:
    name = block.name or ""
    key = _call_key(block.id or request, place.task or place.thread)
    try:
        given = _decode_arguments(block.input)
    except ValueError:  # a model can send arguments that are no object
        given = Arguments()
    subject = given.command or given.file_path or given.notebook_path or given.pattern
    call = ToolCall(
        key,
        place.session,
        place.at,
        name,
        _ACTIONS.get(name, "other"),
        subject if isinstance(subject, str) else "",
        fingerprint(block.input),
        request,
        place.thread,
        place.task,
        place.copied,
    )
    found.calls.append(call)
    found.add(places.of_call(call, place.cwd, block.input))
    if name == "Skill" and isinstance(skill := given.skill or given.command, str):
        found.add(_mark(key, "skill_used", skill, place))


def _call_key(call: str, scope: str) -> str:
    """Behind a gateway, ids such as `call_1` recur in every task."""
    return call if len(call) >= _SHORTEST_UNIQUE_ID else f"{scope} {call}"


def _prompt(line: Line, message: Message, place: _Place, state: State) -> Iterator[Record]:
    blocks = message.content if isinstance(message.content, list) else []
    text = message.content if isinstance(message.content, str) else _text(blocks)
    key, start = line.uuid or f"{place.at} {len(text)}", text.lstrip()[:30]
    if start.startswith("[Request interrupted"):
        yield _mark(key, "interruption", "", place)
    elif start.startswith("<command-") and not line.turn_origin:
        state.task = None  # what follows is no longer the last prompt's work
    elif _is_human(line) and not start.startswith(_MACHINE_TEXT) and (text or blocks):
        state.task = key
        if start.startswith("<command-"):
            name, arguments = map("".join, zip(("", ""), *_COMMAND.findall(text), strict=True))
            text = f"/{name} {arguments}".strip()
            yield _mark(key, "skill_used", name, msgspec.structs.replace(place, task=key))
        yield (task := records.Task(key, place.session, place.at, text, place.copied))
        yield places.of_task(task, place.cwd)


def _is_human(line: Line) -> bool:
    if line.turn_origin:
        return line.turn_origin in ("human", "sdk")
    return not isinstance(line.origin, Origin) or line.origin.kind in (None, "human")


def _text(blocks: list[Block]) -> str:
    """An editor adds the open file and reminders as blocks of their own, which nobody typed."""
    texts = (block.text for block in blocks if block.type == "text" and block.text)
    return "\n".join(text for text in texts if not text.startswith(("<ide_", "<system-reminder>")))


def _results(message: Message, scope: str, found: Found) -> bool:
    """Whether the message held any."""
    held = False
    for block in message.content if type(message.content) is list else ():
        if block.type == "tool_result":
            key, held = _call_key(block.tool_use_id or "", scope), True
            found.results[key] = tool_result(key, block.is_error is True, block.content)
    return held


def _event(line: Line, place: _Place) -> Iterator[Record]:
    key = line.uuid or str(place.at)
    if line.subtype == "compact_boundary":
        yield _mark(key, "compaction", "", place)
    elif line.subtype == "turn_duration" and place.task:
        yield Progress(place.task, place.at, finished=True)
    elif (attachment := line.attachment) is None:
        return
    elif (call := attachment.came) and call.usage:
        yield _request(call.request_id or key, call.model, call.usage, place, "side")
    elif attachment.type == "skill_listing" and not place.thread:
        for name in _strings(attachment.names):
            yield _mark(f"{key} {name}", "skill_listed", name, place)
    elif attachment.type == "deferred_tools_delta" and not place.thread:
        tools = (name for name in _strings(attachment.added_names) if name.startswith("mcp__"))
        for server in {name.split("__")[1] for name in tools}:
            yield _mark(f"{key} {server}", "mcp_listed", server, place)


def _strings(value: Any) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def _mark(key: str, kind: records.MarkKind, name: str, place: _Place) -> records.Mark:
    return records.Mark(
        key, place.session, place.at, kind, name, place.thread, place.task, place.copied
    )


read = LineFormat(Line, State, _interpret).read
