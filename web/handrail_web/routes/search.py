"""The Search page."""

from typing import Any

from litestar import get
from litestar.di import NamedDependency, Provide
from litestar.params import FromQuery
from msgspec.structs import asdict

from handrail_core import agents
from handrail_core.history import repositories
from handrail_core.history.search import find, index
from handrail_core.history.totals import Scope
from handrail_core.store.database import opened
from handrail_web.routes.activity import scope_of

_SHOWN = 30


@get("/search", sync_to_thread=True, dependencies={"period": Provide(scope_of)})
def search(period: NamedDependency[Scope], words: FromQuery[str] = "") -> dict[str, Any]:
    with opened():
        is_behind, hits = index.is_behind(), find.search(words, period, _SHOWN + 1)
    labels = repositories.labels(hit.repository for hit in hits)
    shown = [
        asdict(hit)
        | {
            "label": labels[hit.repository],
            "resume": agents.resume_command(hit.agent, hit.session, hit.project),
        }
        for hit in hits[:_SHOWN]
    ]
    return {"words": words, "hits": shown, "has_more": len(hits) > _SHOWN, "is_behind": is_behind}


ROUTES = [search]
