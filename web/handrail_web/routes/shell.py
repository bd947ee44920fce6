"""What every page needs, and what a second launch or the command line asks of the app."""

from pathlib import Path

from litestar import get, post
from litestar.datastructures import State
from litestar.exceptions import NotAuthorizedException
from litestar.params import JSONBody
from msgspec import Struct

from handrail_core import paths, settings
from handrail_core.guard import pause
from handrail_web.host import Host, Work


class Status(Struct):
    revision: str  # when it changes, pages fetch their data again
    demo: bool
    welcomed: bool
    work: Work
    paused_until: int | None
    settings_problem: str


class Ticket(Struct):
    ticket: str


class Page(Struct):
    page: str = ""


class Switch(Struct):
    on: bool


@get("/status", sync_to_thread=True)
def status(host: Host, state: State) -> Status:
    watched = (Path(f"{paths.database_file()}-wal"), paths.settings_file())
    dates = [path.stat().st_mtime_ns for path in watched if path.exists()]
    work = host.work()
    return Status(
        f"{dates} {state.hook_calls} {work.reflecting} {work.scanning} {work.importing is None}",
        host.is_demo,
        host.is_demo or _welcomed().exists(),
        work,
        pause.paused_until(),
        settings.mistake(),
    )


@post("/ticket", status_code=200)
async def redeem_ticket(data: JSONBody[Ticket], state: State) -> dict[str, str]:
    if not state.credentials.redeem(data.ticket):
        raise NotAuthorizedException("This link has been used. Run `handrail open`.")
    return {"key": state.credentials.window_key}


@post("/welcomed", status_code=204, sync_to_thread=True)
def finish_welcome() -> None:
    _welcomed().touch(mode=0o600)


@post("/pause", status_code=204, sync_to_thread=True)
def pause_guard(data: JSONBody[Switch], host: Host) -> None:
    if data.on:
        pause.pause()
    else:
        pause.resume()
    host.refresh()


@post("/window", status_code=204, sync_to_thread=True)
def open_window(data: JSONBody[Page], host: Host) -> None:
    host.open_window(data.page)


@post("/window/close", status_code=204, sync_to_thread=True)
def close_window(host: Host) -> None:
    host.close_window()


@post("/quit", status_code=204, sync_to_thread=True)
def quit_app(host: Host) -> None:
    host.quit()


def _welcomed() -> Path:
    return paths.home() / "welcomed"


ROUTES = [status, finish_welcome, pause_guard, open_window, close_window, quit_app]
