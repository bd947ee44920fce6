"""Claude Code's transcripts: one line per content block, with subagents in files of their own."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from handrail_core.agents.claude_code import AGENT, limits, prompts
from handrail_core.agents.claude_code.lines import Block, Line, Message, MessageUsage, Relay, State
from handrail_core.contracts import records
from handrail_core.contracts.events import SIGNATURE_SHARE
from handrail_core.contracts.records import Progress, Record, Request, fingerprint
from handrail_core.history import fields
from handrail_core.history.found import Found
from handrail_core.history.jsonl import LineFormat, milliseconds
from handrail_core.history.moment import Moment
from handrail_core.history.reader import Bookmark
from handrail_core.history.results import Wording
from handrail_core.privacy.scrub import scrub_folder

SUFFIXES = (".jsonl", ".jsonl.record")  # the second holds the calls that compact a conversation

_SHORTEST_UNIQUE_ID = 16
_CONVERSATION = {"assistant", "user", "attachment", "system"}
_DESKTOP = "local-agent-mode-sessions"
_LISTED_SKILL = re.compile(r"^- (\S+?)(?:: .*|$)", re.MULTILINE)
_OUTSIDE_THE_COUNTS = ("advisor_message", "compaction")  # of a response's iterations
_WORDING = Wording(
    refused=r"The user doesn't want to proceed|User rejected|\[Tool call refused by user",
    denied=r"Permission (?:to use|for this (?:action|tool use))|Claude requested permissions to"
    r"|PreToolUse:\S+ hook|Hook PreToolUse:|\w+ operation blocked by hook",
    cancelled=r"The user doesn't want to take this action|Sibling tool call|Cancelled: "
    r"|Streaming fallback|Interrupted by user|\[Request interrupted|\[Tool call ",
    cut_short=r"\[Request interrupted by user[ a-z]*\]|aborted before completion</error>",
    reason=r"the user said:\\n(?!The user wants to clarify)",
)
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


def roots(home: Path, env: Mapping[str, str]) -> list[Path]:
    # Versions around 1.0.30 kept their transcripts under ~/.config.
    own = [AGENT.folder(home, env) / "projects", home / ".config" / "claude" / "projects"]
    applications = [
        home / "Library" / "Application Support",
        Path(env.get("APPDATA") or home / "AppData" / "Roaming"),
        *home.glob("AppData/Local/Packages/Claude_*/LocalCache/Roaming"),  # from the Store
        Path(env.get("XDG_CONFIG_HOME") or home / ".config"),
    ]
    return own + [folder / "Claude" / _DESKTOP for folder in applications]


def read(path: Path, bookmark: Bookmark) -> Iterator[Found]:
    """Beside its transcripts, Claude Desktop keeps the user's files and an audit that repeats."""
    _, desktop, inside = path.as_posix().partition(f"/{_DESKTOP}/")
    if path.name == "audit.jsonl" or (desktop and "/.claude/projects/" not in f"/{inside}"):
        return iter([])
    return _TRANSCRIPT.read(path, bookmark)


def _interpret(line: Line, state: State, path: Path) -> Iterator[Record]:
    if not state.opened_at and isinstance(line.timestamp, str):
        state.opened_at = milliseconds(line.timestamp)
    if line.type == "progress":
        line = _mirrored(line)
    if line.permission_mode and line.permission_mode.isalpha():
        state.mode = line.permission_mode
    if line.type not in _CONVERSATION:
        if line.type or type(line.message) is not Message or not line.message.usage:
            yield from _aside(line, state)
            return
        line.type = "assistant"  # a transcript that was cut down to its usage
    message, thread = line.message, (line.agent_id or "side") if line.is_sidechain else ""
    task = None if thread else state.task
    if line.type == "user" and (results := _results(line, task or thread)):
        yield from results
        return
    if type(line.timestamp) is not str:
        raise ValueError(f"a row of type {line.type} has no time")
    at = milliseconds(line.timestamp)
    session, cwd = line.session_id or state.session or path.stem, line.cwd or ""
    if session != state.session or state.checkout:
        headless = (line.entrypoint or "").startswith("sdk")
        yield records.SessionHeader(session, cwd, at, headless, checkout=state.checkout)
        state.session, state.checkout = session, ""
    branch = "" if line.git_branch == "HEAD" else line.git_branch or ""
    here = Moment(session, at, cwd, thread, task, at < state.opened_at, branch, state.mode)
    if (thread or line.type == "assistant") and (folder := fingerprint(cwd.encode())) != state.cwd:
        state.cwd = folder
        yield here.in_folder()
    if type(message) is not Message:
        yield from _event(line, here, state)
    elif line.type == "assistant":
        yield from _response(line, message, here, state)
    elif line.type == "user" and not (thread or line.is_compact_summary):
        yield from prompts.of_user(line, message, here, state)


