"""The Agents page, and the wizard's step that connects them."""

from typing import Any

from litestar import get, post
from litestar.params import FromPath, FromQuery, JSONBody
from msgspec import Struct

from handrail_core.agents import connect
from handrail_core.agents.connect import status
from handrail_core.base.errors import HandrailError
from handrail_web.host import Host


class Connection(Struct):
    on: bool
    shown: list[str] | None = None  # the stamps of the changes


@get("/agents", sync_to_thread=True)
def statuses() -> list[dict[str, Any]]:
    return [row.as_json() for row in status.statuses()]


@get("/agents/{name:str}/change", sync_to_thread=True)
def planned_change(name: FromPath[str], on: FromQuery[bool]) -> list[dict[str, str]]:
    plan = connect.plan_connect(name) if on else connect.plan_disconnect(name)
    return [
        {"summary": step.summary(), "diff": step.diff(), "kind": step.kind, "stamp": step.stamp()}
        for step in plan
    ]


@post("/agents/{name:str}/connection", status_code=204, sync_to_thread=True)
def set_connection(name: FromPath[str], data: JSONBody[Connection], host: Host) -> None:
    if host.is_demo:
        raise HandrailError("The demo changes no agent. Run `handrail` to connect yours.")
    (connect.connect if data.on else connect.disconnect)(name, data.shown)


ROUTES = [statuses, planned_change, set_connection]
