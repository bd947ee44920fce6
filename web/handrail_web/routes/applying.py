"""Apply and its undo: the change is shown first, and made only if it is still that one."""

from litestar import get, post
from litestar.params import FromQuery, JSONBody
from msgspec import Struct

from handrail_core.base import clock
from handrail_core.base.errors import HandrailError
from handrail_core.runtime import applying
from handrail_web.host import Host


class Agreed(Struct):
    key: str
    undo: bool
    shown: list[str]  # the stamps of the changes


@get("/findings/change", sync_to_thread=True)
def planned(key: FromQuery[str], undo: FromQuery[bool], host: Host) -> list[dict[str, str]]:
    _refuse_in_demo(host)
    plan = applying.plan_undo(key) if undo else applying.plan(key)
    return [{"summary": one.summary(), "diff": one.diff(), "stamp": one.stamp()} for one in plan]


@post("/findings/change", status_code=204, sync_to_thread=True)
def make(data: JSONBody[Agreed], host: Host) -> None:
    _refuse_in_demo(host)
    if data.undo:
        applying.undo(data.key, data.shown)
    else:
        applying.apply(data.key, clock.now(), data.shown)
    host.refresh()


def _refuse_in_demo(host: Host) -> None:
    if host.is_demo:
        raise HandrailError("The demo changes no file. Run `handrail` to see your own findings.")


ROUTES = [planned, make]
