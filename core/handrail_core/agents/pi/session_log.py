"""What a session file means. oh-my-pi descends from Pi, and one reading serves both."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import Struct

from handrail_core.agents.pi.entries import Block, Entry, EntryUsage, Message
from handrail_core.contracts.records import (
    Kind,
    Mark,
    Progress,
    Record,
    Request,
    SessionHeader,
)
from handrail_core.history import fields
from handrail_core.history.jsonl import LineFormat, milliseconds
from handrail_core.history.moment import Moment
from handrail_core.history.results import Wording
from handrail_core.privacy.scrub import scrub_folder

_TOOLS: fields.Tools = {
    "bash": ("shell", "command"),
    "powershell": ("shell", "command"),
    "read": ("read", "path"),
    "edit": ("edit", "path"),
    "write": ("edit", "path"),
    "grep": ("search", "pattern"),
    "find": ("search", "pattern"),
    "glob": ("search", "pattern path"),
    "ls": ("search", "path"),
    "task": ("delegate", ""),
    "subagent": ("delegate", ""),
}
_WORDING = Wording(
    refused="Tool call (?:denied|rejected) by user",
    denied="Tool execution was blocked|Tool call denied by extension|Handrail (?:blocked|stopped)",
    cancelled="Operation aborted|Skipped due to|Tool execution was aborted",
    cut_short=r"Command (?:aborted|cancelled)\]?",
    reason=r"\\nReason: ",
)
_SESSION_NAME = re.compile(r"(\d{4}-\d\d-\d\d)T(\d\d)-(\d\d)-(\d\d)-(\d{3})Z_.+")
_PATCHED_FILE = re.compile(r"\[([^]#\n]+)#")
_SKILL_ADDRESS = re.compile(r"skill://([^/:?#]+)")
_INVOKED_SKILL = re.compile(r'<skill name="([^"]+)"')
_LISTED_SKILL = re.compile(r"<name>([^<]+)</name>")
_FAMILIES = {"openai-codex": "openai", "google-vertex": "google"}
_OLD_TIERS = {"openai-only": {"openai": "priority"}, "claude-only": {"anthropic": "priority"}}

_blocks = msgspec.json.Decoder(list[Block] | str | None).decode


class _Reading(Struct, gc=False):
    session: str = ""
    forked_at: int = 0  # entries before this were copied from another session
    kind: Kind = "main"
    thread: str = ""
    task: str | None = None
    cwd: str = ""
    provider: str = ""
    model: str = fields.UNKNOWN_MODEL
    effort: str = ""
    tiers: dict[str, str | None] = {}
    caller: str = ""  # the latest response that called tools
    skills: dict[str, str] = {}  # by call: reads that count as a use once they succeed

    def moment(self, entry: Entry) -> Moment:
        at = milliseconds(entry.timestamp)
        return Moment(self.session, at, self.cwd, self.thread, self.task, at < self.forked_at)


def _interpret(entry: Entry, state: _Reading, path: Path) -> Iterator[Record]:
    if not state.session:
        _locate(path, state)
    if type(message := entry.message) is not Message:
        yield from _other(entry, state)
        return
    match message.role:
        case "toolResult":
            yield from _result(entry, message, state)
        case "assistant":
            yield from _response(entry, message, state)
        case "user" if message.attribution != "agent" and not (message.synthetic or state.thread):
            yield from _prompt(entry, message, state)
        case "system" if not state.thread:
            yield from _listed_skills(entry, message, state)


def _locate(path: Path, state: _Reading) -> None:
    """Subagents and advisors log into a folder that is named after their session's file."""
    state.session = path.name.partition(".")[0].rpartition("_")[2] or path.name
    *folders, name = path.parts
    start = len(folders) - folders[::-1].index("sessions") if "sessions" in folders else 0
    for depth, folder in enumerate(folders[start:], start + 1):
        named = _SESSION_NAME.fullmatch(folder)
        if named or (depth == len(folders) and os.path.isfile(f"{os.path.dirname(path)}.jsonl")):
            if named:  # a fork copies this folder too
                state.forked_at = milliseconds("{}T{}:{}:{}.{}Z".format(*named.groups()))
            state.session = folder.rpartition("_")[2]
            state.thread = "/".join(path.parts[depth:]).partition(".jsonl")[0]
            state.kind = "side" if name.startswith("__advisor") else "subagent"
            return


def _other(entry: Entry, state: _Reading) -> Iterator[Record]:
    match entry.type:
        case "session":
            yield (session := _header(entry, state))
            if state.thread:
                yield Moment(session.key, session.at, state.cwd).in_folder()
        case "model_change" if entry.model_id:
            state.provider, state.model = entry.provider or "", entry.model_id
        case "model_change" if entry.model:
            state.provider, _, state.model = entry.model.partition("/")
        case "thinking_level_change":
            state.effort = entry.thinking_level or "off"
        case "service_tier_change":
            state.tiers = _tiers(entry.service_tier)
        case "compaction":
            yield state.moment(entry).mark(entry.key(), "compaction")
        case "custom_message" if entry.custom_type == "skill-prompt":
            if skill := fields.argument(entry.details, "name"):
                yield state.moment(entry).mark(entry.key(), "skill_used", skill)
    if entry.usage and (request := _side_request(entry, entry.usage, state)):
        yield request


