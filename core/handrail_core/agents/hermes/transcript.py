"""A session's messages. Compaction and `/branch` store old ones again, with new ids and times."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from handrail_core.contracts.records import Progress, Record, Source, fingerprint
from handrail_core.history import fields, jsonl
from handrail_core.history.moment import Moment
from handrail_core.history.results import Wording
from handrail_core.history.sqlite_log import Database

_TOOLS: fields.Tools = {
    "terminal": ("shell", "command"),
    "read_file": ("read", "path"),
    "write_file": ("edit", "path"),
    "patch": ("edit", "path"),
    "search_files": ("search", "pattern"),
    "delegate_task": ("delegate", ""),
    "skill_view": ("other", "name"),
}
_WORDING = Wording(
    refused="BLOCKED: (?:User denied|(?:Command|Action) denied by user)",
    denied="BLOCKED: (?!You have)|Handrail (?:blocked|stopped)",
    cut_short=r"\[Command interrupted\]",
    cancelled=r"\[Tool execution (?:cancelled|skipped)",
)
_SUMMARIES = ("[PRIOR CONTEXT", "[CONTEXT COMPACTION", "[CONTEXT SUMMARY]")
_MACHINE_TEXT = (
    *_SUMMARIES,
    "[ASYNC DELEGATION",
    "[IMPORTANT: Background process",
    "[IMPORTANT: MCP servers",
    "[IMPORTANT: You are running as a scheduled",
    "[System: ",
    "[Continuing toward",
    "[Your active task list",
)
_INVOKED_SKILL = re.compile(r'\[(?:IMPORTANT|SYSTEM): The user has invoked the "([^"]+)" skill')
_SKILL_INSTRUCTION = "alongside the skill invocation: "
# A prompt typed mid-turn is appended to the latest tool result.
_STEER_OPENS = (
    "\n\n[OUT-OF-BAND USER MESSAGE — a direct message from the user, delivered mid-turn; "
    "not tool output]\n"
)
_STEER_CLOSES = "\n[/OUT-OF-BAND USER MESSAGE]"
_BLOCKS = "\0json:"
_BULK_PAUSE = 1500  # copies are written closer together than this; nobody retypes a prompt so fast


class _Function(Struct):
    name: str = ""
    arguments: Any = ""


class _Call(Struct):
    id: str | None = None
    function: _Function = msgspec.field(default_factory=_Function)


_calls = msgspec.json.Decoder(list[_Call] | None).decode


class Message(NamedTuple):
    role: str
    text: str
    calls: list[_Call]
    answers: str  # the id of the call that this is the result of
    at: int
    finish: str | None
    compacted: bool

    @property
    def is_response(self) -> bool:
        return self.role == "assistant" and not self.text.startswith(_SUMMARIES)

    @property
    def likeness(self) -> str:
        """What a copy has in common with its original. Compaction shortens calls and results."""
        ids = self.answers or " ".join(call.id or "" for call in self.calls).strip()
        return f"{self.role} {ids or fingerprint(self.text.encode())}"


def load(database: Database, session: str) -> tuple[list[Message], list[str]]:
    """The messages in order, and what was wrong with any that are left out."""
    names = "id role content tool_calls tool_call_id timestamp finish_reason compacted"
    query = f"SELECT {database.columns('messages', names)} FROM messages WHERE session_id = ?"
    messages, problems = [], []
    for number, role, content, calls, answers, at, finish, compacted in database.rows(
        f"{query} ORDER BY id", session
    ):
        try:
            text = str(content or "")
            if text.startswith(_BLOCKS):
                text = jsonl.parse(fields.text_of, text.removeprefix(_BLOCKS).encode())
            made = jsonl.parse(_calls, str(calls).encode()) if calls else None
            at = round(float(at) * 1000)
            messages.append(Message(role, text, made or [], answers or "", at, finish, compacted))
        except (ValueError, TypeError, OverflowError, RecursionError) as error:
            problems.append(f"message {number}: {error}")
    return messages, problems


def originals(messages: list[Message], inherited: list[Message], started: int) -> list[Message]:
    """A copy repeats an inherited or compacted message, and was written along with other copies."""
    earlier: dict[str, set[int]] = {}
    for message in inherited:
        earlier.setdefault(message.likeness, set()).add(message.at)
    repeats, certain = [], []
    for message in messages:
        times = earlier.get(message.likeness, set())
        summary = message.text.startswith(_SUMMARIES)
        repeats.append(bool(times) or summary)
        by_id = summary or message.calls or message.answers
        certain.append(bool(times) and bool(by_id or message.at in times))
        if message.compacted:
            earlier.setdefault(message.likeness, set()).add(message.at)

    def is_copy(index: int) -> bool:
        message = messages[index]
        if certain[index] or not repeats[index] or message.text.startswith(_SUMMARIES):
            return certain[index]
        if index == len(messages) - 1 and message.role == "user":
            return True  # until the next message tells
        around = [other for other in (index - 1, index + 1) if 0 <= other < len(messages)]
        times = [started] + [messages[other].at for other in around if repeats[other]]
        return any(abs(message.at - at) < _BULK_PAUSE for at in times)

    return [message for index, message in enumerate(messages) if not is_copy(index)]


def after_opening_copies(messages: list[Message], started: int) -> list[Message]:
    """For a branch whose parent is gone: what was written as it started came from the parent."""
    for index, message in enumerate(messages):
        if message.at > started + _BULK_PAUSE:
            return messages[index:]
        started = max(started, message.at)
    return []


def records(messages: list[Message], own: str, start: Moment, source: Source) -> Iterator[Record]:
    """Keys are made of content, since `/retry` and `/undo` store a whole session anew."""
    seen: Counter[str] = Counter()
    task: str | None = None
    joined: list[str] = []  # the turn's earlier tasks, which go on after a prompt typed mid-turn
    calls: dict[str, str] = {}
    for message in messages:
        seen[message.likeness] += 1
        key = f"{own}:{message.likeness}:{seen[message.likeness]}"
        here = msgspec.structs.replace(start, at=message.at, task=task)
        if message.text.startswith(_SUMMARIES):
            yield here.mark(key, "compaction")
        if message.role == "user" and not (here.thread or message.text.startswith(_MACHINE_TEXT)):
            task = here.task = key
            joined = []
            yield from _prompt(key, message.text, here, source)
        elif message.role == "tool" and message.answers in calls:
            output = message.text.encode()
            yield _WORDING.result(calls[message.answers], here.at, _failed(message.text), output)
            if not here.thread and (typed := _steer(message.text)):
                joined += [task] if task else []
                task = here.task = f"{calls[message.answers]}:steer"
                prompt, visit = here.prompt(task, typed, source)
                prompt.follows = "queue"
                yield from (prompt, visit)
        elif message.is_response and task:
            for one in (task, *joined):
                yield Progress(one, message.at, message.text, message.finish == "stop")
        for position, call in enumerate(message.calls):
            calls[call.id or ""] = f"{key}:{position}"
            yield from _call(f"{key}:{position}", call.function, here)


def _steer(result: str) -> str:
    """Only at the very end: a file that the tool read may quote the marks."""
    _, opened, rest = result.rpartition(_STEER_OPENS)
    return rest.removesuffix(_STEER_CLOSES) if opened and rest.endswith(_STEER_CLOSES) else ""


def _prompt(key: str, text: str, here: Moment, source: Source) -> Iterator[Record]:
    if invoked := _INVOKED_SKILL.match(text):
        text = f"/{invoked[1]} {text.partition(_SKILL_INSTRUCTION)[2]}".strip()
        yield here.mark(key, "skill_used", invoked[1])
    yield from here.prompt(key, text, "command" if invoked else source)


def _call(key: str, function: _Function, here: Moment) -> Iterator[Record]:
    name, given = function.name, function.arguments
    given = given if isinstance(given, str) else json.dumps(given)
    action, subject = fields.describe(_TOOLS, name, given)
    yield from here.call(key, name, given, action, subject)
    if name == "skill_view" and subject and not fields.argument(given, "file_path"):
        yield here.mark(key, "skill_used", subject)


def _failed(result: str) -> bool:
    with suppress(ValueError, RecursionError):
        outcome = json.JSONDecoder().raw_decode(result)[0]  # a hook's note may follow the JSON
        if isinstance(outcome, dict):
            refused = outcome.get("error") or outcome.get("success") is False
            return bool(refused or outcome.get("exit_code"))
    return result.startswith("[Tool execution ")
