"""Each agent's hook, tried by a real round trip, and the guard behind it."""

import json
import subprocess
from datetime import datetime
from typing import Any

from handrail_core import agents, settings
from handrail_core.agents import connect
from handrail_core.agents.calls import failure
from handrail_core.agents.connect import round_trip, status, version
from handrail_core.base import paths
from handrail_core.guard import pause
from handrail_core.runtime import probe
from handrail_core.runtime.doctor.check import Check, Link

_RESTART = "Run `handrail stop`, then start Handrail again."


def check_guard(link: Link) -> Check:
    if not settings.last_good().reflexes.guard:
        return link.off("It is switched off.", "Run `handrail config set reflexes.guard true`.")
    if until := pause.paused_until():
        ends = f"{datetime.fromtimestamp(until / 1000):%H:%M}"
        return link.off(f"It is paused until {ends}.", "Resume it from the tray or the window.")
    try:
        subprocess.run(["git", "--version"], capture_output=True, check=True, timeout=10)
    except (OSError, subprocess.SubprocessError):
        return link.warning("git does not run, so no work is known to be saved.", "Install git.")
    return link.ok("It is on.")


def check_any_agent(link: Link) -> Check | None:
    if any(map(connect.is_installed, agents.having("connect"))):
        return None
    return link.off("None was found.", "Install one, run it once, and run `handrail connect`.")


def check(link: Link, app_running: bool) -> Check | None:
    """Agents are released almost daily, so a newer one is named and is no warning."""
    found = _check_hook(link, app_running)
    newer = version.untested(link.name) if found and found.state != "off" else ""
    return found._replace(detail=f"{found.detail} {newer}") if found and newer else found


def _check_hook(link: Link, app_running: bool) -> Check | None:
    row, reconnect = status.status(link.name), f"Run `handrail connect {link.name}`."
    if not row.connected:
        if row.problem and connect.connected_at(link.name):
            return link.failed(row.problem, reconnect)
        return link.off("It is not connected.", reconnect) if row.installed else None
    try:
        reply = _round_trip(link.name)
    except subprocess.TimeoutExpired:
        return link.fault("Its hook did not answer in time.", f"{reconnect} {_RESTART}")
    except (OSError, ValueError, LookupError, TypeError, subprocess.SubprocessError):
        fix = reconnect if row.outdated else "Install Handrail again, and connect again."
        cause = f" It last failed because {last[1]}." if (last := failure.latest(link.name)) else ""
        return link.fault(f"Its hook does not reach Handrail, so nothing is guarded.{cause}", fix)
    if reply["home"] != str(paths.home()):
        return link.fault(f"Its hook calls the Handrail in {reply['home']}.", reconnect)
    if row.problem:
        return link.failed(row.problem, reconnect)
    if app_running and not reply["app"]:
        return link.fault(
            "Its hook cannot reach the running app, so only the guard and Rewind work.", _RESTART
        )
    if cautions := [one.rpartition(". ") for one in status.cautions(link.name)]:
        causes, _, steps = zip(*cautions, strict=True)
        return link.warning(f"{'. '.join(causes)}.", " ".join(steps))
    who = "the app" if reply["app"] else "the guard alone"
    called = "" if row.last_event_at else f" {row.title} itself has not called yet."
    return link.ok(f"Its hook was answered by {who}.{called}")


def _round_trip(name: str) -> Any:
    files = agents.connector(name).files(connect.folder(agents.get(name)))
    reply = json.loads(round_trip.send(name, files, json.dumps({"handrail": probe.KIND})))
    if reply["guard"] != "deny":
        raise ValueError("the guard passed a catastrophe")
    return reply
