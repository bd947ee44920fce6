"""The reflexes and their records, on the Settings page."""

from litestar import get
from msgspec import Struct

from handrail_core import agents
from handrail_core.base import paths
from handrail_core.contracts import reflexes
from handrail_core.models import classifier
from handrail_core.steering.savings import report
from handrail_core.store import journal

_SHOWN = 10
_SESSIONS_SHOWN = 50


class Firing(Struct):
    at: int
    agent: str
    folder: str
    detail: str


class Row(Struct):
    name: str
    title: str
    description: str
    tag: str
    rewrites: bool
    recent: list[Firing]


@get("/reflexes", sync_to_thread=True)
def read() -> list[Row]:
    has_model = classifier.can_answer()
    return [_row(reflex, has_model) for reflex in reflexes.ALL]


@get("/savings", sync_to_thread=True)
def savings() -> dict[str, object]:
    accounts = report.accounts(_SESSIONS_SHOWN)
    titles = {reflex.name: reflex.title for reflex in reflexes.ALL}
    return {"accounts": accounts, "balance": report.balance(accounts), "titles": titles}


def _row(reflex: reflexes.Reflex, has_model: bool) -> Row:
    tag = "" if has_model else reflex.without_model
    recent = list(map(_shown, journal.firings(reflex.name)[:_SHOWN]))
    return Row(reflex.name, reflex.title, reflex.description, tag, reflex.rewrites, recent)


def _shown(firing: journal.Firing) -> Firing:
    title = agents.get(firing.agent).title
    return Firing(firing.at, title, paths.shorten(firing.cwd), firing.detail)


ROUTES = [read, savings]
