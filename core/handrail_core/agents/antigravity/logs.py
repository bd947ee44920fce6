"""Antigravity's transcripts. Written from public reports: no real log has been read with this."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec import Raw, Struct

from handrail_core.agents.antigravity import AGENT, conversation
from handrail_core.contracts.records import (
    Progress,
    Record,
    Rejected,
    Request,
    SessionHeader,
)
from handrail_core.history import fields
from handrail_core.history.fields import NULL, Count
from handrail_core.history.found import Found
from handrail_core.history.jsonl import LineFormat, milliseconds
from handrail_core.history.moment import Moment
from handrail_core.history.reader import Bookmark
from handrail_core.history.results import Wording
from handrail_core.privacy.scrub import scrub_folder

SUFFIXES = ("transcript.jsonl", ".db")  # transcript_full.jsonl repeats the first

_TRANSCRIPT = Path(".system_generated", "logs", "transcript.jsonl")
_TOOLS: fields.Tools = {
    "run_command": ("shell", "CommandLine"),
    "view_file": ("read", "AbsolutePath Path"),
    "read_file": ("read", "AbsolutePath Path"),
    "write_to_file": ("edit", "TargetFile"),
    "replace_file_content": ("edit", "TargetFile"),
    "multi_replace_file_content": ("edit", "TargetFile"),
    "write_file": ("edit", "Path"),
    "edit_file": ("edit", "Path"),
    "grep_search": ("search", "Query"),
    "find_by_name": ("search", "Pattern"),
    "list_dir": ("search", "DirectoryPath"),
    "invoke_subagent": ("delegate", ""),
}
_WORDING = Wording()
_REQUEST = re.compile(r"<USER_REQUEST>(.*?)(?:</USER_REQUEST>|\Z)", re.DOTALL)
_EFFORT = re.compile(r"(.+)-(minimal|low|medium|high|xhigh|max)")


class _Call(Struct, gc=False):
    name: str = ""
    args: Raw = NULL


class _Step(Struct, gc=False):
    step_index: Count
    created_at: str
    source: str | None = None
    type: str | None = None
    status: str | None = None
    content: Raw = NULL
    model: str | None = None
    tool_calls: list[_Call] | None = None
    input_tokens: Count = None
    output_tokens: Count = None
    cache_read_tokens: Count = None


class _Reading(Struct):
    session: str = ""
    task: str | None = None
    cwd: str = ""
    waiting: list[str] = []  # results carry no id and follow in the order of their calls


def roots(home: Path, env: Mapping[str, str]) -> list[Path]:
    return [AGENT.folder(home, env) / name for name in ("brain", "conversations")]


def read(path: Path, bookmark: Bookmark) -> Iterator[Found]:
    if path.suffix == ".db" and path.parent.name == "conversations":
        bookmark.rejected = 0
        yield Found(_older_usage(path))
    elif path.parts[-3:] == _TRANSCRIPT.parts:
        yield from _STEPS.read(path, bookmark)


def _interpret(step: _Step, state: _Reading, path: Path) -> Iterator[Record]:
    at = milliseconds(step.created_at)
    if not state.session:
        state.session = path.parents[2].name
        state.cwd = scrub_folder(conversation.workspace(path.parents[4], state.session))
        yield SessionHeader(state.session, state.cwd, at)
    key = f"{state.session}:{step.step_index}"
    here = Moment(state.session, at, state.cwd, task=state.task)
    if step.type == "USER_INPUT" and step.source == "USER_EXPLICIT":
        text = fields.text_of(step.content)
        typed = _REQUEST.search(text)
        state.task = key
        yield from here.prompt(key, (typed[1] if typed else text).strip())
    elif step.type == "PLANNER_RESPONSE":
        yield from _response(key, step, state, here)
    elif step.source == "MODEL" and state.waiting:
        yield _WORDING.result(state.waiting.pop(0), at, step.status == "ERROR", step.content)


def _response(key: str, step: _Step, state: _Reading, here: Moment) -> Iterator[Record]:
    counts = (step.input_tokens or 0, step.output_tokens or 0, step.cache_read_tokens or 0)
    if any(counts):
        yield _request(key, state.session, here.at, step.model, *counts)
    calls = step.tool_calls or []
    state.waiting = [f"{key}:{position}" for position in range(len(calls))]
    for own, call in zip(state.waiting, calls, strict=True):
        action, subject = fields.describe(_TOOLS, call.name, call.args)
        subject = fields.argument(f'{{"text":{subject}}}', "text") or subject  # encoded twice
        yield from here.call(own, call.name, call.args, action, subject, key)
        if action == "read" and (skill := fields.skill_in(subject)):
            yield here.mark(own, "skill_used", skill)
    if state.task:
        yield Progress(state.task, here.at, fields.text_of(step.content), finished=not calls)


def _request(
    key: str, session: str, at: int, model: str | None, fresh: int, output: int, read: int
) -> Request:
    named = _EFFORT.fullmatch(model or "")
    name, effort = named.groups() if named else (model or fields.UNKNOWN_MODEL, "")
    return Request(key, session, at, name, fresh, output, read, effort=effort)


def _older_usage(path: Path) -> Iterator[Record]:
    """Before October 2026 only the database had usage. The transcript dates it."""
    session = path.stem
    responses = _responses(path.parents[1] / "brain" / session / _TRANSCRIPT)
    if all(step.input_tokens or step.output_tokens for step in responses.values()):
        return
    in_order = iter(responses)
    for blob in conversation.blobs(path):
        expected = next(in_order, None)
        try:
            used = conversation.generation(blob)
            step = responses.get(expected if used.step is None else used.step)
            counts = (used.input, used.output, used.cache_read)
            if step and any(counts) and not (step.input_tokens or step.output_tokens):
                key, at = f"{session}:{step.step_index}", milliseconds(step.created_at)
                request = _request(key, session, at, used.model or step.model, *counts)
                request.reasoning = used.reasoning
                yield request
        except (ValueError, OverflowError) as error:
            yield Rejected(f"a usage row: {error}")


def _responses(transcript: Path) -> dict[int | None, _Step]:
    found: dict[int | None, _Step] = {}

    def keep(step: _Step, state: _Reading, path: Path) -> list[Record]:
        if step.type == "PLANNER_RESPONSE":
            step.content, step.tool_calls = NULL, None
            found[step.step_index] = step
        return []

    if transcript.exists():
        list(LineFormat(_Step, _Reading, keep).read(transcript, Bookmark()))
    return found


_STEPS = LineFormat(_Step, _Reading, _interpret)
