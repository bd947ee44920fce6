"""An agent that keeps its own record of reflections is told of each one that covers its tasks."""

from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple, Protocol

from handrail_core import agents
from handrail_core.findings.findings import Finding
from handrail_core.models.providers import Usage
from handrail_core.store.database import db, opened
from handrail_core.store.tables import SessionRow, Task


class Start(NamedTuple):
    attempt: str
    at: int
    model: str
    agent: str
    session: str  # the agent's own id
    project: str
    tasks: list[int]


class Finish(NamedTuple):
    at: int
    status: str
    category: str
    findings: list[tuple[Finding, list[int]]]  # each with its tasks
    usage: Usage | None
    costs: tuple[float, ...]  # of each count in `usage`


class Writer(Protocol):
    def start(self, begun: Start) -> None: ...

    def finish(self, begun: Start, end: Finish) -> None: ...


@opened()
def start(attempt: str, at: int, model: str, tasks: list[int]) -> list[Start]:
    """One for each session. The archive is the record, so a copy that fails is passed over."""
    keeping = [agent.name for agent in agents.having("sidecar_writer")]
    query = (
        Task.select(Task.id, SessionRow.agent, SessionRow.key, SessionRow.project)
        .join(SessionRow, on=SessionRow.id == Task.session)
        .where(Task.id.in_(tasks), SessionRow.agent.in_(keeping))
    )
    sessions = defaultdict(list)
    for task, agent, key, project in db.execute(query.order_by(Task.at)):
        sessions[agent, key, project].append(task)
    starts = [Start(attempt, at, model, *session, its) for session, its in sessions.items()]
    for begun in starts:
        with suppress(OSError):
            agents.sidecar_writer(begun.agent).start(begun)
    return starts


def finish(starts: list[Start], end: Finish) -> None:
    for begun in starts:
        with suppress(OSError):
            agents.sidecar_writer(begun.agent).finish(begun, end)
        end = end._replace(usage=None)  # one call was billed, however many sessions it covered
