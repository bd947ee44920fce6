"""Chat checks, on the Settings page."""

from litestar import get, post
from litestar.params import JSONBody

from handrail_core.runtime.chat_checks import choice
from handrail_web.host import Host
from handrail_web.routes.shell import Switch


@get("/chat-checks", sync_to_thread=True)
def read() -> choice.Standing:
    return choice.standing()


@post("/chat-checks", status_code=204, sync_to_thread=True)
def switch(data: JSONBody[Switch], host: Host) -> None:
    if data.on:
        choice.switch_on()
    else:
        choice.switch_off()
    host.refresh()


ROUTES = [read, switch]
