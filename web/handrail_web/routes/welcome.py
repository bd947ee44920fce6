"""The first-run wizard's look at the user's own history, and its offer of the command."""

from typing import Any

from litestar import get, post

from handrail_core import agents
from handrail_core.base import clock, own_command
from handrail_core.base.errors import HandrailError
from handrail_core.findings import board
from handrail_core.history import totals
from handrail_core.history.totals import Scope
from handrail_web.host import Host


@get("/welcome/history", sync_to_thread=True)
def history(host: Host) -> dict[str, Any] | None:
    """None while there is none."""
    host.want_patterns()
    if not (by_day := totals.by_day(Scope())):
        return None
    whole = totals.summarize(Scope())
    peak = max(by_day, key=lambda day: (by_day[day].cost_usd or 0, by_day[day].requests))
    return {
        "since": min(by_day),
        "until": max(by_day),
        "active_days": len(by_day),
        "totals": whole.totals,
        "agents": whole.by["agent"],
        "peak": {"day": peak, "totals": by_day[peak]},
        "advice": board.worth_changing(agents, clock.now())[:1],
    }


@get("/command", sync_to_thread=True)
def command(host: Host) -> dict[str, Any]:
    try:
        return {"steps": host.plan_command(), "works_now": own_command.is_on_path()}
    except HandrailError as error:  # the doctor's to report, and no fault of this page
        return {"steps": [], "obstacle": str(error)}


@post("/command", status_code=204, sync_to_thread=True)
def link_command(host: Host) -> None:
    if host.is_demo:
        raise HandrailError("The demo changes nothing outside itself. Run `handrail link`.")
    host.link_command()


ROUTES = [history, command, link_command]
