"""Connecting agents: which are here, what would change, and making that change."""

import os
import shutil
from pathlib import Path
from typing import NamedTuple

from handrail_core import agents
from handrail_core.connect.changes import Change
from handrail_core.errors import ConnectError
from handrail_core.hooks import last_call
from handrail_core.hooks.command import hook_command


class AgentStatus(NamedTuple):
    agent: str
    title: str
    installed: bool
    connected: bool
    last_event_at: int | None
    hook_command: list[str] | None


def statuses() -> list[AgentStatus]:
    return [
        AgentStatus(
            agent.name,
            agent.title,
            installed=is_installed(agent),
            connected=bool(plan_disconnect(agent.name)),
            last_event_at=last_call.read(agent.name),
            hook_command=hook_command(agent.name),
        )
        for agent in agents.having("connect")
    ]


def is_installed(agent: agents.Agent) -> bool:
    return _folder(agent).is_dir() or shutil.which(agent.program) is not None


def plan_connect(name: str) -> list[Change]:
    """What connecting would change; empty when all is in place."""
    agent = agents.get(name)
    if not is_installed(agent):
        raise ConnectError(
            f"{agent.title} was not found: there is no {_folder(agent)} and no `{agent.program}` "
            "on the PATH. Install it and run it once, then connect again."
        )
    return _pending(agents.connector(name).connect(_folder(agent)))


def plan_disconnect(name: str) -> list[Change]:
    return _pending(agents.connector(name).disconnect(_folder(agents.get(name))))


def _folder(agent: agents.Agent) -> Path:
    return agent.folder(Path.home(), os.environ)


def _pending(changes: list[Change]) -> list[Change]:
    return [change for change in changes if change.before != change.after]
