"""What the guard would do now with a command that someone wants to try. It leaves no trace."""

import os
from datetime import datetime

from handrail_core.base.errors import GuardError
from handrail_core.contracts.events import Decision, Shell
from handrail_core.guard import grants, pause, way_back
from handrail_core.guard.judge import judge
from handrail_core.guard.taking import Taking
from handrail_core.privacy.terminal import printable
from handrail_core.settings import quick


def preview(shell: Shell, cwd: str) -> Decision:
    folder = os.path.abspath(os.path.expanduser(cwd))
    if not os.path.isdir(folder):
        raise GuardError(f"{cwd} is not a folder. Give the one that the command would run in.")
    chosen = quick.last_good()
    found = judge(shell, folder, os.environ, chosen.rules)
    verdict = found.verdict
    said = [found.reason]
    if idle := _idle(chosen.guard):
        opening = f"The guard is {idle}, so this would run unchecked, with no snapshot."
        return Decision("pass", printable(" ".join([opening, *filter(None, said)])))
    if verdict == "ask" and grants.fingerprint(folder, shell) in grants.still_open():
        verdict, said = "pass", ["Allowed once.", *said]
    taking = Taking(found, folder, shell, os.environ)
    has_snapshot = taking.foresee()
    if has_snapshot and taking.lifts_doubt():
        verdict, said = "pass", [way_back.UNSURE]
    if has_snapshot and verdict == "pass":
        said.append("Handrail would take a snapshot first.")
    said.append(way_back.warning(found, has_snapshot, taking.lacks()))
    return Decision(verdict, printable(" ".join(filter(None, said))))


def _idle(is_on: bool) -> str:
    if not is_on:
        return "off"
    until = pause.paused_until()
    return f"paused until {datetime.fromtimestamp(until / 1000):%H:%M}" if until else ""
