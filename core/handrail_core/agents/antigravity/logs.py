"""Antigravity's transcripts. What is read from its databases is known only from reports."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec import Raw, Struct

from handrail_core.agents.antigravity import AGENT, conversation, model_names
from handrail_core.contracts.records import (
    Progress,
    Record,
    Rejected,
    Request,
    SessionHeader,
    ToolResult,
)
from handrail_core.history import fields
from handrail_core.history.fields import NULL, Count
from handrail_core.history.found import Found
from handrail_core.history.jsonl import LineFormat, milliseconds
from handrail_core.history.moment import Moment
from handrail_core.history.reader import Bookmark
from handrail_core.history.results import Wording
from handrail_core.privacy.scrub import scrub, scrub_folder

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
_APPS = ("antigravity", "antigravity-ide")  # their folders lie beside the command line's
_WORDING = Wording(refused=r".{0,300}?[Uu]ser (?:denied|rejected)")
_EXIT_CODE = re.compile(rb"The command (?:failed with exit code:|exited with code) (-?\d)")
_HEAD = 300
_REQUEST = re.compile(r"<USER_REQUEST>(.*?)(?:</USER_REQUEST>|\Z)", re.DOTALL)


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


class _Response(Struct, gc=False):
    at: int
    model: str
    selected: str
    has_usage: bool


class _Reading(Struct):
    session: str = ""
    task: str | None = None
    cwd: str = ""
    branch: str = ""
    selected: str = ""  # the model, as it is shown
    shown: dict[str, str] = {}  # by internal id, since that was selected
    waiting: list[str] = []  # results carry no id and follow in the order of their calls


def roots(home: Path, env: Mapping[str, str]) -> list[Path]:
    stores = [own := AGENT.folder(home, env), *map(own.with_name, _APPS)]
    return [store / name for store in stores for name in ("brain", "conversations")]


def read(path: Path, bookmark: Bookmark) -> Iterator[Found]:
    if path.suffix == ".db" and path.parent.name == "conversations":
        bookmark.rejected = 0
        yield Found(_from_database(path))
    elif path.parts[-3:] == _TRANSCRIPT.parts:
        yield from _STEPS.read(path, bookmark)


def _interpret(step: _Step, state: _Reading, path: Path) -> Iterator[Record]:
    at = milliseconds(step.created_at)
    if not state.session:
        state.session = path.parents[2].name
        place = conversation.workspace(path.parents[4], state.session)
        state.cwd, state.branch = scrub_folder(place.folder), scrub(place.branch)
        yield SessionHeader(state.session, place.folder, at, checkout=place.checkout)
    key = f"{state.session}:{step.step_index}"
    here = Moment(state.session, at, state.cwd, task=state.task, branch=state.branch)
    if step.type == "USER_INPUT" and step.source == "USER_EXPLICIT":
        text = fields.text_of(step.content)
        typed = _REQUEST.search(text)
        state.task = key
        if selected := model_names.selected(text):
            state.selected, state.shown = scrub(selected), {}
        yield from here.prompt(key, (typed[1] if typed else text).strip())
    elif step.type == "PLANNER_RESPONSE":
        yield from _response(key, step, state, here, path)
    elif step.source == "MODEL" and state.waiting:
        yield _result(state.waiting.pop(0), step, at)


def _result(call: str, step: _Step, at: int) -> ToolResult:
    code = _EXIT_CODE.search(bytes(step.content), 0, _HEAD)
    has_failed = step.status == "ERROR" or (code is not None and code[1] != b"0")
    result = _WORDING.result(call, at, has_failed, step.content)
    if step.status in ("CANCELED", "INTERRUPTED"):
        result.outcome, result.error = "cancelled", ""
    return result


def _response(key: str, step: _Step, state: _Reading, here: Moment, path: Path) -> Iterator[Record]:
    counts = (step.input_tokens or 0, step.output_tokens or 0, step.cache_read_tokens or 0)
    if any(counts):
        model, effort = model_names.public(step.model or "", _shown(step.model or "", state, path))
        yield here.request(key, model, *counts, effort=effort)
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


def _shown(model: str, state: _Reading, transcript: Path) -> str:
    if not model_names.is_internal(model):
        return ""
    if model not in state.shown:
        database = conversation.database_of(transcript.parents[4], state.session)
        if shown := conversation.shown_name(database, model) or state.selected:
            state.shown[model] = shown
    return state.shown.get(model, "")


def _from_database(path: Path) -> Iterator[Record]:
    """The workspace, which may be written after the transcript's start, and older usage."""
    session, store = path.stem, path.parents[1]
    transcript = store / "brain" / session / _TRANSCRIPT
    responses, place = _responses(transcript), conversation.workspace(store, session)
    times = [response.at for response in responses.values()]
    if not (responses and all(response.has_usage for response in responses.values())):
        for record in _older_usage(path, responses, transcript.exists()):
            if isinstance(record, Request):
                record.branch = place.branch
                times.append(record.at)
            yield record
    if times:
        yield SessionHeader(session, place.folder, min(times), checkout=place.checkout)


def _older_usage(
    path: Path, responses: dict[int | None, _Response], has_transcript: bool
) -> Iterator[Record]:
    """Before October 2026 only the database had usage. The transcript, if any, dates it."""
    in_order, shown = iter(responses), dict[str, str]()
    for blob in conversation.blobs(path):
        expected = next(in_order, None)
        try:
            used = conversation.generation(blob)
        except ValueError as error:
            yield Rejected(f"a usage row: {error}")
            continue
        step = expected if used.step is None else used.step
        response = responses.get(step)
        if not has_transcript and step is not None and used.at:
            response = _Response(used.at, "", "", has_usage=False)
        counts = (used.input, used.output, used.cache_read)
        if response and any(counts) and not response.has_usage:
            logged = used.model or response.model
            name = shown[logged] = used.shown or shown.get(logged, "")
            if not name and model_names.is_internal(logged):
                name = response.selected
            model, effort = model_names.public(logged, name)
            here, key = Moment(path.stem, response.at), f"{path.stem}:{step}"
            yield here.request(key, model, *counts, reasoning=used.reasoning, effort=effort)


def _responses(transcript: Path) -> dict[int | None, _Response]:
    found: dict[int | None, _Response] = {}

    def keep(step: _Step, state: _Reading, path: Path) -> list[Record]:
        if step.type == "USER_INPUT":
            state.selected = model_names.selected(fields.text_of(step.content)) or state.selected
        elif step.type == "PLANNER_RESPONSE":
            at, is_counted = milliseconds(step.created_at), step.input_tokens or step.output_tokens
            found[step.step_index] = _Response(
                at, step.model or "", state.selected, bool(is_counted)
            )
        return []

    if transcript.exists():
        list(LineFormat(_Step, _Reading, keep).read(transcript, Bookmark()))
    return found


_STEPS = LineFormat(_Step, _Reading, _interpret)
