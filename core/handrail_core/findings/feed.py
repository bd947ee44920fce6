"""What reflections have found, and where they stand."""

import json
from typing import Any

from msgspec import Struct, convert
from peewee import SQL

from handrail_core import settings
from handrail_core.findings import backlog, consent, episodes, lease, schedule, titles
from handrail_core.findings.failures import FAILURES, of_dropped
from handrail_core.history.past_reflections import OWN
from handrail_core.store.database import db, opened
from handrail_core.store.tables import Attempt, Covered, Excerpt, Finding, SessionRow, Task

_PROMPT_CHARACTERS = 100
_TEXTS = ("observation", "evidence", "suggestion", "expected_impact")


class Source(Struct):
    task: str
    session: str
    prompt: str
    title: str
    agent: str
    project: str


class Card(Struct):
    id: int
    at: int
    model: str
    category: str
    observation: str
    evidence: str
    suggestion: str
    expected_impact: str
    confidence: str
    source_tasks: list[Source]
    attempt: str
    cost_usd: float | None  # of the attempt


class Run(Struct):
    at: int
    model: str
    status: str
    message: str  # why it failed, and why findings were dropped
    tasks: int
    input_tokens: int | None
    output_tokens: int | None
    cost_usd: float | None


class Status(Struct):
    model: str
    base_url: str
    auto: bool
    coverage: backlog.Coverage
    last_attempt: Run | None
    last_success_at: int | None
    not_before: int | None
    paused: str | None
    lease_holder: int | None  # its process id
    awaits_consent: bool  # to send more than version 0.1 did


@opened()
def latest(limit: int | None = None) -> list[Card]:
    """Newest attempt first, then in the model's order."""
    attempt = (Attempt.started_at, Attempt.model, Attempt.answered_by, Attempt.cost)
    query: Any = Finding.select(Finding, *attempt, Attempt.tasks.alias("sent"))
    query = query.join(Attempt, on=Attempt.id == Finding.attempt)
    newest_first = query.order_by(Attempt.started_at.desc(), Finding.position)
    rows = list(newest_first.limit(limit).namedtuples())
    sources = _sources({task for row in rows for task in json.loads(row.tasks)})
    return [_card(row, sources) for row in rows]


@opened()
def runs(limit: int) -> list[Run]:
    query = Attempt.select().where(Attempt.source == OWN)
    return [_run(row) for row in query.order_by(Attempt.started_at.desc()).limit(limit)]


@opened()
def status(now: int) -> Status:
    chosen, due = settings.last_good().reflection, schedule.current(now)
    successes = Attempt.select(Attempt.finished_at).where(
        Attempt.source == OWN, Attempt.status == "success"
    )
    return Status(
        chosen.model,
        chosen.base_url,
        chosen.auto,
        backlog.coverage(now),
        next(iter(runs(1)), None),
        successes.order_by(Attempt.finished_at.desc()).scalar(),
        due.not_before,
        due.paused,
        lease.holder(now),
        consent.is_unanswered(),
    )


def _card(row: Any, sources: dict[int, Source]) -> Card:
    its = [sources[task] for task in json.loads(row.tasks) if task in sources]
    of_attempt = {"at": row.started_at, "model": _model(row), "cost_usd": row.cost}
    return convert(row._asdict() | _with_titles(row) | of_attempt | {"source_tasks": its}, Card)


def _sources(ids: set[int]) -> dict[int, Source]:
    query = (
        Task.select(Task.id, Task.session, Excerpt.prompt, SessionRow.agent, SessionRow.project)
        .join_from(Task, Excerpt, on=Excerpt.task == Task.id)
        .join_from(Task, SessionRow, on=SessionRow.id == Task.session)
        .where(Task.id.in_(SQL("(SELECT value FROM json_each(?))", [json.dumps([*ids])])))
    )
    rows = db.execute(query).fetchall()
    topics = _topics({task: prompt for task, _, prompt, *_ in rows})
    return {
        task: Source(
            str(task), str(session), prompt[:_PROMPT_CHARACTERS], topics[task], agent, project
        )
        for task, session, prompt, agent, project in rows
    }


def _topics(prompts: dict[int, str]) -> dict[int, str]:
    terse = {task for task, prompt in prompts.items() if titles.is_terse(prompt)}
    told = {one.turn.id: one.topic for one in episodes.with_context(terse, ())}
    return {task: titles.of(text) for task, text in (prompts | told).items()}


def _with_titles(row: Any) -> dict[str, str]:
    """Version 0.1 stored the payload's ids, which numbered a run's tasks in time order."""
    texts = {name: getattr(row, name) for name in _TEXTS}
    if not any(map(titles.ids_in, texts.values())):
        return texts
    covered = Excerpt.select(Excerpt.task, Excerpt.prompt).join(Task, on=Task.id == Excerpt.task)
    its = Task.id.in_(Covered.select(Covered.task).where(Covered.attempt == row.attempt))
    prompts = dict(db.execute(covered.where(its).order_by(Task.at)).fetchall())
    topics = _topics(prompts).values() if len(prompts) == row.sent else ()
    names = {f"t{number}": topic for number, topic in enumerate(topics, 1)}
    return {name: titles.for_ids(text, names) for name, text in texts.items()}


def _model(row: Attempt) -> str:
    return row.model if (row.answered_by or "") in row.model else f"{row.model} ({row.answered_by})"


def _run(row: Attempt) -> Run:
    message = FAILURES[row.category][1] if row.category in FAILURES else ""
    message = f"{message} {of_dropped(row.dropped.split())}".strip()
    at, model, status = row.started_at, _model(row), row.status or "running"
    return Run(at, model, status, message, row.tasks, row.input, row.output, row.cost)
