"""Who used a window: an estimate, as providers do not say how they weigh a request."""

from collections import defaultdict

from msgspec import Struct
from peewee import Node, fn

from handrail_core.history import sessions
from handrail_core.history.plan_limits import Window
from handrail_core.store.database import opened
from handrail_core.store.tables import Request, SessionRow


class Share(Struct):
    name: str
    share: float  # of the use that the logs hold
    session: str = ""  # its id in the archive
    repository: str = ""


class Shares(Struct):
    since: int
    weighed_by: str  # "cost", or "tokens" where a request has no price
    sessions: list[Share]
    repositories: list[Share]


@opened()
def of(window: Window) -> Shares:
    since = window.ends_at - window.length * (1 if window.resets_at else 2)
    used = sessions.between(since, window.ends_at, *_counted(window))
    is_priced = not any(one.totals.unpriced_requests for one in used)
    weights = [(one.totals.cost_usd or 0) if is_priced else one.totals.tokens for one in used]
    whole = sum(weights)
    by_session = [
        Share(one.title, weight / whole, one.id, one.repository)
        for one, weight in zip(used, weights, strict=True)
        if weight
    ]
    by_repository: dict[str, float] = defaultdict(float)
    for one in by_session:
        by_repository[one.repository] += one.share
    labels = {one.repository: one.label for one in used}
    grouped = [Share(labels[path], share, repository=path) for path, share in by_repository.items()]
    return Shares(since, "cost" if is_priced else "tokens", _ranked(by_session), _ranked(grouped))


def _counted(window: Window) -> list[Node]:
    """A limit for one model is named for it."""
    model = (window.name or window.limit_id).lower()
    return [SessionRow.agent == window.agent, fn.instr(fn.lower(Request.model), model) > 0]


def _ranked(shares: list[Share]) -> list[Share]:
    return sorted(shares, key=lambda one: -one.share)
