"""The reflexes and their records, on the Settings page."""

from litestar import get
from msgspec import Struct

from handrail_core import agents
from handrail_core.base import paths
from handrail_core.models import classifier
from handrail_core.steering import record
from handrail_core.steering.savings import report
from handrail_core.steering.savings.state import SWITCHES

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
        Reflex(name, title, name in SWITCHES, list(map(_shown, record.recent(name)[:_SHOWN])))
        for name, title in record.TITLES.items()
    ]
    return Reflexes(rows, classifier.can_answer())


@get("/savings", sync_to_thread=True)
def savings() -> dict[str, object]:
    return {"accounts": report.accounts(_SESSIONS_SHOWN), "titles": record.TITLES}


def _shown(firing: record.Firing) -> Firing:
    title = agents.get(firing.agent).title
    return Firing(firing.at, title, paths.shorten(firing.cwd), firing.detail)


ROUTES = [read, savings]
