"""The one message that leaves the machine: built from scrubbed excerpts, then cut to its bound.

It holds what the user typed, final answers and counts. The archive keeps no images, system prompts,
tool results or subagent text, and tool arguments are never read here.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from handrail_core.base.errors import SettingsError
from handrail_core.findings import aggregates, consent, quirks, selection, titles
from handrail_core.findings.acceptance import wire_schema
from handrail_core.findings.aggregates import NAME_CHARACTERS, TOP_MODELS, Clean, known
from handrail_core.findings.episodes import Episode
from handrail_core.findings.failures import FAILURES
from handrail_core.history import importer, places, tasks, totals
from handrail_core.history.archive import ANSWER_CHARACTERS, PROMPT_CHARACTERS
from handrail_core.models.chat import Endpoint, Prompt
from handrail_core.privacy import exact, is_excluded
from handrail_core.privacy.scrub import clip, scrub_for_model
from handrail_core.settings.chat_providers import AGENT
from handrail_core.store.database import opened

ANSWER_TOKENS, THINKING_TOKENS = 1600, 6000
LARGEST = 24_000  # characters of the whole request
_ENVELOPE = 700  # what a provider adds around the instructions, the message and the schema
_CHARACTERS_PER_TOKEN = 3  # few, so that a small context is not overrun
# An agent would attach the file or the skill that these name. In JSON they mean the same escaped.
_MENTIONS = {ord("@"): "\\u0040", ord("$"): "\\u0024"}
_SHORT_PROMPT = 100  # one that leans on what came before
_CONTEXT_CHARACTERS, _MOST_CORRECTIONS = 600, 4
_SHARES_OF_TEXT = (1, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1)


@dataclass(frozen=True)
class Payload(Prompt):
    tasks: dict[str, int]  # the id in the message -> the id in the archive
    titles: dict[str, str]  # by the same id. They stay on this machine

    def size(self) -> int:
        parts = [self.instructions, self.message, self.schema]
        return len(json.dumps(parts, ensure_ascii=False)) + _ENVELOPE


@opened()
def build(now: int, endpoint: Endpoint | None = None, with_context: bool = False) -> Payload | None:
    """None when caught up. Text shrinks first; a task that is then left out stays uncovered.

    `with_context` adds it though the user has not accepted it, and is only for showing to them.
    """
    importer.require_upgrade()
    episodes = {one.turn.id: one for one in selection.next_episodes(now)}
    chosen = tasks.facts(list(episodes))
    if not chosen:
        return None
    projects = [task.project for task in chosen]
    exact.look_in(projects)
    if problem := exact.refresh().problem:
        raise SettingsError(problem)
    clean = _cleaner([endpoint.key] if endpoint else [], projects)
    instructions = files(__package__).joinpath("instructions.txt").read_text("utf-8")
    context, largest = aggregates.gather(now, clean), _largest(endpoint)
    escapes = _MENTIONS if endpoint and endpoint.provider == AGENT else {}
    with_context = with_context or consent.is_given()
    # The aggregates go only when one short task does not fit beside them.
    for count, extra in [*((count, context) for count in range(len(chosen), 0, -1)), (1, {})]:
        best = list(episodes)[:count]
        kept = (task for task in chosen if int(task.id) in best)
        named = {f"t{number}": task for number, task in enumerate(kept, 1)}
        ids = {name: int(task.id) for name, task in named.items()}
        schema = wire_schema(list(ids))
        called = {name: titles.of(clean(episodes[id].topic, LARGEST)) for name, id in ids.items()}
        for share in _SHARES_OF_TEXT:
            rows = [
                _task(name, task, episodes[ids[name]], share, clean, with_context)
                for name, task in named.items()
            ]
            message = json.dumps({"tasks": rows, **extra}, ensure_ascii=False).translate(escapes)
            limits = ANSWER_TOKENS, THINKING_TOKENS
            payload = Payload("reflection", instructions, message, schema, *limits, ids, called)
            if payload.size() <= largest:
                return payload
    raise SettingsError(f"{FAILURES['context_too_small'][1]} Nothing was sent.")


def _largest(endpoint: Endpoint | None) -> int:
    context = quirks.of(endpoint).context_tokens if endpoint else None
    return min(LARGEST, (context - ANSWER_TOKENS) * _CHARACTERS_PER_TOKEN) if context else LARGEST


def _cleaner(secrets: Sequence[str], projects: list[str]) -> Clean:
    short = {folder: tasks.project_label(folder) for folder in projects} | {str(Path.home()): "~"}
    folders = sorted((folder for folder in short if len(folder) > 3), key=len, reverse=True)
    any_known = "|".join(map(re.escape, folders)) or "(?!)"
    pattern = re.compile(rf"(?:{any_known}|(?:/home/|/Users/|[A-Z]:\\Users\\)[^/\\\s]+)(?![\w-])")

    @cache
    def whole(text: str) -> str:
        return pattern.sub(lambda match: short.get(match[0], "~"), scrub_for_model(text, secrets))

    return lambda text, limit: clip(whole(text), limit)


def _task(
    name: str, task: tasks.TaskFacts, episode: Episode, share: float, clean: Clean, whole: bool
) -> dict[str, Any]:
    """In the order of events. The answer is the first text to shrink."""

    def names(values: list[str]) -> list[str] | None:
        return [clean(value, NAME_CHARACTERS) for value in values[:TOP_MODELS]] or None

    return known(
        id=name,
        agent=task.agent,
        project=clean(tasks.project_label(task.project), NAME_CHARACTERS) or None,
        headless=task.headless or None,
        **(_lead_up(episode, share, clean) if whole else {}),
        prompt=clean(task.prompt, int(PROMPT_CHARACTERS * share)),
        answer=clean(task.answer, int(ANSWER_CHARACTERS * max(share**2, 0.05))) or None,
        **(_friction(episode, task.project, share, clean) if whole else {}),
        minutes=None if task.elapsed is None else round(task.elapsed / 60_000, 1),
        models=names(task.models),
        effort=names(task.efforts),
        usage=_usage(task.own),
        subagent_usage=_usage(task.subagents),
        tool_calls=sum(tool.count for tool in task.tools),
        tools=aggregates.tools(task.tools, clean),
        skills=names(task.skills),
        waste_patterns=episode.patterns or None,
    )


def _lead_up(episode: Episode, share: float, clean: Clean) -> dict[str, Any]:
    turn, limit = episode.turn, _context_limit(share)
    is_reply = len(turn.prompt) < _SHORT_PROMPT or turn.follows
    # A question comes at the end of an answer.
    said = clean(episode.previous.answer, 2 * ANSWER_CHARACTERS) if episode.previous else ""
    return known(
        earlier_request=clean(episode.request, limit if is_reply else limit // 3) or None,
        agent_said_before=(f"…{said[1 - limit :]}" if len(said) > limit else said) or None,
        prompt_from=None if turn.source == "typed" else turn.source,
        prompt_follows=turn.follows or None,
    )


def _friction(episode: Episode, project: str, share: float, clean: Clean) -> dict[str, Any]:
    corrections = [
        known(
            when=one.when,
            tool=clean(one.tool, NAME_CHARACTERS) or None,
            said=clean(one.said, _context_limit(share)),
        )
        for one in episode.corrections
        if not any(map(is_excluded, places.in_text(project, one.said)))
    ]
    return known(
        corrections=corrections[-_MOST_CORRECTIONS:] or None,
        refused_calls=episode.refusals or None,
        interruptions=episode.interruptions or None,
        errors={kind: {"calls": count} for kind, count in episode.errors.most_common()} or None,
    )


def _context_limit(share: float) -> int:
    return int(_CONTEXT_CHARACTERS * min(1, 1.5 * share))


def _usage(sums: totals.Totals) -> dict[str, Any] | None:
    if not sums.requests:
        return None
    return known(
        requests=sums.requests,
        cost_usd=None if sums.unpriced_requests else round(sums.cost_usd or 0, 4),
        input_tokens=sums.input_tokens,
        output_tokens=sums.output_tokens,
        cache_read_tokens=sums.cache_read_tokens,
        cache_write_tokens=sums.cache_write_tokens,
    )