def _aside(line: Line, state: State) -> Iterator[Record]:
    """Rows about the session as a whole. They are written again from time to time."""
    if line.type == "worktree-state":
        state.checkout = scrub_folder(fields.argument(line.worktree_session, "originalCwd"))
    elif line.type == "pr-link" and line.pr_url and isinstance(line.timestamp, str):
        session = line.session_id or state.session
        here = Moment(session, milliseconds(line.timestamp))
        yield here.mark(f"{session} {line.pr_url}", "pull_request", line.pr_url)


def _mirrored(line: Line) -> Line:
    """In early 2026 a parent repeated its subagents' rows, which may be all that is left."""
    relay = line.data
    if type(relay) is not Relay or type(relay.message) is not Line:
        return line
    inner = relay.message
    inner.is_sidechain, inner.agent_id = True, relay.agent_id
    inner.session_id, inner.cwd = line.session_id, line.cwd
    inner.timestamp = inner.timestamp or line.timestamp
    inner.git_branch = inner.git_branch or line.git_branch
    return inner


def _response(line: Line, message: Message, here: Moment, state: State) -> Iterator[Record]:
    if message.model == "<synthetic>":
        blocks = message.content if type(message.content) is list else []
        yield from limits.hit(line.quota_limits, "".join(one.text or "" for one in blocks), here.at)
        return
    if state.command and not here.thread:
        yield from prompts.answered(state.command, here, state)
    key = message.id or line.request_id or line.uuid or str(here.at)
    if (usage := message.usage) is not None:
        if len(key) < _SHORTEST_UNIQUE_ID:  # one relay gives every response the same id
            prompt = (usage.input_tokens, usage.cache_read_input_tokens)
            key += f" {line.request_id or (*prompt, usage.cache_creation_input_tokens)}"
        request = _request(key, message.model, usage, here)
        request.final, request.thought = bool(message.stop_reason), _thought(message)
        if line.effort is not None and isinstance(line.effort, str | int):
            request.effort = str(line.effort)
        if request.input or request.output or request.cache_read or request.cache_write:
            yield request
        for index, iteration in enumerate(usage.iterations or ()):
            if iteration.type in _OUTSIDE_THE_COUNTS:
                yield _iteration(f"{key} {index}", iteration, request, here)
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
        for task in (here.task, *state.joined):
            yield Progress(task, here.at, answer, message.stop_reason == "end_turn")


def _thought(message: Message) -> int:
    size = 0
    for block in message.content if type(message.content) is list else ():
        if block.type == "thinking":
            size += max(len(block.thinking), round(len(block.signature) * SIGNATURE_SHARE))
    return size


def _iteration(key: str, usage: MessageUsage, response: Request, here: Moment) -> Request:
    """An advisor is another model. A compaction runs as its response does."""
    request = _request(key, usage.model, usage, here, "side")
    request.region = request.region or response.region
    if usage.type == "compaction":
        request.model, request.tier = request.model or response.model, response.tier
    return request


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
        region="us" if usage.inference_geo == "us" else "",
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


def _results(line: Line, scope: str) -> list[records.ToolResult]:
    if type(message := line.message) is not Message or type(message.content) is not list:
        return []
    at = milliseconds(line.timestamp) if type(line.timestamp) is str else None
    return [
        _WORDING.result(
            _call_key(block.tool_use_id or "", scope), at, block.is_error is True, block.content
        )
        for block in message.content
        if block.type == "tool_result"
    ]


def _event(line: Line, here: Moment, state: State) -> Iterator[Record]:
    key = line.uuid or str(here.at)
    if line.subtype == "compact_boundary":
        yield here.mark(key, "compaction")
    elif line.subtype == "turn_duration" and here.task:
        yield from (Progress(task, here.at, finished=True) for task in (here.task, *state.joined))
    elif line.subtype == "local_command" and state.command:
        state.command.is_local = True
    elif (attachment := line.attachment) is None:
        return
    elif (call := attachment.came) and call.usage:
        yield _request(call.request_id or key, call.model, call.usage, here, "side")
    elif here.thread:
        return
    elif attachment.type == "queued_command":
        yield from prompts.queued(line, attachment, here, state)
    elif attachment.type == "skill_listing":
        entries = _LISTED_SKILL.finditer(fields.text_of(attachment.content))
        sizes = {entry[1]: len(entry[0]) for entry in entries}
        for name in _strings(attachment.names) or sizes:  # names are logged from 2.1.150
            yield here.mark(f"{key} {name}", "skill_listed", name, sizes.get(name, 0))
    elif attachment.type == "deferred_tools_delta":
        tools = [name for name in _strings(attachment.added_names) if name.startswith("mcp__")]
        for server in {name.split("__")[1] for name in tools}:
            size = sum(len(name) for name in tools if name.startswith(f"mcp__{server}__"))
            yield here.mark(f"{key} {server}", "mcp_listed", server, size)


def _strings(value: Any) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


_TRANSCRIPT = LineFormat(Line, State, _interpret)
