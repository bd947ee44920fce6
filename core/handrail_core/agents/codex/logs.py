"""Codex's rollouts, from September 2025 on. Earlier ones hold neither usage nor times."""

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

import msgspec
from msgspec import Struct

from handrail_core.agents.codex import AGENT, tool_log, usage
from handrail_core.agents.codex.rollout import Line, Payload, Thread
from handrail_core.contracts.records import Mark, Progress, Record, SessionHeader, fingerprint
from handrail_core.history.fields import NULL, argument, text_of
from handrail_core.history.jsonl import LineFormat, milliseconds
from handrail_core.history.moment import Moment
from handrail_core.privacy.scrub import scrub, scrub_folder

SUFFIXES = (".jsonl", ".jsonl.zst")

_TIER_NAMES = {"fast": "priority", "default": "", "auto": "", "standard": ""}
_INJECTED = ("<environment_context>", "<user_instructions>")
_TEMPLATES = ("Generate a file named AGENTS.md that serves",)  # what /init sends
_INVOKED_SKILL = re.compile(r"<skill>\s*<name>([^<]+)</name>")
_LISTED_SKILL = re.compile(r"^- (\S+?):? (?:.* )?\(file: .*", re.MULTILINE)


class _Settings(Struct, gc=False):
    model: str | None = None
    model_provider_id: str | None = None
    reasoning_effort: str | None = None
    service_tier: str | None = None
    approval_policy: object = None


def roots(home: Path, env: Mapping[str, str]) -> list[Path]:
    folder = AGENT.folder(home, env)
    return [folder / "sessions", folder / "archived_sessions"]


def _interpret(line: Line, thread: Thread, path: Path) -> Iterator[Record]:
    payload = line.payload
    if payload is None:
        return
    if not thread.session:  # stands in, should the first line be damaged
        thread.session = thread.family = path.name.partition(".")[0][-36:]
    kind = payload.type or line.type
    if kind == "item_completed" and payload.item:
        kind = payload.item.type
    if kind == "message" and payload.role == "assistant":  # its text is logged as an event too
        thread.inherits_total = False
    elif handle := _HANDLERS.get(kind):
        yield from handle(payload, thread, milliseconds(line.timestamp))
    elif kind == "thread_settings_applied":
        yield from _settings(payload, thread)
    elif kind[-12:] == "_call_output":
        yield from tool_log.result(payload, thread, milliseconds(line.timestamp))


def _session(payload: Payload, thread: Thread, at: int) -> Iterator[Record]:
    own = str(payload.id or thread.session)
    if own == (thread.id or own):
        thread.branch = scrub(argument(payload.git, "branch")) or thread.branch
    if thread.id:
        # The replayed lines of each ancestor in turn come before anything else.
        if own != thread.id and not thread.seen and not thread.turn:
            thread.family, thread.forked = payload.forked_from_id or own, True
        return
    thread.id, thread.session, thread.family = own, own, payload.forked_from_id or own
    thread.inherits_total = bool(payload.history_base)
    thread.is_named, thread.opening_until = bool(payload.id), at
    thread.forked, thread.replayed_until = bool(payload.forked_from_id), at
    thread.provider, thread.cwd = payload.model_provider or "", scrub_folder(payload.cwd or "")
    if (parent := _parent(payload)) is not None:
        thread.session, thread.subagent = parent or own, own
        yield Moment(thread.session, at, thread.cwd).in_folder()
    thread.headless = payload.source == "exec" or payload.originator == "codex_exec"
    remote = "" if thread.subagent else argument(payload.git, "repository_url")
    yield SessionHeader(thread.session, payload.cwd or "", at, thread.headless, remote)


def _parent(payload: Payload) -> str | None:
    """None for a top-level thread, and empty for a subagent that does not name its parent."""
    spawner: object = None
    match payload.source:
        case {"subagent": {"thread_spawn": {"parent_thread_id": spawner}}}:
            pass
        case {"subagent": _} | {"internal": _}:
            pass
        case _ if payload.thread_source != "subagent":
            return None
    root = payload.session_id if payload.session_id != payload.id else None
    return str(root or payload.parent_thread_id or spawner or payload.forked_from_id or "")


def _turn(payload: Payload, thread: Thread, at: int) -> Iterator[Record]:
    thread.enter(payload.turn_id)
    thread.mode = _mode(payload.approval_policy) or thread.mode
    if payload.cwd:
        thread.cwd = scrub_folder(payload.cwd)
        if thread.task:  # some versions log this after the prompt
            yield Moment(thread.session, at, thread.cwd, task=thread.task).in_folder()
    if payload.model:
        thread.effort = payload.effort or ""
        yield from usage.name_model(payload.model, thread)
    if payload.service_tier:
        thread.tier = _tier(payload.service_tier)


