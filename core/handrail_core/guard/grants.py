"""Allow once: the user's leave for one command in one folder, as a file that is used up."""

import contextlib

from handrail_core.base import clock, paths
from handrail_core.base.errors import GuardError
from handrail_core.contracts.events import Edit, Shell
from handrail_core.guard import record
from handrail_core.guard.ledger import digest
from handrail_core.store import journal

MINUTES = 30


def fingerprint(cwd: str, action: Shell | Edit) -> str:
    return digest((cwd, action))


def allow(id: str | None = None) -> record.Stop:
    """Without an id, the latest stop."""
    stop = _find(id)
    if not stop.fingerprint:
        raise GuardError("No agent may run that command. If you do mean it, run it yourself.")
    (paths.folder("guard", "grants") / stop.fingerprint).touch(mode=0o600)
    return stop


def withdraw(id: str | None = None) -> list[record.Stop]:
    """Without an id, all that are open. Returns their stops."""
    granted = {_find(id).fingerprint} if id else still_open()
    withdrawn = set(filter(use, granted))
    if not withdrawn:
        raise GuardError("There is nothing to withdraw: it was used, ran out or was never allowed.")
    stops = {stop.fingerprint: stop for stop in reversed(record.recent())}
    return [stop for stop in stops.values() if stop.fingerprint in withdrawn]


def _find(id: str | None) -> record.Stop:
    stops = (stop for stop in journal.read("stop", record.Stop) if stop.verdict != "pass")
    stop = next((stop for stop in stops if id in (None, stop.id)), None)
    if stop is None:
        problem = f"No stop has the id {id}" if id else "The guard has stopped nothing"
        raise GuardError(f"{problem}. `handrail stops` lists them.")
    return stop


def still_open() -> set[str]:
    """Removes those that have run out, or a clock set back could bring them to life."""
    found = set()
    for grant in (paths.home() / "guard" / "grants").glob("*"):
        with contextlib.suppress(OSError):
            if _is_recent(grant.stat().st_mtime_ns // 1_000_000):
                found.add(grant.name)
            else:
                grant.unlink()
    return found


def use(fingerprint: str) -> bool:
    """True for one caller only, since only one can remove the file."""
    if fingerprint in still_open():
        with contextlib.suppress(OSError):
            (paths.home() / "guard" / "grants" / fingerprint).unlink()
            return True
    return False


def waiting() -> record.Stop | None:
    """The latest command that was refused with no chance to ask, if it is still of interest."""
    latest = record.recent(clock.now() - MINUTES * clock.MINUTE, passes=True)
    newest = {stop.fingerprint: stop for stop in reversed(latest) if stop.fingerprint}
    denied = (stop for stop in latest if stop.verdict == "deny" and _is_recent(stop.at))
    stop = next((stop for stop in denied if newest.get(stop.fingerprint) is stop), None)
    return stop if stop and stop.fingerprint not in still_open() else None


def _is_recent(at: int) -> bool:
    return abs(clock.now() - at) < MINUTES * clock.MINUTE
