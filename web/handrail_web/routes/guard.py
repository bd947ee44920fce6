"""The Guard page."""

import os
from itertools import islice
from typing import Annotated, Any, Literal

from litestar import get, post
from litestar.params import FromPath, FromQuery, JSONBody, QueryParameter
from msgspec import Struct

from handrail_core import settings
from handrail_core.base import paths
from handrail_core.contracts.events import Shell
from handrail_core.guard import grants, record, rules, way_back
from handrail_core.guard.preview import preview
from handrail_core.privacy.terminal import printable
from handrail_core.snapshots import manifests, undo
from handrail_web.host import Host

Count = Annotated[int, QueryParameter(ge=1, le=2 * record.MOST_KEPT)]


class Rule(Struct):
    action: Literal["allow", "stop"]
    command: str
    project: str = ""


class Trial(Struct):
    command: str
    folder: str


@get("/guard", sync_to_thread=True)
def guard(most: Count = 50, containing: FromQuery[str] = "") -> dict[str, Any]:
    found = list(
        islice((stop for stop in record.newest_first() if _has(stop, containing)), most + 1)
    )
    own = [Rule(one.action, one.command, one.project) for one in settings.last_good().guard.rules]
    return {"stops": shown(found[:most]), "has_more": len(found) > most, "rules": own}


def shown(stops: list[record.Stop]) -> list[dict[str, Any]]:
    granted, held = grants.still_open(), {one.id for one in manifests.among({s.id for s in stops})}
    return [_shown(stop, stop.id in held, stop.fingerprint in granted) for stop in stops]


def _shown(stop: record.Stop, can_undo: bool, is_granted: bool) -> dict[str, Any]:
    stake, advice, warning = way_back.parts(printable(stop.reason))
    can_allow = stop.verdict != "pass" and bool(stop.fingerprint)
    return {
        "id": stop.id,
        "at": stop.at,
        "agent": stop.agent,
        "folder": printable(paths.shorten(stop.cwd)),
        "command": printable(stop.command, lines=True),
        "verdict": stop.verdict,
        "stake": stake,
        "advice": advice,
        "warning": warning,
        "can_undo": can_undo,
        "can_allow": can_allow,
        "allowed": can_allow and is_granted,
    }


def _has(stop: record.Stop, text: str) -> bool:
    words = f"{stop.command}\n{paths.shorten(stop.cwd)}\n{stop.reason}"
    return text.strip().casefold() in words.casefold()


@post("/guard/stops/{id:str}/undo", status_code=200, sync_to_thread=True)
def undo_stop(id: FromPath[str]) -> dict[str, Any]:
    done = undo.undo(id)
    is_whole = not (done.failed or done.lacks)
    return {"summary": done.summary(), "reverse": done.reverse, "is_whole": is_whole}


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
    folder = os.path.join(os.path.expanduser("~"), os.path.expanduser(data.folder.strip()))
    return preview(Shell(data.command), folder)._asdict()


ROUTES = [guard, undo_stop, allow_once, withdraw, add_rule, remove_rule, check]
