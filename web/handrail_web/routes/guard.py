"""The Guard page."""

from itertools import islice
from typing import Annotated, Literal

from litestar import get, post
from litestar.params import FromPath, FromQuery, JSONBody, QueryParameter
from msgspec import Struct

from handrail_core import settings
from handrail_core.base import paths
from handrail_core.contracts.events import Shell, Verdict
from handrail_core.guard import grants, record, rules, way_back
from handrail_core.guard.preview import preview
from handrail_core.privacy.terminal import printable
from handrail_core.snapshots import manifests, undo
from handrail_web.host import Host

Count = Annotated[int, QueryParameter(ge=1, le=2 * record.MOST_KEPT)]


class Stop(Struct):
    id: str
    at: int
    agent: str
    folder: str
    command: str
    verdict: Verdict
    stake: str
    advice: str
    warning: str
    can_undo: bool
    can_allow: bool
    allowed: bool


class Rule(Struct):
    action: Literal["allow", "stop"]
    command: str
    project: str = ""


class Guard(Struct):
    stops: list[Stop]
    has_more: bool
    rules: list[Rule]


class Undone(Struct):
    summary: str
    reverse: str  # the id that takes it back
    is_whole: bool


class Trial(Struct):
    command: str
    folder: str


@get("/guard", sync_to_thread=True)
def guard(most: Count = 50, containing: FromQuery[str] = "") -> Guard:
    found = list(
        islice((stop for stop in record.newest_first() if _has(stop, containing)), most + 1)
    )
    granted, held = grants.still_open(), {one.id for one in manifests.among({s.id for s in found})}
    stops = [
        Stop(
            *(stop.id, stop.at, stop.agent, printable(paths.shorten(stop.cwd))),
            *(printable(stop.command, lines=True), stop.verdict),
            *way_back.parts(printable(stop.reason)),
            can_undo=stop.id in held,
            can_allow=(can_allow := stop.verdict != "pass" and bool(stop.fingerprint)),
            allowed=can_allow and stop.fingerprint in granted,
        )
        for stop in found[:most]
    ]
    own = settings.last_good().guard.rules
    return Guard(stops, len(found) > most, [Rule(r.action, r.command, r.project) for r in own])


def _has(stop: record.Stop, text: str) -> bool:
    words = f"{stop.command}\n{paths.shorten(stop.cwd)}\n{stop.reason}"
    return text.strip().casefold() in words.casefold()


@post("/guard/stops/{id:str}/undo", status_code=200, sync_to_thread=True)
def undo_stop(id: FromPath[str]) -> Undone:
    done = undo.undo(id)
    return Undone(done.summary(), done.reverse, is_whole=not (done.failed or done.lacks))


@post("/guard/stops/{id:str}/allow", status_code=204, sync_to_thread=True)
def allow_once(id: FromPath[str], host: Host) -> None:
    grants.allow(id)
    host.refresh()


@post("/guard/stops/{id:str}/withdraw", status_code=204, sync_to_thread=True)
def withdraw(id: FromPath[str], host: Host) -> None:
    grants.withdraw(id)
    host.refresh()


@post("/guard/rules", status_code=204, sync_to_thread=True)
def add_rule(data: JSONBody[Rule]) -> None:
    rules.add(data.action, data.command, data.project.strip())


@post("/guard/rules/remove", status_code=204, sync_to_thread=True)
def remove_rule(data: JSONBody[Rule]) -> None:
    rules.remove(data.action, data.command, data.project)


@post("/guard/check", status_code=200, sync_to_thread=True)
def check(data: JSONBody[Trial]) -> dict[str, str]:
    return preview(Shell(data.command), data.folder.strip() or "~")._asdict()


ROUTES = [guard, undo_stop, allow_once, withdraw, add_rule, remove_rule, check]
