"""Claude Code's transcripts: one line per content block, with subagents in files of their own."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from handrail_core.agents.claude_code import AGENT
from handrail_core.agents.claude_code.lines import Block, Line, Message, MessageUsage, Origin, Relay
from handrail_core.contracts import records
from handrail_core.contracts.records import Progress, Record, Request, fingerprint
from handrail_core.history import fields
from handrail_core.history.jsonl import LineFormat, milliseconds
from handrail_core.history.moment import Moment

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


class State(msgspec.Struct, gc=False):
    session: str = ""
    task: str | None = None
    opened_at: int = 0  # the file's first time; in a fork, the copied rows are older
    cwd: int = 0  # its fingerprint


def roots(home: Path, env: Mapping[str, str]) -> list[Path]:
    # Versions around 1.0.30 kept their transcripts under ~/.config.
    return [AGENT.folder(home, env) / "projects", home / ".config" / "claude" / "projects"]


def _interpret(line: Line, state: State, path: Path) -> Iterator[Record]:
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
    if line.type == "user" and (results := _results(message, task or thread)):
        yield from results
        return
    if type(line.timestamp) is not str:
        raise ValueError(f"a row of type {line.type} has no time")
    at = milliseconds(line.timestamp)
    session = line.session_id or state.session or path.stem
    if session != state.session:
        state.session, headless = session, (line.entrypoint or "").startswith("sdk")
        yield records.SessionHeader(session, line.cwd or "", at, headless)
    here = Moment(session, at, line.cwd or "", thread, task, at < state.opened_at)
    if (thread or line.type == "assistant") and (
        cwd := fingerprint(here.cwd.encode())
    ) != state.cwd:
        state.cwd = cwd
        yield here.in_folder()
    if type(message) is not Message:
        yield from _event(line, here)
    elif line.type == "assistant":
        yield from _response(line, message, here)
    elif line.type == "user" and not (thread or line.is_meta or line.is_compact_summary):
        yield from _prompt(line, message, here, state)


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


def _response(line: Line, message: Message, here: Moment) -> Iterator[Record]:
    if message.model == "<synthetic>":
        return
    key = message.id or line.request_id or line.uuid or str(here.at)
    if (usage := message.usage) is not None:
        if len(key) < _SHORTEST_UNIQUE_ID:  # one relay gives every response the same id
            prompt = (usage.input_tokens, usage.cache_read_input_tokens)
            key += f" {line.request_id or (*prompt, usage.cache_creation_input_tokens)}"
        request = _request(key, message.model, usage, here)
        request.final = bool(message.stop_reason)
        if line.effort is not None and isinstance(line.effort, str | int):
            request.effort = str(line.effort)
        if request.input or request.output or request.cache_read or request.cache_write:
            yield request
        for index, iteration in enumerate(usage.iterations or ()):
            if iteration.type == "advisor_message":  # to another model, outside the counts above
                yield _request(f"{key} {index}", iteration.model, iteration, here, "side")
    answer = ""
    if type(message.content) is list:
        for block in message.content:
            if block.type == "tool_use":
                yield from _call(block, key, here)
            elif block.text:
                answer = f"{answer}\n{block.text}" if answer else block.text
    elif isinstance(message.content, str):
        answer = message.content
    if here.task:
        yield Progress(here.task, here.at, answer, message.stop_reason == "end_turn")


def _request(
    key: str, model: str | None, usage: MessageUsage, here: Moment, kind: records.Kind = "main"
) -> Request:
    tier = usage.speed if usage.speed == "fast" else usage.service_tier
    writes, details = usage.cache_creation, usage.output_tokens_details
    return here.request(
        key,
        model or "",
        usage.input_tokens or 0,
        usage.output_tokens or 0,
        usage.cache_read_input_tokens or 0,
        usage.cache_creation_input_tokens or 0,
        0 if writes is None else writes.ephemeral_1h_input_tokens or 0,
        reasoning=None if details is None else details.thinking_tokens,
        provider="anthropic",
        tier="" if tier is None or tier == "standard" else tier,
        kind=kind,
    )


def _call(block: Block, request: str, here: Moment) -> Iterator[Record]:
    name = block.name or ""
    key = _call_key(block.id or request, here.task or here.thread)
    subject = fields.argument(block.input, "command file_path notebook_path pattern")
    yield from here.call(key, name, block.input, _ACTIONS.get(name, "other"), subject, request)
    if name == "Skill" and (skill := fields.argument(block.input, "skill command")):
        yield here.mark(key, "skill_used", skill)


def _call_key(call: str, scope: str) -> str:
    """Behind a gateway, ids such as `call_1` recur in every task."""
    return call if len(call) >= _SHORTEST_UNIQUE_ID else f"{scope} {call}"


def _prompt(line: Line, message: Message, here: Moment, state: State) -> Iterator[Record]:
    blocks = message.content if isinstance(message.content, list) else []
    text = message.content if isinstance(message.content, str) else _text(blocks)
    key, start = line.uuid or f"{here.at} {len(text)}", text.lstrip()[:30]
    if start.startswith("[Request interrupted"):
        yield here.mark(key, "interruption")
    elif start.startswith("<command-") and not line.turn_origin:
        state.task = None  # what follows is no longer the last prompt's work
    elif _is_human(line) and not start.startswith(_MACHINE_TEXT) and (text or blocks):
        state.task = here.task = key
        if start.startswith("<command-"):
            name, arguments = map("".join, zip(("", ""), *_COMMAND.findall(text), strict=True))
            text = f"/{name} {arguments}".strip()
            yield here.mark(key, "skill_used", name)
        yield from here.prompt(key, text)


def _is_human(line: Line) -> bool:
    if line.turn_origin:
        return line.turn_origin in ("human", "sdk")
    return not isinstance(line.origin, Origin) or line.origin.kind in (None, "human")


def _text(blocks: list[Block]) -> str:
    """An editor adds the open file and reminders as blocks of their own, which nobody typed."""
    texts = (block.text for block in blocks if block.type == "text" and block.text)
    return "\n".join(text for text in texts if not text.startswith(("<ide_", "<system-reminder>")))


def _results(message: Message | str | None, scope: str) -> list[records.ToolResult]:
    if type(message) is not Message or type(message.content) is not list:
        return []
    return [
        fields.tool_result(
            _call_key(block.tool_use_id or "", scope), block.is_error is True, block.content
        )
        for block in message.content
        if block.type == "tool_result"
    ]


def _event(line: Line, here: Moment) -> Iterator[Record]:
    key = line.uuid or str(here.at)
    if line.subtype == "compact_boundary":
        yield here.mark(key, "compaction")
    elif line.subtype == "turn_duration" and here.task:
        yield Progress(here.task, here.at, finished=True)
    elif (attachment := line.attachment) is None:
        return
    elif (call := attachment.came) and call.usage:
        yield _request(call.request_id or key, call.model, call.usage, here, "side")
    elif attachment.type == "skill_listing" and not here.thread:
        for name in _strings(attachment.names):
            yield here.mark(f"{key} {name}", "skill_listed", name)
    elif attachment.type == "deferred_tools_delta" and not here.thread:
        tools = (name for name in _strings(attachment.added_names) if name.startswith("mcp__"))
        for server in {name.split("__")[1] for name in tools}:
            yield here.mark(f"{key} {server}", "mcp_listed", server)


def _strings(value: Any) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


read = LineFormat(Line, State, _interpret).read
