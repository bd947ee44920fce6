"""Rows for reflections that were found in an agent's logs. One already stored is left alone."""

import json
from collections.abc import Iterator
from typing import Any

from handrail_core.contracts.records import PastReflection
from handrail_core.privacy.scrub import clip, scrub
from handrail_core.store.database import opened
from handrail_core.store.tables import Attempt, identity

OWN = "handrail"  # the source of Handrail's own attempts
TEXT_CHARACTERS = 2000

_ATTEMPT = """INSERT OR IGNORE INTO attempt
    (id, source, model, started_at, finished_at, status, category, tasks, input, output, cost)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"""
_FINDING = """INSERT OR IGNORE INTO finding
    (attempt, position, category, observation, evidence, suggestion, expected_impact, confidence,
    tasks) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"""
_COVERED = "INSERT OR IGNORE INTO covered (task, attempt) VALUES (?, ?)"
STATEMENTS = (_ATTEMPT, _FINDING, _COVERED)


def made_here(found: list[PastReflection]) -> set[str]:
    """The keys of those that Handrail ran itself and copied to an agent. It counted them then."""
    with opened():
        own = Attempt.select(Attempt.id).where(Attempt.source == OWN)
        return {past.key for past in found} & {attempt.id for attempt in own}


def rows(
    past: PastReflection, agent: str, cost: float | None
) -> Iterator[tuple[str, tuple[Any, ...]]]:
    usage = past.usage
    prompt = usage and usage.input + usage.cache_read + usage.cache_write
    outcome = (past.at, past.finished_at, past.status, past.category and _text(past.category))
    used = (len(past.tasks), prompt, usage and usage.output, cost)
    yield _ATTEMPT, (past.key, agent, _text(past.model), *outcome, *used)
    if past.status != "success":
        return
    for position, found in enumerate(past.findings):
        texts = (found.observation, found.evidence, found.suggestion, found.expected_impact)
        tasks = json.dumps([identity(agent, task) for task in found.tasks])
        yield (
            _FINDING,
            (past.key, position, found.category, *map(_text, texts), found.confidence, tasks),
        )
    for task in past.tasks:
        yield _COVERED, (identity(agent, task), past.key)


def _text(text: str) -> str:
    return clip(scrub(text), TEXT_CHARACTERS)
