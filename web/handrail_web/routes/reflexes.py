"""The reflexes and their records, on the Settings page."""

from litestar import get
from msgspec import Struct

from handrail_core import agents
from handrail_core.base import paths
from handrail_core.contracts import reflexes
from handrail_core.models import classifier
from handrail_core.steering import record
from handrail_core.steering.savings import balance, report
from handrail_core.store import journal

_SHOWN = 10
_SESSIONS_SHOWN = 50


class Firing(Struct):
    at: int
    agent: str
    folder: str
    detail: str


class Reflex(Struct):
    name: str
    title: str
    rewrites: bool
    recent: list[Firing]


class Reflexes(Struct):
    reflexes: list[Reflex]
    has_model: bool


@get("/reflexes", sync_to_thread=True)
def read() -> Reflexes:
    rows = [
        Reflex(
            name,
            title,
            reflexes.BY_NAME[name].rewrites,
            list(map(_shown, journal.firings(name)[:_SHOWN])),
        )
        for name, title in record.TITLES.items()
    ]
    return Reflexes(rows, classifier.can_answer())


@get("/savings", sync_to_thread=True)
def savings() -> dict[str, object]:
    accounts = report.accounts(_SESSIONS_SHOWN)
    return {"accounts": accounts, "balance": balance.of(accounts), "titles": record.TITLES}


def _shown(firing: journal.Firing) -> Firing:
    title = agents.get(firing.agent).title
    return Firing(firing.at, title, paths.shorten(firing.cwd), firing.detail)


ROUTES = [read, savings]
