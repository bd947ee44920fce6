"""What every page needs, and what a second launch or the command line asks of the app."""

from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from litestar import get, post
from litestar.datastructures import State
from litestar.exceptions import NotAuthorizedException
from litestar.params import JSONBody
from msgspec import Struct

from handrail_core import agents, settings
from handrail_core.base import own_command, paths
from handrail_core.findings import backlog
from handrail_core.findings.patterns import report
from handrail_core.guard import pause
from handrail_core.snapshots import checkpoints
from handrail_core.store import spool
from handrail_web import time_zone
from handrail_web.host import Host

# What the command line, or a hook that decided alone, changes behind the app's back.
_WATCHED = ("guard/grants", "guard/snapshots", "connect", "secrets.json", "models")


class Ticket(Struct):
    ticket: str


class Page(Struct):
    page: str = ""


class Switch(Struct):
    on: bool


@get("/status", sync_to_thread=True)
def status(host: Host, state: State) -> dict[str, Any]:
    work = host.work()
    doing = f"{state.hook_calls} {work.reflecting} {work.scanning} {work.importing is None}"
    return {
        "revision": f"{_dates()} {doing}",  # when it changes, pages fetch their data again
        "demo": host.is_demo,
        "welcomed": host.is_demo or _welcomed().exists(),
        "work": work,
        "guard_on": settings.last_good().reflexes.guard,
        "rewind_on": settings.last_good().reflexes.rewind,
        "paused_until": pause.paused_until(),
        "settings_problem": settings.mistake(),
        "command": own_command.spelling(),
        "time_zone": time_zone.name(),
        "titles": _titles(),
        "pause_minutes": pause.PAUSE_MINUTES,
        "recent_days": report.RECENT_DAYS,
        "tasks_per_run": backlog.TASKS_PER_RUN,
    }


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


def _dates() -> list[int]:
    home, dates = paths.home(), []
    watched = (*_WATCHED, *(f"spool/{kind}" for kind in spool.kinds()))
    watched += (book := checkpoints.file().name, f"{book}-wal")
    for name in (f"{paths.database_file().name}-wal", paths.settings_file().name, *watched):
        with suppress(OSError):
            dates.append((home / name).stat().st_mtime_ns)
    return dates


@cache
def _titles() -> dict[str, str]:
    return {"handrail": "Handrail"} | {
        agent.name: agent.title if agent.verified else f"{agent.title} (unverified)"
        for agent in agents.having("logs")
    }


def _welcomed() -> Path:
    return paths.home() / "welcomed"


ROUTES = [status, finish_welcome, pause_guard, open_window, close_window, quit_app]
