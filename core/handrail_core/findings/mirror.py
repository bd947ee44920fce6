"""An agent that keeps its own record of reflections is told of each one that covers its tasks."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple, Protocol

from handrail_core.findings.acceptance import Finding
from handrail_core.models.chat import Tokens
from handrail_core.store.database import db, opened
from handrail_core.store.tables import SessionRow, Task


class Start(NamedTuple):
    attempt: str
    at: int
    model: str
    session: str  # the agent's own id
    project: str
    tasks: list[int]


class Finish(NamedTuple):
    at: int
    status: str
    category: str
    findings: list[tuple[Finding, list[int]]]  # each with its tasks
    usage: Tokens | None
    costs: tuple[float, ...]  # of each count in `usage`


class Writer(Protocol):
    def start(self, begun: Start) -> None: ...

    def finish(self, begun: Start, end: Finish) -> None: ...


Copy = tuple[Writer, Start]


@opened()
def start(
    writers: Mapping[str, Writer], attempt: str, at: int, model: str, tasks: list[int]
) -> list[Copy]:
    """One for each session. The archive is the record, so a copy that fails is passed over."""
    query = (
        Task.select(Task.id, SessionRow.agent, SessionRow.key, SessionRow.project)
        .join(SessionRow, on=SessionRow.id == Task.session)
        .where(Task.id.in_(tasks), SessionRow.agent.in_(list(writers)))
    )
    sessions = defaultdict(list)
    for task, agent, key, project in db.execute(query.order_by(Task.at)):
        sessions[agent, key, project].append(task)
    copies = [
        (writers[agent], Start(attempt, at, model, key, project, its))
        for (agent, key, project), its in sessions.items()
    ]
    for writer, begun in copies:
        with suppress(OSError):
            writer.start(begun)
    return copies


def finish(copies: list[Copy], end: Finish) -> None:
    for writer, begun in copies:
        with suppress(OSError):
            writer.finish(begun, end)
        end = end._replace(usage=None)  # one call was billed, however many sessions it covered