def _header(entry: Entry, state: _Reading) -> SessionHeader:
    at = milliseconds(entry.timestamp)
    state.effort, state.cwd = entry.thinking_level or "", scrub_folder(entry.cwd or "")
    if not state.thread:
        state.session = entry.id or state.session
        state.forked_at = at if entry.parent_session or entry.branched_from else 0
    return SessionHeader(state.session, entry.cwd or "", max(at, state.forked_at))


def _tiers(logged: dict[str, str | None] | str | None) -> dict[str, str | None]:
    if not isinstance(logged, str):
        return logged or {}
    families = ("openai", "anthropic", "google") if logged == "priority" else ("openai",)
    return dict(_OLD_TIERS.get(logged) or dict.fromkeys(families, logged))


def _tier(message: Message, state: _Reading) -> str:
    """The tier that served it. Where that is not logged, the one asked for, if it is honoured."""
    family = _FAMILIES.get(state.provider, state.provider)
    if family == "openrouter" and not state.model.startswith("anthropic/"):
        family = state.model.partition("/")[0]
    tier = message.service_tier or state.tiers.get(family)
    if tier == "priority" and "priority" not in (message.disabled_features or ()):
        return "fast" if family == "anthropic" else "priority"
    if tier == "ultrafast" and family == "openai":
        return tier
    return "flex" if tier == "flex" and family != "anthropic" else ""


def _prompt(entry: Entry, message: Message, state: _Reading) -> Iterator[Record]:
    here, text = state.moment(entry), fields.text_of(message.content)
    state.task = here.task = entry.key()
    if invoked := _INVOKED_SKILL.match(text):
        text = f"/skill:{invoked[1]} {text.rpartition('</skill>')[2].strip()}".strip()
        yield here.mark(state.task, "skill_used", invoked[1])
    yield from here.prompt(state.task, text, "command" if invoked else "typed")


def _response(entry: Entry, message: Message, state: _Reading) -> Iterator[Record]:
    key, here = entry.key(), state.moment(entry)
    state.provider, state.model = message.provider or "", message.model or state.model
    request = message.usage and message.usage.request(key, state.model, here, kind=state.kind)
    if request:
        request.provider, request.tier = state.provider, _tier(message, state)
        request.effort = message.thinking_level or state.effort
        yield request
    content, answer = _blocks(message.content), ""
    for block in content if isinstance(content, list) else [Block("text", content)]:
        if block.type == "toolCall":
            state.caller = key
            yield from _call(block, key if request else None, state, here)
        elif block.text:
            answer = f"{answer}\n{block.text}" if answer else block.text
    if state.task:
        yield Progress(state.task, here.at, answer, message.stop_reason in ("stop", "aborted"))
        if message.stop_reason == "aborted":
            yield here.mark(key, "interruption")


def _call(block: Block, request: str | None, state: _Reading, here: Moment) -> Iterator[Record]:
    key, name = f"{state.caller}:{block.id}", block.name or ""
    action, subject = fields.describe(_TOOLS, name, block.arguments)
    if action == "read":
        address = _SKILL_ADDRESS.fullmatch(subject)
        if skill := address[1] if address else fields.skill_in(subject):
            state.skills[key] = skill
    elif action == "edit" and not subject:
        patched = _PATCHED_FILE.match(fields.argument(block.arguments, "input"))
        subject = patched[1] if patched else ""
    yield from here.call(key, name, block.arguments, action, subject, request)


def _result(entry: Entry, message: Message, state: _Reading) -> Iterator[Record]:
    call, output = f"{state.caller}:{message.tool_call_id}", bytes(message.content)
    timed = output.rfind(rb"\nWall time: ", -200)
    stable = output[:timed] if timed > 0 else b""
    at = milliseconds(entry.timestamp) if entry.timestamp else None
    yield _WORDING.result(call, at, message.is_error is True, output, stable)
    if (skill := state.skills.pop(call, "")) and not message.is_error:
        yield state.moment(entry).mark(entry.key(), "skill_used", skill)
    # A tool's own model calls are counted here, unless it says that they have a session file.
    request = message.usage and _side_request(entry, message.usage, state)
    if request and b'"sessionFile"' not in bytes(message.details):
        request.provider = message.provider or ""
        request.model = message.model or fields.UNKNOWN_MODEL
        yield request


def _listed_skills(entry: Entry, message: Message, state: _Reading) -> Iterator[Record]:
    at = milliseconds(entry.timestamp)
    for name in _LISTED_SKILL.findall(fields.argument(message.sections, "skills")):
        key = f"{state.session}:listed/{name}"
        yield Mark(key, state.session, max(at, state.forked_at), "skill_listed", name)


def _side_request(entry: Entry, usage: EntryUsage, state: _Reading) -> Request | None:
    provider, model = entry.provider or state.provider, entry.model or state.model
    return usage.request(entry.key(), model, state.moment(entry), provider=provider, kind="side")


SESSION = LineFormat(Entry, _Reading, _interpret)
