"""The open sessions and the limits, as finished rows and lines for whatever shows them."""

from collections.abc import Iterable

from msgspec import Struct

from handrail_core import agents
from handrail_core.base import checkouts, places
from handrail_core.history import contexts, totals
from handrail_core.privacy import repositories
from handrail_core.sessions import saved, words
from handrail_core.sessions.roster import Roster
from handrail_core.sessions.session import Sessions
from handrail_core.sessions.standing import Standing, State
from handrail_core.store.database import db, opened
from handrail_core.store.tables import Request, identity


class OpenSession(Struct, kw_only=True):
    agent: str
    session: str
    repository: str
    branch: str | None
    state: State
    since: int
    cwd: str
    checkout: str
    label: str
    status: str
    task: str
    waits_for: str | None  # "permission" or "question"
    detail: str  # what it asks, or why it failed
    headless: bool
    has_terminal: bool  # one that may be brought forward
    # From the archive. They are None until its log has been read.
    id: str | None = None
    cost_usd: float | None = None
    unpriced_requests: int = 0
    context_tokens: int | None = None
    cold_at: int | None = None


def saved_standings() -> list[Standing]:
    """For a command. It works without the app, and changes nothing behind the app's back."""
    roster = Roster(Sessions(), agents.signs, saves=False)
    roster.restore()
    return roster.listed()


def sessions(standings: Iterable[Standing]) -> list[OpenSession]:
    """It needs no database."""
    known = repositories.Map()
    return [
        OpenSession(
            agent=one.agent,
            session=one.session,
            repository=known.of(one.cwd),
            branch=checkouts.branch(places.slashed(one.cwd)),
            state=one.state,
            since=one.since,
            cwd=one.cwd,
            checkout=words.checkout_name(one.cwd),
            label=label(one.agent, one.cwd),
            status=words.status(one),
            task=one.task,
            waits_for=one.wait.kind if one.wait else None,
            detail=words.detail(one),
            headless=one.host.headless,
            has_terminal=bool(one.host.pid and one.host.terminal and not one.host.headless),
        )
        for one in standings
        if not saved.is_forgotten(one)
    ]


def label(agent: str, cwd: str) -> str:
    return f"{agents.get(agent).title} in {words.checkout_name(cwd)}"


@opened()
def page_of(agent: str, session: str) -> str:
    key = identity(agent, session)
    is_read = Request.select().where(Request.session == key).exists()
    return f"activity/session/{key}" if is_read else "today"


@opened()
def with_figures(rows: list[OpenSession]) -> list[OpenSession]:
    for row in rows:
        key = identity(row.agent, row.session)
        sums = db.execute(Request.select(*totals.request_sums()).where(Request.session == key))
        if (used := totals.totals_of(sums.fetchall())).requests:
            row.id, row.cost_usd = str(key), used.cost_usd
            row.unpriced_requests = used.unpriced_requests
        if context := contexts.of(row.agent, row.session):
            row.context_tokens, row.cold_at = context.tokens, context.cold_at
    return rows
