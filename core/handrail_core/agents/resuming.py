"""The command that opens a session again in its agent."""

import os
import re
import shlex
import sys

from handrail_core.contracts.agent import Agent
from handrail_core.privacy import repositories

_ID = r"\w[\w.:-]*"  # anything else could be an option, or mean something to a shell


def command(agent: Agent, session: str, folder: str) -> str | None:
    """Agents look a session up by its folder. For a deleted worktree, its repository is nearest."""
    if not agent.resume or not re.fullmatch(_ID, session, re.ASCII):
        return None
    start = f"{agent.program} {agent.resume} {session}"
    for place in (folder, repositories.of(folder)):
        if place.isprintable() and os.path.isabs(place) and os.path.isdir(place):
            return f"{_enter(place)} {start}"
    return start


def _enter(folder: str) -> str:
    if sys.platform == "win32":  # PowerShell takes curly quotes for straight ones
        quoted = re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", folder)
        return f"cd -LiteralPath '{quoted}';"
    return f"cd {shlex.quote(folder)} &&"
