"""The Guard page."""

from typing import Literal

from litestar import get, post
from litestar.params import FromPath, JSONBody
from msgspec import Struct

from handrail_core import paths, settings
from handrail_core.guard import grants, record, rules, snapshots, undo
from handrail_core.guard.preview import preview
from handrail_core.hooks.events import Shell, Verdict
from handrail_web.host import Host

_STOPS_SHOWN = 50


class Stop(Struct):
    id: str
    at: int
    agent: str
    folder: str
    command: str
    verdict: Verdict
    reason: str
    can_undo: bool
    can_allow: bool
    allowed: bool


class Rule(Struct):
    action: Literal["allow", "stop"]
    command: str
    project: str = ""


class Guard(Struct):
    on: bool
    stops: list[Stop]
    rules: list[Rule]


class Trial(Struct):
    command: str
    folder: str


@get("/guard", sync_to_thread=True)
def guard() -> Guard:
    chosen, held = settings.last_good(), {snapshot.id for snapshot in snapshots.listed()}
    granted = grants.still_open()
    stops = [
        Stop(
            *(stop.id, stop.at, stop.agent, paths.shorten(stop.cwd)),
            *(stop.command, stop.verdict, stop.reason),
            can_undo=stop.id in held,
            can_allow=(can_allow := stop.verdict != "pass" and bool(stop.fingerprint)),
            allowed=can_allow and stop.fingerprint in granted,
        )
        for stop in record.recent(passes=True)[:_STOPS_SHOWN]
    ]
    own = [Rule(rule.action, rule.command, rule.project) for rule in chosen.guard.rules]
    return Guard(chosen.reflexes.guard, stops, own)


@post("/guard/stops/{id:str}/undo", status_code=200, sync_to_thread=True)
def undo_stop(id: FromPath[str]) -> dict[str, str]:
    return {"summary": undo.undo(id).summary()}


@post("/guard/stops/{id:str}/allow", status_code=204, sync_to_thread=True)
def allow_once(id: FromPath[str], host: Host) -> None:
    grants.allow(id)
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


ROUTES = [guard, undo_stop, allow_once, add_rule, remove_rule, check]
