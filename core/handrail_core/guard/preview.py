"""The verdict on a command that someone wants to try. It leaves no trace."""

import os

from handrail_core import settings
from handrail_core.errors import GuardError
from handrail_core.guard.judge import judge
from handrail_core.hooks.events import Decision, Shell


def preview(shell: Shell, cwd: str) -> Decision:
    folder = os.path.abspath(os.path.expanduser(cwd))
    if not os.path.isdir(folder):
        raise GuardError(f"{cwd} is not a folder. Give the one that the command would run in.")
    found = judge(shell, folder, os.environ, settings.last_good().guard.rules)
    if found.verdict != "pass" and found.files:
        from handrail_core.guard import snapshots

        if snapshots.measure(found.files) is None:
            return Decision(found.verdict, f"{found.reason} {snapshots.TOO_LARGE}")
    return Decision(found.verdict, found.reason)
