"""The open sessions."""

from litestar import get, post
from litestar.datastructures import State
from litestar.params import JSONBody
from msgspec import Struct

from handrail_core.runtime import now
from handrail_web.host import Host


class Chosen(Struct):
    agent: str
    session: str


@get("/now", sync_to_thread=True)
def open_sessions(state: State) -> list[now.OpenSession]:
    return now.with_figures(now.sessions(state.live.roster.listed()))


@post("/now/terminal", status_code=200, sync_to_thread=True)
def show_terminal(data: JSONBody[Chosen], host: Host) -> bool:
    return host.show_terminal(data.agent, data.session)


ROUTES = [open_sessions, show_terminal]
