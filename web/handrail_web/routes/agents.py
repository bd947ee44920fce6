"""The Agents page, and the wizard's step that connects them."""

from typing import Any

from litestar import get, post
from litestar.params import FromPath, FromQuery, JSONBody

from handrail_core import connect
from handrail_core.connect import changes
from handrail_core.errors import HandrailError
from handrail_web.host import Host
from handrail_web.routes.shell import Switch


@get("/agents", sync_to_thread=True)
def statuses() -> list[dict[str, Any]]:
    return [status._asdict() for status in connect.statuses()]


@get("/agents/{name:str}/change", sync_to_thread=True)
def planned_change(name: FromPath[str], on: FromQuery[bool]) -> list[str]:
    return [change.diff() for change in _plan(name, on)]


@post("/agents/{name:str}/connection", status_code=204, sync_to_thread=True)
def set_connection(name: FromPath[str], data: JSONBody[Switch], host: Host) -> None:
    if host.is_demo:
        raise HandrailError("The demo changes no agent. Run `handrail` to connect yours.")
    changes.apply(_plan(name, data.on))


def _plan(name: str, on: bool) -> list[changes.Change]:
    return connect.plan_connect(name) if on else connect.plan_disconnect(name)


ROUTES = [statuses, planned_change, set_connection]
