"""The one message that leaves the machine: built from scrubbed excerpts, then cut to its bound.

It holds prompts, final answers and counts. The archive keeps no images, system prompts, tool
results or subagent text, and tool arguments are never read here.
"""

import json
import re
from collections.abc import Callable, Sequence
from datetime import timedelta
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from handrail_core.errors import HandrailError
from handrail_core.history import days, tasks, totals
from handrail_core.history.archive import ANSWER_CHARACTERS, PROMPT_CHARACTERS
from handrail_core.reflection import backlog, feed
from handrail_core.reflection.findings import wire_schema
from handrail_core.scrub import clip, scrub

LARGEST = 24_000  # characters of the whole request
_ENVELOPE = 700  # what a provider adds around the instructions, the message and the schema
_SHARES_OF_TEXT = (1, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1)
_NAME_CHARACTERS = 80
_TOP_MODELS, _TOP_TOOLS, _EARLIER_ADVICE = 8, 12, 6
_ROLE_MARKER = re.compile(
    r"<(?=\|[\w ]{1,30}\|>|</?SYS>>|/?(?:start|end)_of_turn>)|\[(?=/?INST\])"
    r"|`(?=``(?:system|assistant|user))|#(?=## (?:System|User|Assistant):)"
    r"|S(?=YSTEM:)|A(?=SSISTANT:)"
)

Clean = Callable[[str, int], str]


class Payload(NamedTuple):
    instructions: str
    message: str
    schema: dict[str, Any]
    tasks: dict[str, int]  # the id in the message -> the id in the archive

    def size(self) -> int:
        parts = [self.instructions, self.message, self.schema]
        return len(json.dumps(parts, ensure_ascii=False)) + _ENVELOPE


def build(now: int, secrets: Sequence[str] = ()) -> Payload | None:
    """None when caught up. Text shrinks first; a task that is then left out stays uncovered."""
    chosen = tasks.facts(backlog.next_tasks(now))
    if not chosen:
        return None
    clean = _cleaner(secrets, [task.project for task in chosen])
    instructions = files(__package__).joinpath("instructions.txt").read_text("utf-8")
    context = _context(now, clean)
    for first in range(len(chosen)):
        named = {f"t{number}": task for number, task in enumerate(chosen[first:], 1)}
        ids = {name: int(task.id) for name, task in named.items()}
        for share in _SHARES_OF_TEXT:
            rows = [_task(name, task, share, clean) for name, task in named.items()]
            message = json.dumps({"tasks": rows, **context}, ensure_ascii=False)
            payload = Payload(instructions, message, wire_schema(list(ids)), ids)
            if payload.size() <= LARGEST:
                return payload
    raise HandrailError("The newest task does not fit the payload's bound, so nothing was sent.")


def _cleaner(secrets: Sequence[str], projects: list[str]) -> Clean:
    short = {folder: tasks.project_label(folder) for folder in projects} | {str(Path.home()): "~"}
    folders = sorted((folder for folder in short if len(folder) > 3), key=len, reverse=True)
    known = "|".join(map(re.escape, folders)) or "(?!)"
    pattern = re.compile(rf"(?:{known}|(?:/home/|/Users/|[A-Z]:\\Users\\)[^/\\\s]+)(?![\w-])")

    def clean(text: str, limit: int) -> str:
        text = pattern.sub(lambda match: short.get(match[0], "~"), scrub(text, secrets))
        return clip(_ROLE_MARKER.sub("\\g<0>\u200b", text), limit)

    return clean


def _task(name: str, task: tasks.TaskFacts, share: float, clean: Clean) -> dict[str, Any]:
    def names(values: list[str]) -> list[str] | None:
        return [clean(value, _NAME_CHARACTERS) for value in values[:_TOP_MODELS]] or None

    return _known(
        id=name,
        agent=task.agent,
        project=clean(tasks.project_label(task.project), _NAME_CHARACTERS) or None,
        headless=task.headless or None,
        prompt=clean(task.prompt, int(PROMPT_CHARACTERS * share)),
        answer=clean(task.answer, int(ANSWER_CHARACTERS * share)) or None,
        minutes=None if task.elapsed is None else round(task.elapsed / 60_000, 1),
        models=names(task.models),
        effort=names(task.efforts),
        usage=_usage(task.own),
        subagent_usage=_usage(task.subagents),
        tool_calls=sum(tool.count for tool in task.tools),
        tools=_tools(task.tools, clean),
        skills=names(task.skills),
    )


def _context(now: int, clean: Clean) -> dict[str, Any]:
    today = days.day_of(now)
    month = totals.summarize(totals.Scope(today - timedelta(29), today))
    models = sorted(month.by["model"].items(), key=lambda entry: -entry[1].requests)[:_TOP_MODELS]
    return _known(
        models_last_30_days={clean(name, _NAME_CHARACTERS): _usage(sums) for name, sums in models}
        or None,
        tools_last_30_days=_tools(month.tools, clean),
        earlier_advice=[clean(card.suggestion, 160) for card in feed.latest(_EARLIER_ADVICE)]
        or None,
    )


def _usage(sums: totals.Totals) -> dict[str, Any] | None:
    if not sums.requests:
        return None
    return _known(
        requests=sums.requests,
        cost_usd=None if sums.unpriced_requests else round(sums.cost_usd or 0, 4),
        input_tokens=sums.input_tokens,
        output_tokens=sums.output_tokens,
        cache_read_tokens=sums.cache_read_tokens,
        cache_write_tokens=sums.cache_write_tokens,
    )


def _tools(tools: list[totals.Count], clean: Clean) -> dict[str, Any] | None:
    return {
        clean(tool.name, _NAME_CHARACTERS): _known(
            calls=tool.count,
            failed=tool.failed or None,
            failed_percent=round(100 * tool.failed / tool.count, 1) or None,
        )
        for tool in tools[:_TOP_TOOLS]
    } or None


def _known(**fields: Any) -> dict[str, Any]:
    """What is unknown is left out, and never sent as zero."""
    return {name: value for name, value in fields.items() if value is not None}