def _settings(payload: Payload, thread: Thread) -> Iterator[Record]:
    settings = msgspec.json.decode(payload.thread_settings, type=_Settings)
    thread.provider = settings.model_provider_id or thread.provider
    thread.effort = settings.reasoning_effort or thread.effort
    thread.tier = _tier(settings.service_tier or "")
    thread.mode = _mode(settings.approval_policy) or thread.mode
    if settings.model:
        yield from usage.name_model(settings.model, thread)


def _tier(logged: str) -> str:
    return _TIER_NAMES.get(logged.lower(), logged.lower())


def _mode(policy: object) -> str:
    """A name, or an object whose one key is the name."""
    name = next(iter(policy), "") if isinstance(policy, dict) else policy
    return name if isinstance(name, str) else ""


def _prompt_item(payload: Payload, thread: Thread, at: int) -> Iterator[Record]:
    thread.enter(payload.turn_id)
    return _task(text_of(payload.item.content if payload.item else NULL), "item", thread, at)


def _prompt(payload: Payload, thread: Thread, at: int) -> Iterator[Record]:
    return _task(text_of(payload.message), "event", thread, at)


def _task(text: str, form: str, thread: Thread, at: int) -> Iterator[Record]:
    if thread.subagent or text.startswith(_INJECTED):
        return
    content = fingerprint(text.replace("\n", "").encode())  # the two forms join parts differently
    if not (thread.id or thread.turn or thread.seen):  # only this ties it to a parent or a fork
        thread.family = str(content)
    # With no turn id, the tokens used so far tell a fork's "continue" from its parent's.
    position = thread.total.input_tokens if thread.total and not thread.turn else 0
    thread.task = thread.key(f"prompt/{content}/{position}", form)
    task, visit = thread.moment(at).prompt(thread.task, text)
    if thread.headless or text.startswith(_TEMPLATES):
        task.source = "program" if thread.headless else "command"
    yield visit
    if not thread.was_counted(at):
        yield task


def _skills(payload: Payload, thread: Thread, at: int) -> Iterator[Record]:
    content = bytes(payload.content)
    if b"<skill>" not in content and b"### Available skills" not in content:
        return
    text = text_of(content)
    if invoked := _INVOKED_SKILL.match(text):
        yield thread.moment(at).mark(thread.key(f"skill/{invoked[1]}"), "skill_used", invoked[1])
    elif not thread.subagent:
        for entry in _LISTED_SKILL.finditer(text.partition("### Available skills")[2]):
            key, size = f"{thread.session}:listed/{entry[1]}", len(entry[0])
            yield Mark(key, thread.session, at, "skill_listed", entry[1], size=size)


def _answer(payload: Payload, thread: Thread, at: int) -> Iterator[Record]:
    if payload.phase == "commentary" or payload.message == NULL:  # or a subagent's report
        return
    if thread.task and not thread.is_replay(at):
        yield Progress(thread.task, at, text_of(payload.message))


def _turn_end(payload: Payload, thread: Thread, at: int) -> Iterator[Record]:
    yield from usage.hit(payload, thread, at)
    task, thread.task = thread.task, None
    if not task or thread.is_replay(at):
        return
    yield Progress(task, at, payload.last_agent_message or "", finished=True)
    if payload.reason == "interrupted":
        yield Mark(f"{task}:interrupted", thread.session, at, "interruption", task=task)


_HANDLERS: dict[str, Callable[[Payload, Thread, int], Iterator[Record]]] = {
    "session_meta": _session,
    "task_started": _turn,
    "turn_started": _turn,
    "turn_context": _turn,
    "UserMessage": _prompt_item,
    "user_message": _prompt,
    "message": _skills,
    "agent_message": _answer,
    "task_complete": _turn_end,
    "turn_complete": _turn_end,
    "turn_aborted": _turn_end,
    "token_usage_record": usage.record,
    "token_count": usage.counters,
    "compacted": usage.compaction,
    "function_call": tool_log.call,
    "custom_tool_call": tool_log.call,
    "local_shell_call": tool_log.call,
    "tool_search_call": tool_log.call,
    "web_search_call": tool_log.call,
}
read = LineFormat(Line, Thread, _interpret, restart=Thread.restarted).read
